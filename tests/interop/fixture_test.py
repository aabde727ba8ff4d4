"""Every build has to open the data directories that earlier formats left, in tests/fixtures.

`fixture_test.py --write FOLDER` and `--write-transactions FOLDER` make those for a new format. An
old one never changes.
"""

import shutil
import socket
import struct
import sys
import tempfile
import time
import unittest
from pathlib import Path

from differential.batches import batch, record
from kcat import CODECS, Kcat
from nodes import HOST, PATIENCE_S, Broker, NodeTest, ZooKeeper, wait_until

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"

# Nothing may expire, however old a fixture gets. Each topic also keeps its records for ever.
AGELESS = {
    "auto.create.topics.enable": "false",
    "offsets.retention.minutes": 2**31 - 1,
}
TOPICS = {
    "orders": (2, {"segment.bytes": "300", "index.interval.bytes": "100"}),
    "compressed": (1, {}),
    "payments": (1, {"max.message.bytes": "1000"}),
}
ORDERS = [f"order {number}" for number in range(12)]
PAYMENTS = ["paid 1", "paid 2", "paid 3"]
COMMITTED_ORDERS = 8
PRODUCE, FIND_COORDINATOR, CREATE_TOPICS = 0, 10, 19
INIT_PRODUCER_ID, ADD_PARTITIONS_TO_TXN, END_TXN = 22, 24, 26
TRANSACTIONAL = 0x10
BALANCES = [(f"account {n % 3}", f"balance {n}") for n in range(12)]


def compressible(codec):
    return [f"{codec} {number} {'again ' * 30}" for number in range(3)]


def string(text):
    return struct.pack(">h", len(text)) + text.encode()


def array(items):
    return struct.pack(">i", len(items)) + b"".join(items)


def ask(broker, api_key, version, body):
    """What kcat cannot send. Returns the response's body."""
    request = struct.pack(">hhi", api_key, version, 0) + string("fixture") + body
    with socket.create_connection((HOST, broker.port), PATIENCE_S) as connection:
        connection.sendall(struct.pack(">i", len(request)) + request)
        (size,) = struct.unpack(">i", connection.recv(4, socket.MSG_WAITALL))
        return connection.makefile("rb").read(size)[4:]


def create_topic(broker, name, partitions, config):
    entries = [string(key) + string(value) for key, value in config.items()]
    topic = string(name) + struct.pack(">ih", partitions, 1) + array([]) + array(entries)
    response = ask(broker, CREATE_TOPICS, 2, array([topic]) + struct.pack(">i?", 10_000, False))
    assert response.endswith(string(name) + b"\0\0\xff\xff"), response


def produce_batch(broker, topic, records, transactional_id=None):
    """Returns the error code and the first offset."""
    partition = struct.pack(">ii", 0, len(records)) + records
    owner = string(transactional_id) if transactional_id else b"\xff\xff"
    body = owner + struct.pack(">hi", -1, 10_000) + array([string(topic) + array([partition])])
    return struct.unpack_from(">hq", ask(broker, PRODUCE, 3, body), 12 + len(string(topic)))


def transact(broker, name, value, commit):
    """Writes to "ledger" as the transactional id `name`. With `commit` None, it stays open."""

    def insist(api_key, version, body, error_at):
        def attempt():
            response = ask(broker, api_key, version, string(name) + body)
            return response[error_at:][:2] == b"\0\0" and response

        return wait_until(attempt, f"API {api_key} to succeed")

    insist(FIND_COORDINATOR, 1, b"\1", 4)
    producer = insist(INIT_PRODUCER_ID, 0, struct.pack(">i", 5000), 4)[6:]
    insist(ADD_PARTITIONS_TO_TXN, 0, producer + array([string("ledger") + array([bytes(4)])]), -2)
    records = batch(
        record(value=value.encode()),
        flags=TRANSACTIONAL,
        at=int(time.time() * 1000),
        producer=(*struct.unpack(">qh", producer), 0),
    )
    assert produce_batch(broker, "ledger", records, name)[0] == 0
    if commit is not None:
        insist(END_TXN, 0, producer + struct.pack(">?", commit), 4)


def nodes_in(folder):
    zookeeper = ZooKeeper(folder)
    settings = {
        "offsets.topic.replication.factor": 1,
        "transaction.state.log.replication.factor": 1,
        "transaction.abort.timed.out.transaction.cleanup.interval.ms": 100,
        **AGELESS,
    }
    return zookeeper, Broker(folder, 1, zookeeper.address, settings)


def write_fixture(destination):
    with tempfile.TemporaryDirectory() as scratch:
        zookeeper, broker = nodes_in(Path(scratch))
        zookeeper.settings |= {"snapCount": 12, "autopurge.snapRetainCount": 1}
        zookeeper.restart()
        broker.restart()
        for name, (partitions, config) in TOPICS.items():
            create_topic(broker, name, partitions, {"retention.ms": "-1", **config})

        kcat = Kcat(broker.address)
        for number, order in enumerate(ORDERS):
            if number == COMMITTED_ORDERS:
                kcat.resume("billing", "orders")
            kcat.produce("orders", [f"key:{order}"], "-K:", "-H", "from=shop", "-p", number % 2)
        for codec in CODECS:
            kcat.produce("compressed", compressible(codec), "-z", codec)
        kcat.produce("payments", PAYMENTS, "-X", "enable.idempotence=true", "-X", "linger.ms=200")

        save(destination, broker, zookeeper)


def write_transactions_fixture(destination):
    with tempfile.TemporaryDirectory() as scratch:
        zookeeper, broker = nodes_in(Path(scratch))
        broker.settings |= {"log.cleaner.backoff.ms": 10, "log.cleaner.min.cleanable.ratio": 0}
        zookeeper.restart()
        broker.restart()
        create_topic(broker, "ledger", 1, {"retention.ms": "-1"})
        create_topic(broker, "accounts", 1, {"cleanup.policy": "compact", "segment.bytes": "200"})

        kcat = Kcat(broker.address)
        for key, value in BALANCES:
            kcat.produce("accounts", [f"{key}:{value}"], "-K:")
        wait_until(lambda: len(kcat.values("accounts")) <= 5, "compaction")
        transact(broker, "first", "committed", True)
        transact(broker, "second", "aborted", False)
        transact(broker, "third", "left open", None)
        transact(broker, "fourth", "behind the open one", True)
        save(destination, broker, zookeeper)


def save(destination, *nodes):
    for node in nodes:
        assert node.stop() == 0
        shutil.copytree(node.data, destination / node.name, ignore=lambda *_: [".lock"])


class Fixtures(NodeTest):
    def open(self, fixture, cleanly_stopped):
        shutil.copytree(FIXTURES / fixture, self.folder, dirs_exist_ok=True)
        zookeeper, broker = map(self.own, nodes_in(self.folder))
        if not cleanly_stopped:
            (broker.data / ".kafka_cleanshutdown").unlink()
            (broker.data / "recovery-point-offset-checkpoint").unlink()
        zookeeper.restart()
        broker.restart()
        return broker

    def check_transactions(self, fixture, *, cleanly_stopped):
        kcat = Kcat(self.open(fixture, cleanly_stopped).address)
        table = {each["key"]: each["payload"] for each in kcat.records("accounts")}
        self.assertEqual(table, dict(BALANCES))
        committed = ["committed", "behind the open one"]
        wait_until(lambda: kcat.values("ledger") == committed, "the open transaction to time out")

    def open_and_check(self, fixture, *, cleanly_stopped):
        broker = self.open(fixture, cleanly_stopped)
        payments = (broker.data / f"payments-0/{0:020}.log").read_bytes()
        # A retry is still known. This comes first, since old producers expire 30 s after a start.
        self.assertEqual(produce_batch(broker, "payments", payments), (0, 0))

        kcat = Kcat(broker.address)
        self.assertEqual(
            {topic["topic"]: len(topic["partitions"]) for topic in kcat.metadata()["topics"]},
            {"__consumer_offsets": 3, "orders": 2, "compressed": 1, "payments": 1},
        )
        self.assertCountEqual(
            [
                (r["partition"], r["offset"], r["key"], r["headers"], r["payload"])
                for r in kcat.records("orders")
            ],
            [(n % 2, n // 2, "key", ["from", "shop"], order) for n, order in enumerate(ORDERS)],
        )
        self.assertEqual(kcat.values("compressed"), [v for c in CODECS for v in compressible(c)])
        self.assertCountEqual(kcat.resume("billing", "orders"), ORDERS[COMMITTED_ORDERS:])

        with self.assertRaisesRegex(AssertionError, "Message size too large"):
            kcat.produce("payments", ["x" * 2000])
        kcat.produce("payments", ["paid 4"], "-X", "enable.idempotence=true")
        self.assertEqual(kcat.values("payments"), [*PAYMENTS, "paid 4"])

    def test_format_1_opens_whole(self):
        self.open_and_check("format-1", cleanly_stopped=True)

    def test_format_1_is_recovered_whole(self):
        self.open_and_check("format-1", cleanly_stopped=False)

    def test_format_1_opens_with_transactions_and_compacted_logs(self):
        self.check_transactions("format-1-transactions", cleanly_stopped=True)

    def test_format_1_is_recovered_with_transactions_and_compacted_logs(self):
        self.check_transactions("format-1-transactions", cleanly_stopped=False)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--write"]:
        write_fixture(Path(sys.argv[2]))
    elif sys.argv[1:2] == ["--write-transactions"]:
        write_transactions_fixture(Path(sys.argv[2]))
    else:
        unittest.main()
