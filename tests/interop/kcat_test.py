"""kcat, a client that we did not write, against three real brokers."""

import re
import subprocess
import time
import unittest

from kcat import CODECS, Kcat
from nodes import Broker, NodeTest, wait_until

BATCH_ATTRIBUTES_LOW_BYTE = 22


def numbers(first, end):
    return [str(number) for number in range(first, end)]


def assigned(member):
    """The partitions that a member has logged as its own, or none during a rebalance."""
    changes = re.findall(r"(assigned|revoked): (.*)", member.log())
    if not changes or changes[-1][0] == "revoked":
        return set()
    return set(re.findall(r"\[(\d+)\]", changes[-1][1]))


class ThreeBrokers(NodeTest):
    def setUp(self):
        super().setUp()
        self.cluster = self.start_cluster(settings={"num.partitions": 4, "min.insync.replicas": 2})
        self.kcat = Kcat(self.cluster.bootstrap)

    def produce_keyed(self, topic, values, *arguments):
        self.kcat.produce(topic, [f"key-{value}:{value}" for value in values], "-K:", *arguments)

    def test_keys_and_headers_come_back_under_each_codec(self):
        values = [f"{number} {'compressible ' * 20}" for number in range(50)]
        for number, codec in enumerate(CODECS):
            with self.subTest(codec):
                self.produce_keyed(codec, values, "-p", 0, "-z", codec, "-H", "a=1", "-H", "b=2")
                self.assertEqual(
                    [
                        (r["offset"], r["key"], r["payload"], r["headers"])
                        for r in self.kcat.records(codec)
                    ],
                    [(n, f"key-{v}", v, ["a", "1", "b", "2"]) for n, v in enumerate(values)],
                )
                segment = f"{codec}-0/{0:020}.log"
                copies = {(broker.data / segment).read_bytes() for broker in self.cluster.brokers}
                self.assertEqual(len(copies), 1)
                self.assertEqual(copies.pop()[BATCH_ATTRIBUTES_LOW_BYTE] & 7, number)

    def test_a_group_rebalances_commits_and_resumes(self):
        self.produce_keyed("orders", numbers(0, 100))
        first, second = (
            self.own(self.kcat.member("billing", "orders", self.folder, name))
            for name in ("first", "second")
        )
        first.start().wait_for(lambda: len(first.output().split()) == 100, "the first records")

        second.start()
        wait_until(lambda: len(assigned(first)) == len(assigned(second)) == 2, "a rebalance")
        self.assertEqual(assigned(first) | assigned(second), set(numbers(0, 4)))
        self.produce_keyed("orders", numbers(100, 200))
        wait_until(lambda: len((first.output() + second.output()).split()) >= 200, "the rest")
        self.assertEqual((second.stop(), first.stop()), (0, 0))
        self.assertNotEqual(second.output(), "")
        self.assertCountEqual((first.output() + second.output()).split(), numbers(0, 200))

        self.produce_keyed("orders", numbers(200, 210))
        self.assertCountEqual(self.kcat.resume("billing", "orders"), numbers(200, 210))

    def test_sigterm_hands_leadership_over_and_the_metrics_show_it(self):
        self.produce_keyed("orders", numbers(0, 100), "-X", "enable.idempotence=true")
        self.assertEqual(sum(self.cluster.gauge('records_in_total{topic="orders"}')), 100)
        controller = self.cluster.controller()
        leaving = next(broker for broker in self.cluster.brokers if broker is not controller)
        led = leaving.metrics()["leaders"]

        self.assertEqual(leaving.stop(), 0)
        self.assertNotIn("without a full handover", leaving.log())
        wait_until(lambda: sum(self.cluster.gauge("under_replicated_partitions")) == 4, "the news")
        metrics = controller.metrics()
        self.assertEqual(metrics["offline_partitions"], 0)
        self.assertEqual(metrics["isr_shrinks_total"], 4)
        self.assertEqual(metrics["leader_elections_total"], led)
        self.produce_keyed("orders", numbers(100, 200))

        leaving.restart()
        wait_until(lambda: controller.metrics()["isr_expands_total"] == 4, "full ISRs")
        ends = [value for name, value in leaving.metrics().items() if name.startswith("log_end")]
        self.assertEqual(sum(ends), 200)
        self.assertCountEqual(self.kcat.values("orders"), numbers(0, 200))

    def test_the_metrics_show_a_transaction_for_as_long_as_it_is_open(self):
        def lag():
            name = 'last_stable_offset_lag{topic="orders",partition="0"}'
            return max(self.cluster.gauge(name), key=lambda value: value or 0)

        self.kcat.produce("orders", ["plain"], "-p", 0)
        self.assertEqual(lag(), 0)
        command = self.kcat.command + "-P -q -t orders -p 0 -X transactional.id=tx".split()
        producer = self.enterContext(subprocess.Popen(command, stdin=subprocess.PIPE))
        self.addCleanup(producer.kill)
        # kcat reads in blocks, and commits when its input ends.
        producer.stdin.write(b"open\n" + b"." * 10_000)
        producer.stdin.flush()
        wait_until(lambda: lag() == 1, "the open transaction")
        producer.stdin.close()
        wait_until(lambda: lag() == 0, "the commit")

    def test_a_leader_repairs_a_flipped_byte_from_its_peers(self):
        values = [f"value-{number}" for number in range(100)]
        self.kcat.produce("orders", values, "-p", 0, "-X", "batch.num.messages=10")
        leader = self.cluster.broker(self.kcat.partitions("orders")[0]["leader"])
        segment = leader.data / "orders-0" / f"{0:020}.log"
        sound = segment.read_bytes()
        time.sleep(2)  # until then the broker trusts what it has written
        with segment.open("r+b") as file:
            file.seek(sound.index(b"value-50"))
            file.write(b"V")

        self.assertEqual(self.kcat.values("orders"), values)
        self.assertIn("orders-0 has damaged bytes", leader.log())
        leader.wait_for(lambda: segment.read_bytes() == sound, "the repair")
        self.cluster.wait_in_sync()


class OneBroker(NodeTest):
    def test_fetches_leave_by_sendfile(self):
        broker = self.own(Broker(self.folder))
        trace = self.folder / "trace"
        # With -D the broker stays our child, and strace ends with it.
        broker.command[:0] = ["strace", "-D", "-f", "-e", "trace=sendfile", "-o", str(trace)]
        broker.start().wait_ready()
        kcat = Kcat(broker.address)
        values = [f"{number:01000}" for number in range(2000)]
        kcat.produce("orders", values)

        self.assertEqual(kcat.values("orders"), values)

        def sent():
            return sum(map(int, re.findall(r"sendfile.*= (\d+)$", trace.read_text(), re.MULTILINE)))

        wait_until(lambda: sent() >= 2000 * 1000, "sendfile to have carried every record", 5)


if __name__ == "__main__":
    unittest.main()
