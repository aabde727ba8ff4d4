"""Runs Java programs from Maven Central, above all Apache Kafka's clients, tools and broker."""

from installs import install

KAFKA_VERSION = "4.1.0"

# These JVMs live for seconds, so starting fast matters more than running fast.
QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xshare:auto")

_LOGGER = "org.slf4j:slf4j-simple:1.7.36"
_RESOLVE = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath"
_COORDINATES = "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"


def resolve(name, *artifacts):
    """The class path of each "GROUP:ARTIFACT:VERSION", with all that it needs and a logger."""
    needs = (_COORDINATES.format(*artifact.split(":")) for artifact in (_LOGGER, *artifacts))
    pom = f"""<project>
        <modelVersion>4.0.0</modelVersion>{_COORDINATES.format("faultline", name, 0)}
        <dependencies>{"".join(f"<dependency>{need}</dependency>" for need in needs)}</dependencies>
    </project>"""
    maven = ["mvn", "--batch-mode", "--quiet", _RESOLVE, "-Dmdep.outputFile=class-path"]
    return (install(name, [], maven, written={"pom.xml": pom}) / "class-path").read_text()


def kafka_artifacts(*names):
    return [f"org.apache.kafka:{name}:{KAFKA_VERSION}" for name in names]


def kafka_class_path():
    return resolve("kafka", *kafka_artifacts("kafka_2.13", "kafka-tools"))


def java(main_class, *arguments, heap="256m", class_path=None, flags=QUICK_START):
    """The command that runs a class. Warnings go to standard error."""
    options = [f"-Xmx{heap}", *flags, "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"]
    class_path = class_path or kafka_class_path()
    return ["java", *options, "-cp", class_path, main_class, *map(str, arguments)]


def program(source, class_path, **options):
    """Compiles a file if need be, and returns the command that runs its class."""
    javac = ["javac", "-proc:none", "-cp", class_path, source.name]
    folder = install(source.stem, [source], javac)
    return java(source.stem, class_path=f"{folder}:{class_path}", **options)
