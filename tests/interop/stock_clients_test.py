"""Stock clients produce, share a topic in a group, commit and resume, on three real brokers."""

import struct
import subprocess
import unittest

import stock_clients
from kcat import CODECS, Kcat
from nodes import FAULTLINE, PATIENCE_S, NodeTest, Process
from stock_clients import assignment_in, records_in

TOPIC = "orders"
GROUP = "readers"
PARTITIONS = [0, 1, 2, 3]


def codecs_in(segment):
    """The codec of each batch in a segment's bytes."""
    position = 0
    while position < len(segment):
        length, attributes = struct.unpack_from(">8xi9xh", segment, position)
        yield CODECS[attributes & 7]
        position += 12 + length


class Stories:
    """What every client has to do. A subclass has `install`, which returns a driver's command."""

    codecs = CODECS

    def setUp(self):
        super().setUp()
        self.driver = self.install()
        self.cluster = self.start_cluster(settings={"num.partitions": len(PARTITIONS)})
        self.kcat = Kcat(self.cluster.bootstrap)

    def produce(self, label, codec="none"):
        """Returns the records sent, as (partition, offset, key, note, value), in order."""
        sent = {f"{label}-{n}": (f"note-{n}", f"{n}-" + "squeeze" * 40) for n in range(60)}
        done = subprocess.run(
            [*self.driver, "produce", self.cluster.bootstrap, TOPIC, codec],
            input="".join(f"{key} {note} {value}\n" for key, (note, value) in sent.items()),
            text=True,
            capture_output=True,
            timeout=PATIENCE_S,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        acknowledged = records_in(done.stdout)
        self.assertCountEqual([key for _, _, key in acknowledged], sent)
        return sorted((*record, *sent[record[2]]) for record in acknowledged)

    def join(self, name):
        command = [*self.driver, "consume", self.cluster.bootstrap, TOPIC, GROUP]
        return self.own(Process(command, self.folder, name)).start()

    def wait_for_shares(self, *members):
        """Waits until the members have split the topic between them."""

        def settled():
            shares = [assignment_in(member.output()) for member in members]
            return all(shares) and sorted(sum(shares, [])) == PARTITIONS

        members[-1].wait_for(settled, "an assignment")

    def assert_read(self, expected, *members):
        def read():
            return sorted(record for member in members for record in records_in(member.output()))

        members[-1].wait_for(lambda: len(read()) >= len(expected), "all records")
        self.assertEqual(read(), sorted(expected))

    def test_writes_and_reads_keys_and_headers_in_each_codec(self):
        sent = [record for codec in self.codecs for record in self.produce(codec, codec)]

        # A client that doubts a broker sends its batches uncompressed, and says nothing.
        self.cluster.wait_in_sync()
        segments = self.cluster.broker(1).data.glob(f"{TOPIC}-*/*.log")
        stored = {codec for segment in segments for codec in codecs_in(segment.read_bytes())}
        self.assertEqual(stored, set(self.codecs))

        seen_by_kcat = [
            (r["partition"], r["offset"], r["key"], r["headers"][1], r["payload"])
            for r in self.kcat.records(TOPIC)
        ]
        self.assertEqual(sorted(seen_by_kcat), sorted(sent))
        self.assert_read(sent, self.join("reader"))

    def test_a_group_reads_each_record_once_through_rebalances_and_resumes(self):
        sent = self.produce("alone")
        first = self.join("first")
        self.assert_read(sent, first)

        second = self.join("second")
        self.wait_for_shares(first, second)
        sent += self.produce("shared")
        self.assert_read(sent, first, second)
        partitions_read = {record[0] for record in records_in(second.output())}
        self.assertEqual(sorted(partitions_read), assignment_in(second.output()))

        self.assertEqual(first.stop(), 0)
        self.wait_for_shares(second)
        self.assertEqual(second.stop(), 0)

        sent += self.produce("later")
        self.assert_read(sent, first, second, self.join("third"))


class MixedStories(Stories):
    """For a client that has an assignor in common with ours."""

    def join_with_ours(self, name):
        """A `faultline consume` that prints the key of each record."""
        flags = f"""--bootstrap-server {self.cluster.bootstrap} --topic {TOPIC} --group {GROUP}
            --from-beginning --property print.key=true --property print.value=false
            --consumer-property heartbeat.interval.ms=200"""
        return self.own(Process([FAULTLINE, "consume", *flags.split()], self.folder, name)).start()

    def assert_shared(self, label, stock, ours):
        """Waits for the two to split the topic, and has each read its half of some new records."""
        stock.wait_for(lambda: len(assignment_in(stock.output())) == 2, "half of the topic")
        share = assignment_in(stock.output())
        read_by_stock, read_by_ours = records_in(stock.output()), ours.output().split()
        sent = self.produce(label)
        self.assert_read(read_by_stock + [record for record in sent if record[0] in share], stock)
        expected = read_by_ours + [key for partition, _, key, *_ in sent if partition not in share]
        ours.wait_for(lambda: len(ours.output().split()) >= len(expected), "its half")
        self.assertCountEqual(ours.output().split(), expected)

    def test_shares_a_group_with_our_consumer_whichever_of_them_leads(self):
        sent = self.produce("alone")
        ours = self.join_with_ours("ours-leading")
        ours.wait_for(lambda: len(ours.output().split()) == len(sent), "all records")
        stock = self.join("stock")
        self.assert_shared("ours-leads", stock, ours)

        self.assertEqual(ours.stop(), 0)
        self.wait_for_shares(stock)
        successor = self.join_with_ours("ours-following")
        self.assert_shared("stock-leads", stock, successor)

        keys = [record[2] for record in records_in(stock.output())]
        keys += (ours.output() + successor.output()).split()
        self.assertCountEqual(keys, set(keys))


class ConfluentKafka(MixedStories, NodeTest):
    def install(self):
        return stock_clients.confluent_kafka()


class KafkaPython2(Stories, NodeTest):
    """This one guesses the broker's release, and sends the oldest versions of any client."""

    def install(self):
        return stock_clients.kafka_python("2.0.6")


class KafkaPython3(Stories, NodeTest):
    def install(self):
        return stock_clients.kafka_python("3.0.13")


class KafkaJs(Stories, NodeTest):
    codecs = ("none", "gzip", "snappy")

    def install(self):
        return stock_clients.kafkajs()


class FranzGo(MixedStories, NodeTest):
    def install(self):
        return stock_clients.franz_go()


class Java(MixedStories, NodeTest):
    def install(self):
        return stock_clients.java_client()


if __name__ == "__main__":
    unittest.main()
