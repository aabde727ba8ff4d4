"""Runs Apache Kafka's own classes: its clients, its tools and its broker."""

from installs import HERE, install

# These JVMs live for seconds, so starting fast matters more than running fast.
JVM_FLAGS = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xshare:auto")

_RESOLVE = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath"


def kafka_class_path():
    resolve = ["mvn", "--batch-mode", "--quiet", _RESOLVE, "-Dmdep.outputFile=class-path"]
    return (install("kafka", [HERE / "pom.xml"], resolve) / "class-path").read_text()


def java(main_class, *arguments, heap="256m", class_path=None):
    """The command that runs a class. Warnings go to standard error."""
    options = [*JVM_FLAGS, f"-Xmx{heap}", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"]
    class_path = class_path or kafka_class_path()
    return ["java", *options, "-cp", class_path, main_class, *map(str, arguments)]
