"""Apache Kafka's own command-line tools, against three real brokers."""

import re
import unittest

from kafka_tools import rows, run
from kcat import CODECS, Kcat
from nodes import NodeTest, wait_until


def dump(*arguments):
    return run("kafka.tools.DumpLogSegments", *arguments)


class Tools(NodeTest):
    def setUp(self):
        super().setUp()
        self.cluster = self.start_cluster()
        self.kcat = Kcat(self.cluster.bootstrap)

    def tool(self, main_class, words):
        return run(main_class, "--bootstrap-server", self.cluster.bootstrap, *words.split())

    def topics(self, words):
        return self.tool("org.apache.kafka.tools.TopicCommand", words)

    def configs(self, words):
        return self.tool("kafka.admin.ConfigCommand", words)

    def groups(self, words):
        return self.tool("org.apache.kafka.tools.consumer.group.ConsumerGroupCommand", words)

    def offsets(self, words):
        return self.tool("org.apache.kafka.tools.GetOffsetShell", words).split()

    def test_topics_creates_lists_describes_and_deletes(self):
        shape = "--partitions 2 --replication-factor 3 --config retention.ms=3600000"
        self.topics(f"--create --topic orders {shape}")
        self.assertEqual(self.topics("--list"), "orders\n")

        described = self.topics("--describe --topic orders")
        self.assertRegex(
            described, r"PartitionCount: 2\s+ReplicationFactor: 3.*retention.ms=3600000"
        )
        self.assertEqual(
            re.findall(r"Leader: (\d)\s+Replicas: \d,\d,\d\s+Isr: \d,\d,\d", described),
            [str(partition["leader"]) for partition in self.kcat.partitions("orders")],
        )
        self.assertEqual(self.topics("--describe --under-min-isr-partitions"), "")
        with self.assertRaisesRegex(AssertionError, "TopicExistsException"):
            self.topics("--create --topic orders")

        self.topics("--delete --topic orders")
        wait_until(lambda: not self.kcat.metadata()["topics"], "the deletion")

    def test_configs_changes_a_topic_and_describes_a_broker(self):
        self.kcat.produce("orders", ["x" * 2000])
        self.configs("--alter --topic orders --add-config max.message.bytes=1000,retention.ms=-1")
        self.assertIn("max.message.bytes=1000 ", self.configs("--describe --topic orders"))
        with self.assertRaisesRegex(AssertionError, "too large"):
            self.kcat.produce("orders", ["x" * 2000])

        self.configs("--alter --topic orders --delete-config max.message.bytes")
        overrides = re.findall(r"^  (\S+)", self.configs("--describe --topic orders"), re.MULTILINE)
        self.assertEqual(overrides, ["retention.ms=-1"])
        self.kcat.produce("orders", ["x" * 2000])

        broker = self.configs("--describe --broker 2 --all")
        self.assertIn("offsets.topic.num.partitions=3 ", broker)

    def test_get_offsets_finds_both_ends_and_a_time(self):
        self.kcat.produce("orders", range(5))
        self.kcat.produce("orders", ["later"])
        later = self.kcat.records("orders")[-1]["ts"]

        times = {"earliest": 0, "latest": 6, "max-timestamp": 5, later: 5}
        for time, offset in times.items():
            self.assertEqual(self.offsets(f"--topic orders --time {time}"), [f"orders:0:{offset}"])

    def test_consumer_groups_shows_members_and_lag_resets_and_deletes(self):
        self.kcat.produce("orders", range(10))
        member = self.own(self.kcat.member("billing", "orders", self.folder, "member")).start()
        member.wait_for(lambda: len(member.output().split()) == 10, "all records")
        self.assertEqual(
            rows(self.groups("--list --state"), "GROUP"), [{"GROUP": "billing", "STATE": "Stable"}]
        )
        [row] = rows(self.groups("--describe --group billing --members"), "GROUP")
        self.assertEqual((row["CLIENT-ID"], row["#PARTITIONS"]), ("rdkafka", "1"))

        member.stop()
        self.kcat.produce("orders", range(10, 13))
        [row] = rows(self.groups("--describe --group billing"), "GROUP")
        self.assertEqual((row["CURRENT-OFFSET"], row["LAG"]), ("10", "3"))

        self.groups("--reset-offsets --group billing --topic orders --to-offset 9 --execute")
        self.assertEqual(self.kcat.resume("billing", "orders"), ["9", "10", "11", "12"])

        self.assertIn("Successful", self.groups("--delete-offsets --group billing --topic orders"))
        self.assertIn("was successful", self.groups("--delete --group billing"))
        self.assertEqual(self.groups("--list"), "")

    def test_dump_log_segments_reads_our_files(self):
        for codec in CODECS:
            lines = [f"{codec}-{n}:{n:0200}" for n in range(400)]
            batching = ("-X", "batch.num.messages=20", "-X", "enable.idempotence=true")
            self.kcat.produce("orders", lines, "-K:", "-H", "note=1", "-z", codec, *batching)
        self.kcat.resume("billing", "orders")
        broker = self.cluster.broker(1)
        self.assertEqual(broker.stop(), 0)
        segment = broker.data / "orders-0" / f"{0:020}"

        log = dump("--files", f"{segment}.log", "--print-data-log")
        self.assertEqual(set(re.findall(r"isvalid: (\w+)", log)), {"true"})
        self.assertEqual(set(re.findall(r"compresscodec: (\w+)", log)), set(CODECS))
        self.assertEqual(
            re.findall(r"\| offset: (\d+) .* headerKeys: \[note\] key: (\S+) payload: (\d+)", log),
            [(str(r["offset"]), r["key"], r["payload"]) for r in self.kcat.records("orders")],
        )

        # The tool checks each entry against the log, and lists those that disagree.
        indexes = dump("--files", f"{segment}.index,{segment}.timeindex")
        self.assertRegex(indexes, r"offset: [1-9]\d* position: [1-9]")
        self.assertRegex(indexes, r"timestamp: [1-9]\d* offset: [1-9]")
        entry = r"Dumping .*|offset: \d+ position: \d+|timestamp: \d+ offset: \d+"
        self.assertEqual(re.sub(entry, "", indexes).strip(), "")

        files = ",".join(map(str, broker.data.glob("__consumer_offsets-*/*.log")))
        journal = dump("--offsets-decoder", "--files", files)
        self.assertRegex(
            journal, r'"group":"billing","topic":"orders","partition":0.*"offset":2000'
        )
        self.assertRegex(journal, r'"group":"billing".*"protocolType":"consumer".*"rdkafka"')


if __name__ == "__main__":
    unittest.main()
