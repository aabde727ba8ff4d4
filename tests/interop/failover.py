"""A fixture for tests in which a stock program has to outlast kill -9 of a leader."""

import contextlib
import signal
import subprocess

from kcat import Kcat
from nodes import FAULTLINE, NodeTest, wait_until

TRANSACTION_LOG = "__transaction_state"

# For a JVM to start, or to get over a fault, on a busy machine.
SLOWLY = {"patience_s": 180, "interval_s": 0.25}


def create_topic(bootstrap, topic, *flags):
    command = [FAULTLINE, "topics", "--bootstrap-server", bootstrap, "--create", "--topic", topic]
    subprocess.run([*command, *map(str, flags)], check=True, stdout=subprocess.DEVNULL)


class FailoverTest(NodeTest):
    """Three brokers. A topic has three replicas, of which two have to be in sync."""

    settings = {}

    def setUp(self):
        super().setUp()
        self.cluster = self.start_cluster(settings={"min.insync.replicas": 2, **self.settings})
        self.bootstrap = self.cluster.bootstrap
        self.kcat = Kcat(self.bootstrap)

    def create(self, topic, partitions=3, *flags):
        create_topic(self.bootstrap, topic, "--partitions", partitions, *flags)
        self.wait_in_sync()

    def leader(self, topic, partition=0):
        return self.kcat.partitions(topic)[partition]["leader"]

    def wait_in_sync(self):
        def whole():
            topics = self.kcat.metadata()["topics"]
            partitions = (partition for topic in topics for partition in topic["partitions"])
            return all(len(each["isrs"]) == len(each["replicas"]) for each in partitions)

        wait_until(whole, "full ISRs", **SLOWLY)

    @contextlib.contextmanager
    def leader_killed(self, topic):
        """Kills the leader of the topic's fullest partition, and restarts it after the block."""
        ends = self.kcat.offsets(topic)
        self.assertGreater(max(ends), 0, f"{topic} is not in use")
        partition = ends.index(max(ends))
        victim = self.cluster.broker(self.leader(topic, partition))
        self.assertEqual(victim.stop(signal.SIGKILL), -signal.SIGKILL)
        yield victim
        wait_until(lambda: self.leader(topic, partition) not in (victim.id, -1), "a new leader")
        victim.restart()
        self.wait_in_sync()

    def catch_up(self, program, fed, done):
        """Waits until the program has got further than all that it has been fed so far.

        `fed()` counts its input, which has to keep coming, and `done()` its output.
        """
        goal = fed() + 1
        program.wait_for(lambda: done() > goal, "progress", **SLOWLY)

    def kill_leaders_part_way(self, topics, program, fed, done):
        """For each topic: the program is at work, loses the leader, and goes on without it."""
        for topic in topics:
            self.catch_up(program, fed, done)
            with self.leader_killed(topic):
                self.catch_up(program, fed, done)
        self.catch_up(program, fed, done)
