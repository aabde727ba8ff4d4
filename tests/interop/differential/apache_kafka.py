"""Apache Kafka as one KRaft node on loopback."""

import subprocess

from java import java
from nodes import HOST, Process, free_port, write_properties

# What groups and transactions need in order to work on one broker.
ONE_REPLICA = {
    "group.initial.rebalance.delay.ms": 0,
    "offsets.topic.num.partitions": 3,
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
}


class ApacheKafka(Process):
    def __init__(self, folder, settings):
        self.port = free_port()
        controller = f"{HOST}:{free_port()}"
        self._file = folder / "kafka.properties"
        self._settings = {
            "node.id": 1,
            "process.roles": "broker,controller",
            "listeners": f"PLAINTEXT://{HOST}:{self.port},CONTROLLER://{controller}",
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.voters": f"1@{controller}",
            "log.dirs": folder / "kafka",
            # A busy machine must not fence the broker.
            "broker.session.timeout.ms": 120_000,
            "log.cleaner.dedupe.buffer.size": 2 << 20,
            "log.initial.task.delay.ms": 3_600_000,
            **settings,
        }
        super().__init__(java("kafka.Kafka", self._file, heap="384m"), folder, "kafka")

    def start(self):
        write_properties(self._file, self._settings)
        flags = ("--cluster-id", "differential-test-0000", "--config", self._file)
        classic_transactions = ("--feature", "transaction.version=1")
        command = java("kafka.tools.StorageTool", "format", *flags, *classic_transactions)
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return super().start()
