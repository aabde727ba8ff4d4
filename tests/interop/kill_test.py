"""Twenty rounds of kill -9 under an idempotent stock producer lose, repeat and reorder nothing."""

import itertools
import socket
import unittest
from collections import Counter

from java import java
from kcat import Kcat
from nodes import HOST, PATIENCE_S, NodeTest, Process, ensemble, wait_until
from steady_producer import SteadyProducer
from stock_clients import records_in

ROUNDS = 20
TOPIC = "ledger"
PARTITIONS = 6
RECORDS_PER_S = 500


def mode_of(server):
    """A ZooKeeper server's role, or None unless it serves."""
    try:
        with socket.create_connection((HOST, server.port), PATIENCE_S) as connection:
            connection.sendall(b"srvr")
            lines = connection.makefile().read().splitlines()
    except ConnectionError:
        return None
    return next((line.removeprefix("Mode: ") for line in lines if line.startswith("Mode")), None)


class Rounds:
    """A subclass has `prepare`, which readies a ZooKeeper server for its first start."""

    def setUp(self):
        super().setUp()
        self.zookeepers = [self.own(server) for server in ensemble(self.folder, 3)]
        for server in self.zookeepers:
            self.prepare(server)
            server.start()
        self.wait_for_ensemble()
        self.cluster = self.start_cluster(
            connect=",".join(server.address for server in self.zookeepers),
            settings={"num.partitions": PARTITIONS, "min.insync.replicas": 2},
        )
        self.kcat = Kcat(self.cluster.bootstrap)

    def wait_for_ensemble(self):
        whole = Counter(leader=1, follower=2)
        wait_until(lambda: Counter(map(mode_of, self.zookeepers)) == whole, "a whole ensemble")

    def zookeeper(self, mode):
        return next(server for server in self.zookeepers if mode_of(server) == mode)

    def leader(self):
        """The broker that leads the most partitions."""
        return max(self.cluster.brokers, key=lambda broker: broker.metrics()["leaders"])

    def play(self, victims, at_once, producer):
        for node in victims:
            node.kill()
        if not at_once:
            producer.wait_for_progress(PARTITIONS)
        for node in victims:
            node.start()
        self.wait_for_ensemble()
        for broker in self.cluster.brokers:
            broker.wait_ready()
        producer.wait_for_progress(PARTITIONS)
        wait_until(self.all_in_sync, "full ISRs")

    def all_in_sync(self):
        return all(len(partition["isrs"]) == 3 for partition in self.kcat.partitions(TOPIC))

    def test_nothing_is_lost_repeated_or_reordered(self):
        producer = SteadyProducer(self.cluster.bootstrap, self.folder, TOPIC, RECORDS_PER_S)
        self.own(producer).start()
        producer.wait_for_progress(PARTITIONS)
        tail = [*self.kcat.command, "-C", "-E", "-u", "-t", TOPIC, "-f", "record %p %o %k\\n"]
        reader = self.own(Process(tail, self.folder, "reader")).start()

        targets = (
            lambda: [self.leader()],
            lambda: [self.cluster.controller()],
            lambda: [self.zookeeper("leader")],
            lambda: [self.zookeeper("follower"), self.leader()],
            lambda: [self.zookeeper("leader"), self.cluster.controller()],
        )
        for number, target in zip(range(ROUNDS), itertools.cycle(targets)):
            # In every other round the victims are back before their sessions have expired.
            self.play(target(), at_once=number % 2 == 1, producer=producer)
        self.assertEqual(producer.finish(), 0)

        log = sorted((r["partition"], r["offset"], int(r["key"])) for r in self.kcat.records(TOPIC))
        self.assert_same(sorted(key for _, _, key in log), list(range(producer.sent)))
        self.assert_same(sorted(log, key=lambda record: (record[0], record[2])), log)
        self.assert_same(sorted(producer.acknowledged()), log)

        reader.wait_for(lambda: len(records_in(reader.output())) >= len(log), "all records")
        read = [(partition, at, int(key)) for partition, at, key in records_in(reader.output())]
        self.assert_same(sorted(read, key=lambda record: record[0]), log)

        for partition in range(PARTITIONS):
            segment = f"{TOPIC}-{partition}/{0:020}.log"
            copies = {(broker.data / segment).read_bytes() for broker in self.cluster.brokers}
            self.assertEqual(len(copies), 1, f"the replicas of {segment} differ")


class OnOurEnsemble(Rounds, NodeTest):
    def prepare(self, server):
        pass


class OnApacheZooKeeper(Rounds, NodeTest):
    def prepare(self, server):
        main_class = "org.apache.zookeeper.server.quorum.QuorumPeerMain"
        zoo_cfg = server.command[-1]
        server.command = java(main_class, zoo_cfg, class_path="/usr/share/java/zookeeper.jar")
        server.settings.update({"admin.enableServer": "false", "clientPortAddress": HOST})
        server.settings.update(initLimit=20, syncLimit=10)


if __name__ == "__main__":
    unittest.main()
