"""A Flink job loses leaders, fails, restarts from a checkpoint, and writes each record once."""

import unittest

from failover import SLOWLY, TRANSACTION_LOG, FailoverTest
from java import program, resolve
from kcat import UNCOMMITTED
from nodes import Process
from steady_producer import SteadyProducer
from stock_clients import DRIVERS

FLINK = (
    "org.apache.flink:flink-clients:2.2.1",
    "org.apache.flink:flink-connector-base:2.2.1",
    "org.apache.flink:flink-connector-kafka:5.0.0-2.2",
)


class Copy(FailoverTest):
    def copy(self, naming):
        command = program(DRIVERS / "FlinkCopy.java", resolve("flink", *FLINK), heap="512m")
        self.create("in")
        self.create("out")
        feed = self.own(SteadyProducer(self.bootstrap, self.folder, "in")).start()
        job = self.own(Process([*command, self.bootstrap, naming], self.folder, "flink")).start()
        tail = self.own(self.kcat.tail("out", self.folder)).start()

        def done():
            return tail.output().count("\n")

        self.kill_leaders_part_way(["out", TRANSACTION_LOG], job, lambda: feed.sent, done)
        restores = job.output().count("restored")
        (self.folder / "fail").touch()
        job.wait_for(lambda: job.output().count("restored") > restores, "a restore", **SLOWLY)
        self.catch_up(job, lambda: feed.sent, done)
        self.assertEqual(feed.finish(), 0)
        job.wait_for(lambda: done() >= feed.sent, "the last records", **SLOWLY)

        self.assert_same(sorted(map(int, self.kcat.values("out"))), range(feed.sent))
        with_aborted = self.kcat.values("out", *UNCOMMITTED)
        self.assertGreater(len(with_aborted), feed.sent)

    def test_with_a_new_transactional_id_for_each_checkpoint(self):
        self.copy("INCREMENTING")

    def test_with_pooled_transactional_ids(self):
        """The sink then asks the brokers which transactions it has left open."""
        self.copy("POOLING")


if __name__ == "__main__":
    unittest.main()
