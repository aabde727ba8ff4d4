"""Stock Kafka clients, each behind a small program in drivers/ with the same command line.

DRIVER produce BOOTSTRAP TOPIC CODEC
    Sends each line "KEY NOTE VALUE" of its input, with NOTE as the header "note". Prints
    "record PARTITION OFFSET KEY" for each acknowledgement, and fails if a record fails.

DRIVER consume BOOTSTRAP TOPIC GROUP
    Reads in the group, from the start if nothing is committed. Prints "assigned PARTITION..."
    after each rebalance, and "record PARTITION OFFSET KEY NOTE VALUE" once it has committed the
    record. On SIGTERM it leaves the group and exits with 0.

DRIVER transact BOOTSTRAP INPUT GROUP OUTPUT TRANSACTIONAL_ID TIMEOUT_MS
    Only confluent-kafka, franz-go and Java. Prints "ok" once it has its producer id. Then it obeys
    each line of its input, and answers "ok" or "error" and the client's name for the error.
        begin, commit, abort
        send PARTITION VALUE    Writes to OUTPUT, and waits for the acknowledgement.
        take                    Reads a record of INPUT in GROUP, as part of the transaction.

Each function here installs one client if need be, and returns its DRIVER command.
"""

import re
import subprocess
import sys

from installs import HERE, install
from java import kafka_class_path, program

DRIVERS = HERE / "drivers"

_PYTHON_CODECS = ("lz4==4.4.5", "python-snappy==0.7.3", "cramjam==2.11.0", "zstandard==0.26.0")


def confluent_kafka():
    return _python("confluent_driver.py", "confluent-kafka==2.16.2")


def kafka_python(version):
    return _python("kafka_python_driver.py", f"kafka-python=={version}", *_PYTHON_CODECS)


def kafkajs():
    sources = [DRIVERS / "kafkajs_driver.js", DRIVERS / "package.json"]
    npm = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"]
    return ["node", install("kafkajs", sources, npm) / "kafkajs_driver.js"]


def franz_go():
    """The newest release needs Go 1.26. An older Go, such as Debian 12's, gets an older release."""
    go = subprocess.check_output(["go", "env", "GOVERSION"], text=True)
    module = "go" if int(re.search(r"go1\.(\d+)", go)[1]) >= 26 else "go-1.19"
    sources = [DRIVERS / name for name in ("franz_go_driver.go", f"{module}.mod", f"{module}.sum")]
    # Go finds a module's root by go.mod, even when it is told to read another file.
    build = [["touch", "go.mod"], ["go", "build", "-buildvcs=false", f"-modfile={module}.mod"]]
    return [install("franz-go", sources, *build) / "driver"]


def java_client():
    return program(DRIVERS / "JavaDriver.java", kafka_class_path())


def _python(driver, client, *others):
    # Python looks for modules beside the script first, so the packages go there.
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", ".", client, *others]
    return [sys.executable, install(client.replace("==", "-"), [DRIVERS / driver], pip) / driver]


def records_in(output):
    """The fields of each whole "record" line that a driver has printed."""
    lines = (line.split() for line in output.split("\n")[:-1])
    return [(int(line[1]), int(line[2]), *line[3:]) for line in lines if line[0] == "record"]


def assignment_in(output):
    """The partitions in the last "assigned" line that a driver has printed."""
    lines = [line for line in output.split("\n")[:-1] if line.startswith("assigned")]
    return sorted(map(int, lines[-1].split()[1:])) if lines else []
