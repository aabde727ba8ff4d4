"""Stock transactional producers commit, abort, time out and are fenced as on Apache Kafka.

Each story runs on three brokers, of which one is killed part-way, and on a node of Apache Kafka.
Both have to draw the same answers from the client.
"""

import contextlib
import subprocess
import tempfile
import unittest
from pathlib import Path

import stock_clients
from differential.apache_kafka import ONE_REPLICA, ApacheKafka
from failover import SLOWLY, TRANSACTION_LOG, FailoverTest, create_topic
from kcat import UNCOMMITTED, Kcat
from nodes import HOST, NodeTest, wait_until
from transactor import Transactor

SETTINGS = {"transaction.abort.timed.out.transaction.cleanup.interval.ms": 200}


class Stories:
    """Needs a client and a cluster, as below."""

    def setUp(self):
        super().setUp()
        name = self.id().removeprefix("__main__.")
        self.source, self.sink = f"{name}-in", f"{name}-out"
        self.create(self.source, 1)
        self.create(self.sink, 2)

    def start(self, name="producer", **options):
        topics = (self.source, self.sink)
        producer = Transactor(self.driver(), self.bootstrap, *topics, self.folder, name, **options)
        return self.own(producer).start()

    def assert_committed(self, *values):
        """Markers follow the answer to a commit, so this has to wait."""
        wait_until(lambda: len(self.kcat.values(self.sink)) >= len(values), "committed records")
        self.assertCountEqual(self.kcat.values(self.sink), values)

    def test_only_what_is_committed_is_read(self):
        producer = self.start()
        producer.do("begin", "send 0 a", "send 1 b", "commit")
        producer.do("begin", "send 0 aborted", "send 1 aborted", "abort")
        producer.do("begin", "send 0 c")
        self.assert_committed("a", "b")
        with self.leader_killed(self.sink):
            producer.do("send 0 d", "send 1 e")
            self.assert_committed("a", "b")
            producer.do("commit")
            self.assert_committed(*"abcde")
        self.assertEqual(self.kcat.values(self.sink, *UNCOMMITTED).count("aborted"), 2)

    def test_offsets_are_committed_and_aborted_with_the_records(self):
        self.kcat.produce(self.source, range(4))
        producer = self.start()
        producer.do("begin", "take", "send 0 zero", "commit")
        producer.do("begin", "take", "send 0 one")
        with self.leader_killed("__consumer_offsets"):
            producer.do("commit")
        self.assertEqual(producer.finish(), 0)

        producer = self.start("successor")
        producer.do("begin", "take", "send 0 two", "abort")
        self.assertEqual(producer.finish(), 0)
        self.assert_committed("zero", "one")
        self.assertEqual(self.kcat.resume(producer.group, self.source), ["2", "3"])

    def test_a_second_instance_fences_the_first(self):
        zombie = self.start("zombie", group="zombies")
        zombie.do("begin", "send 0 doomed")
        with self.leader_killed(TRANSACTION_LOG):
            successor = self.start("successor")
        self.assertEqual(zombie.ask("commit"), f"error {self.fenced}")
        successor.do("begin", "send 0 kept", "commit")
        self.assert_committed("kept")

    def test_a_fenced_instance_cannot_write(self):
        zombie = self.start("zombie", group="zombies")
        zombie.do("begin", "send 0 doomed")
        self.start("successor").do("begin", "send 0 kept", "commit")
        with self.leader_killed(self.sink):
            self.assertEqual(zombie.ask("send 0 late"), f"error {self.refused}")
        self.assertEqual(self.kcat.values(self.sink, *UNCOMMITTED), ["doomed", "kept"])

    def test_a_transaction_that_times_out_is_aborted(self):
        producer = self.start(timeout_ms=5000)
        producer.do("begin", "send 0 stalled")
        self.kcat.produce(self.sink, ["behind"], "-p", 0)
        with self.leader_killed(TRANSACTION_LOG):
            self.assert_committed("behind")
        self.assertEqual(producer.ask("commit"), f"error {self.fenced}")


class ConfluentKafka(Stories):
    driver = staticmethod(stock_clients.confluent_kafka)
    fenced, refused = "_FENCED", "_FENCED"


class FranzGo(Stories):
    driver = staticmethod(stock_clients.franz_go)
    fenced, refused = "PRODUCER_FENCED", "INVALID_PRODUCER_EPOCH"


class Java(Stories):
    driver = staticmethod(stock_clients.java_client)
    fenced, refused = "ProducerFencedException", "InvalidProducerEpochException"


class OnFaultline(FailoverTest):
    settings = SETTINGS


class OnApacheKafka(NodeTest):
    """The tests of a class share one node, and nothing is killed."""

    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        kafka = ApacheKafka(folder, ONE_REPLICA | SETTINGS).start()
        cls.addClassCleanup(kafka.kill)
        cls.bootstrap = f"{HOST}:{kafka.port}"
        cls.kcat = Kcat(cls.bootstrap)
        probe = [*cls.kcat.command, "-L"]
        kafka.wait_for(lambda: subprocess.run(probe, capture_output=True).stdout, "life", **SLOWLY)

    def create(self, topic, partitions):
        create_topic(self.bootstrap, topic, "--partitions", partitions)

    def leader_killed(self, topic):
        return contextlib.nullcontext()


class ConfluentKafkaOnFaultline(ConfluentKafka, OnFaultline):
    pass


class ConfluentKafkaOnApacheKafka(ConfluentKafka, OnApacheKafka):
    pass


class FranzGoOnFaultline(FranzGo, OnFaultline):
    pass


class FranzGoOnApacheKafka(FranzGo, OnApacheKafka):
    pass


class JavaOnFaultline(Java, OnFaultline):
    pass


class JavaOnApacheKafka(Java, OnApacheKafka):
    pass


if __name__ == "__main__":
    unittest.main()
