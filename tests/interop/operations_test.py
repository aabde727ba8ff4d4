"""Apache Kafka's tools change a live cluster of three real brokers, while leaders are killed."""

import json
import re
import unittest

import stock_clients
from failover import SLOWLY, TRANSACTION_LOG, FailoverTest, create_topic
from java import kafka_class_path, program
from kafka_tools import rows, run
from kcat import CODECS, EARLIEST, UNCOMMITTED
from nodes import Process, wait_until
from transactor import Transactor

TOOLS = "org.apache.kafka.tools"
KILOBYTES = [f"{n:01000}" for n in range(2000)]


class ToolTest(FailoverTest):
    def tool(self, name, words):
        return run(f"{TOOLS}.{name}", "--bootstrap-server", self.bootstrap, *words.split())

    def file(self, content):
        path = self.folder / "argument.json"
        path.write_text(json.dumps({"version": 1, **content}))
        return path

    def place(self, assignment, *flags):
        """Creates "orders" on the brokers given, as in "1:2,2:3"."""
        create_topic(self.bootstrap, "orders", "--replica-assignment", assignment, *flags)
        self.wait_in_sync()

    def wait_for_leader(self, number):
        wait_until(lambda: self.leader("orders") == number, f"broker {number} to lead")


class ReassignPartitions(ToolTest):
    settings = {"min.insync.replicas": 1, "replica.fetch.max.bytes": 20_000}

    def reassign(self, words):
        return self.tool("reassign.ReassignPartitionsCommand", words)

    def plan(self, *replicas):
        move = {"topic": "orders", "partition": 0, "replicas": replicas}
        return f"--reassignment-json-file {self.file({'partitions': [move]})}"

    def fill(self):
        self.kcat.produce("orders", KILOBYTES, "-X", "batch.num.messages=10")

    def wait_for_replicas(self, *expected):
        def placed():
            partitions = self.kcat.partitions("orders")
            return [[replica["id"] for replica in each["replicas"]] for each in partitions]

        wait_until(lambda: placed() == list(expected), f"replicas on {expected}", **SLOWLY)

    def holds_a_copy(self, number):
        return (self.cluster.broker(number).data / "orders-0").exists()

    def throttles(self):
        everything = ("--entity-type brokers", "--topic orders")
        flags = ("--bootstrap-server", self.bootstrap, "--describe")
        shown = (run("kafka.admin.ConfigCommand", *flags, *each.split()) for each in everything)
        return set(re.findall(r"^  \w+\.replication\.throttled\.(\w+)=", "".join(shown), re.M))

    def test_a_generated_plan_empties_a_broker(self):
        self.place("1:2,3:1")
        self.fill()
        topics = self.file({"topics": [{"topic": "orders"}]})
        printed = self.reassign(f"--generate --topics-to-move-json-file {topics} --broker-list 2,3")
        proposal = json.loads(printed.splitlines()[-1])
        plan = f"--reassignment-json-file {self.file(proposal)}"
        self.assertIn("Successfully started", self.reassign(f"--execute {plan}"))
        self.wait_for_replicas(*(move["replicas"] for move in proposal["partitions"]))
        self.assertEqual(self.reassign(f"--verify {plan}").count("is completed"), 2)
        wait_until(lambda: not self.holds_a_copy(1), "the old copy's deletion")
        with self.leader_killed("orders"):
            self.assertCountEqual(self.kcat.values("orders"), KILOBYTES)

    def test_a_throttled_move_outlasts_its_leader_and_ends_once_it_may_go_faster(self):
        self.place("1:2")
        self.fill()
        plan = self.plan(3, 2)
        self.reassign(f"--execute {plan} --throttle 1000")
        self.assertEqual(self.throttles(), {"rate", "replicas"})
        with self.leader_killed("orders"):
            self.wait_for_leader(2)
            self.kcat.produce("orders", ["during"])
            moving = "orders-0: replicas: 3,2,1. adding: 3. removing: 1."
            self.assertIn(moving, self.reassign("--list"))
            self.assertIn("still in progress", self.reassign(f"--verify {plan}"))
            self.cluster.broker(1).restart()
            self.reassign(f"--execute {plan} --additional --throttle 100000000")
            self.wait_for_replicas([3, 2])
        self.assertIn("is completed", self.reassign(f"--verify {plan}"))
        self.assertEqual(self.throttles(), set())
        wait_until(lambda: not self.holds_a_copy(1), "the old copy's deletion")
        self.cluster.broker(2).kill()
        self.wait_for_leader(3)
        self.assert_same(self.kcat.values("orders"), [*KILOBYTES, "during"])

    def test_a_cancelled_move_leaves_the_replicas_where_they_were(self):
        self.place("1:2")
        self.fill()
        plan = self.plan(1, 3)
        self.reassign(f"--execute {plan} --throttle 1000")
        wait_until(lambda: self.holds_a_copy(3), "the new copy")
        self.assertIn("Successfully cancelled", self.reassign(f"--cancel {plan}"))
        self.wait_for_replicas([1, 2])
        self.assertIn("No partition reassignments", self.reassign("--list"))
        wait_until(lambda: not self.holds_a_copy(3), "the new copy's deletion")

    def test_the_replication_factor_rises_and_falls(self):
        self.place("1")
        self.fill()
        self.reassign(f"--execute {self.plan(1, 2, 3)}")
        self.wait_for_replicas([1, 2, 3])
        self.wait_in_sync()
        with self.leader_killed("orders"):
            self.reassign(f"--execute {self.plan(3)}")
            self.wait_for_replicas([3])
        self.assert_same(self.kcat.values("orders"), KILOBYTES)


class OtherTools(ToolTest):
    # A new controller soon holds preferred elections of its own, and could forestall the tool.
    settings = {"auto.leader.rebalance.enable": "false"}

    def elect(self, kind):
        words = f"--election-type {kind} --topic orders --partition 0"
        return self.tool("LeaderElectionCommand", words)

    def test_leader_election_gives_a_partition_back_to_its_preferred_replica(self):
        self.place("1:2:3")
        self.kcat.produce("orders", ["kept"])
        with self.leader_killed("orders"):
            self.wait_for_leader(2)
            with self.assertRaisesRegex(AssertionError, "PreferredLeaderNotAvailableException"):
                self.elect("preferred")
        self.assertIn("Successfully completed", self.elect("preferred"))
        self.wait_for_leader(1)
        self.assertIn("Valid replica already elected", self.elect("preferred"))
        self.assertEqual(self.kcat.values("orders"), ["kept"])

    def test_leader_election_can_give_up_records_for_a_leader(self):
        self.place("1:2", "--config", "min.insync.replicas=1")
        self.kcat.produce("orders", ["kept"])
        self.cluster.broker(2).stop()
        self.kcat.produce("orders", ["lost"])
        with self.leader_killed("orders"):
            self.cluster.broker(2).restart()
            self.wait_for_leader(-1)
            self.assertIn("Successfully completed", self.elect("unclean"))
            self.wait_for_leader(2)
        self.assertEqual(self.kcat.values("orders"), ["kept"])

    def test_delete_records_holds_under_the_next_leader(self):
        def delete(offset):
            wanted = {"partitions": [{"topic": "orders", "partition": 0, "offset": offset}]}
            return self.tool("DeleteRecordsCommand", f"--offset-json-file {self.file(wanted)}")

        self.place("1:2:3")
        self.kcat.produce("orders", range(10))
        self.assertIn("low_watermark: 4", delete(4))
        with self.leader_killed("orders"):
            self.wait_for_leader(2)
            self.assertEqual(self.kcat.offsets("orders", EARLIEST), [4])
            self.assertIn("low_watermark: 8", delete(8))
        with self.assertRaisesRegex(AssertionError, "OffsetOutOfRangeException"):
            delete(11)
        self.elect("preferred")
        self.wait_for_leader(1)
        self.assertEqual(self.kcat.values("orders"), ["8", "9"])

    def test_topics_adds_partitions(self):
        self.create("orders", 1)
        self.kcat.produce("orders", ["old"])
        self.tool("TopicCommand", "--alter --topic orders --partitions 3")
        with self.leader_killed("orders"):
            self.kcat.produce("orders", ["new"], "-p", 2)
        with self.assertRaisesRegex(AssertionError, "InvalidPartitionsException"):
            self.tool("TopicCommand", "--alter --topic orders --partitions 2")
        self.assertEqual(self.kcat.offsets("orders"), [1, 0, 1])

    def test_transactions_shows_an_open_transaction_under_its_next_coordinator(self):
        def table(words, first_column):
            return rows(self.tool("TransactionsCommand", words), first_column)

        self.create("orders", 1)
        driver = stock_clients.confluent_kafka()
        producer = Transactor(driver, self.bootstrap, "orders", "orders", self.folder, "producer")
        self.own(producer).start().do("begin", "send 0 a", "commit", "begin", "send 0 b")
        with self.leader_killed(TRANSACTION_LOG) as coordinator:
            # The tool would keep on trying a dead coordinator.
            wait_until(lambda: len(self.kcat.metadata()["brokers"]) == 2, "the broker's removal")
            [described] = table("describe --transactional-id orders", "CoordinatorId")
        self.assertNotEqual(described["CoordinatorId"], str(coordinator.id))
        self.assertEqual(described["TopicPartitions"], "orders-0")
        [listed] = table("list", "TransactionalId")
        self.assertEqual(listed["TransactionalId"], "orders")
        self.assertEqual(listed["TransactionState"], "Ongoing")
        [active] = table("describe-producers --topic orders --partition 0", "ProducerId")
        self.assertEqual(active["ProducerId"], listed["ProducerId"])
        self.assertEqual(active["CurrentTransactionStartOffset"], "2")
        # With no time allowed it is a suspect, until the tool has asked the coordinator.
        hanging = "find-hanging --topic orders --max-transaction-timeout 0"
        self.assertEqual(table(hanging, "Topic"), [])

        self.kcat.produce("orders", ["behind"])
        self.assertEqual(self.kcat.values("orders"), ["a"])
        self.tool("TransactionsCommand", "abort --topic orders --partition 0 --start-offset 2")
        self.assertEqual(self.kcat.values("orders"), ["a", "behind"])

        self.tool("TransactionsCommand", "forceTerminateTransaction --transactionalId orders")
        self.assertEqual(producer.ask("commit"), "error _FENCED")


class NearestReplica(ToolTest):
    settings = {
        "replica.selector.class": "org.apache.kafka.common.replica.RackAwareReplicaSelector"
    }

    def test_a_consumer_reads_from_the_follower_in_its_rack(self):
        self.place("1:2:3")
        self.kcat.produce("orders", KILOBYTES)
        count = 2 * len(KILOBYTES)
        reader = program(stock_clients.DRIVERS / "RackReader.java", kafka_class_path())
        command = [*reader, self.bootstrap, "orders", "rack-3", count]
        consumer = self.own(Process(command, self.folder, "consumer")).start()
        consumer.wait_for(consumer.output, "some records", **SLOWLY)
        with self.leader_killed("orders"):
            self.wait_for_leader(2)
            self.kcat.produce("orders", KILOBYTES)
            self.assertEqual(consumer.popen.wait(SLOWLY["patience_s"]), 0)

        printed = consumer.output()
        self.assert_same(map(int, re.findall(r"read (\d+)", printed)), range(count))
        received = {int(node): int(size) for node, size in re.findall(r"node-(\d) (\d+)", printed)}
        self.assertGreater(received.pop(3), 2 * len("".join(KILOBYTES)))
        self.assertLess(sum(received.values()), 100_000)


class Compaction(ToolTest):
    settings = {"log.cleaner.backoff.ms": 200}

    def test_stock_clients_read_the_latest_value_of_each_key(self):
        def stored():
            return [(r["key"], r["payload"]) for r in self.kcat.records("orders", *UNCOMMITTED)]

        def cleaned():
            # Only a write closes the active segment, which is never cleaned.
            self.kcat.produce("orders", ["tick:"], "-K:")
            return [record for record in stored() if record[0] != "tick"] == latest

        eager = ("min.cleanable.dirty.ratio=0", "segment.ms=200", "delete.retention.ms=200")
        settings = (
            word for each in ("cleanup.policy=compact", *eager) for word in ("--config", each)
        )
        self.place("1:2:3", *settings)
        latest = []
        for codec in CODECS:
            lines = [f"{codec}-{n % 5}:{n:0100}" for n in range(50)]
            self.kcat.produce("orders", [*lines, f"{codec}-0:"], "-K:", "-Z", "-z", codec)
            latest += [tuple(line.split(":")) for line in lines[-4:]]
        wait_until(cleaned, "the leader's cleaner", **SLOWLY)
        with self.leader_killed("orders"):
            self.wait_for_leader(2)
            wait_until(cleaned, "the next leader's cleaner", **SLOWLY)

        reading = f"--from-beginning --property print.key=true --max-messages {len(latest)}"
        printed = self.tool("consumer.ConsoleConsumer", f"--topic orders --partition 0 {reading}")
        self.assertEqual(re.findall(r"(?m)^(\S+)\t(\d+)$", printed), latest)


if __name__ == "__main__":
    unittest.main()
