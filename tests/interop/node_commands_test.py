"""`faultline broker`, `zookeeper` and `cluster`, as an operator meets them."""

import os
import re
import signal
import socket
import time
import unittest
from pathlib import Path

from kcat import Kcat
from nodes import (
    FAULTLINE,
    HOST,
    PATIENCE_S,
    Broker,
    NodeTest,
    Process,
    ZooKeeper,
    ensemble,
    free_port,
    wait_until,
)


def fingerprint(folder):
    """Changes if anything in the folder is made, removed or written."""
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class CommandTest(NodeTest):
    def assert_refused(self, process, *phrases):
        self.assertEqual(self.own(process).start().popen.wait(PATIENCE_S), 2, process.log())
        for phrase in phrases:
            self.assertIn(phrase, process.log().splitlines()[-1])

    def assert_refused_untouched(self, node, *phrases):
        for lock in node.data.rglob(".lock"):
            lock.unlink()
        before = fingerprint(node.data)
        self.assert_refused(node, *phrases)
        self.assertEqual(fingerprint(node.data), before)


class BrokerCommand(CommandTest):
    def test_alone_it_embeds_zookeeper_and_is_back_at_once_after_a_kill(self):
        broker = self.start_broker(settings={"zookeeper.session.timeout.ms": 40000})
        self.assertIn("serves this broker only", broker.log())
        self.assertIn(f"ready on {broker.address}", wait_until(broker.output, "its line"))
        kcat = Kcat(broker.address)
        kcat.produce("orders", ["a", "b"])
        self.assertEqual(kcat.resume("billing", "orders"), ["a", "b"])

        killed_at = time.monotonic()
        broker.restart()
        self.assertLess(time.monotonic() - killed_at, 20)
        kcat.produce("orders", ["c"])
        self.assertEqual(kcat.resume("billing", "orders"), ["c"])

        # `timeout` sends SIGTERM twice, which has to leave the stop clean.
        broker.popen.terminate()
        wait_until(lambda: broker.get("/ready")[0] != 200, "the stop to begin")
        self.assertEqual(broker.stop(), 0)
        self.assertTrue((broker.data / ".kafka_cleanshutdown").exists())

    def test_it_warns_of_what_it_ignores_and_an_override_wins(self):
        broker = self.own(Broker(self.folder, settings={"num.io.threads": 8, "num.partitions": 2}))
        broker.command += ["--override", "num.partitions=5"]
        broker.start().wait_ready()
        self.assertIn("warning: num.io.threads: ignored", broker.log())
        Kcat(broker.address).produce("orders", ["a"])
        self.assertEqual(broker.metrics()["leaders"], 5)

    def test_one_broker_on_its_own_serves_transactions(self):
        kcat = Kcat(self.start_broker().address)
        kcat.produce("orders", ["a"], "-X", "transactional.id=tx")
        wait_until(lambda: kcat.values("orders") == ["a"], "the commit")

    def test_a_minimum_isr_above_the_replication_factor_raises_no_alarm(self):
        broker = self.start_broker(settings={"min.insync.replicas": 2})
        Kcat(broker.address).produce("orders", ["a"], "-X", "acks=all")
        self.assertEqual(broker.metrics()["under_min_isr_partitions"], 0)

    def test_clients_of_the_inter_broker_listener_are_kept_on_it(self):
        broker = self.own(Broker(self.folder))
        inside = f"{HOST}:{free_port()}"
        broker.settings |= {
            "listeners": f"INSIDE://{inside},OUTSIDE://{broker.address}",
            "listener.security.protocol.map": "INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT",
            "inter.broker.listener.name": "INSIDE",
        }
        broker.start().wait_ready()
        for address in (inside, broker.address):
            self.assertEqual(Kcat(address).metadata()["brokers"], [{"id": 1, "name": address}])

    def test_a_chroot_is_made_and_keeps_two_clusters_apart(self):
        server = self.own(ZooKeeper(self.folder)).start().wait_ready()
        east, west = (
            self.own(Broker(self.folder / name, 1, f"{server.address}/kafka/{name}")).restart()
            for name in ("east", "west")
        )
        Kcat(east.address).produce("orders", ["a"])
        self.assertEqual(Kcat(west.address).metadata()["topics"], [])

    def test_after_a_kill_it_leads_its_partitions_by_the_time_it_is_ready(self):
        broker = self.start_broker(settings={"num.partitions": 200})
        Kcat(broker.address).produce("orders", ["a"])
        self.assertEqual(broker.restart().metrics()["leaders"], 200)

    def test_a_wish_for_tls_stops_the_start_and_shows_no_secret(self):
        broker = Broker(self.folder, settings={"ssl.keystore.password": "hunter2"})
        self.assert_refused(broker, "ssl.keystore.password", "TLS")
        self.assertNotIn("hunter2", broker.log())
        self.assertFalse(broker.data.exists())

    def test_a_taken_port_or_directory_is_refused_without_waiting_for_zookeeper(self):
        running = self.start_broker()
        nowhere = f"{HOST}:{free_port()}"
        same_port = {"listeners": running.settings["listeners"]}
        second = Broker(self.folder, 2, nowhere, same_port)
        self.assert_refused(second, running.address, "in use")
        self.assertFalse(second.data.exists())
        same_directory = {"log.dirs": running.data}
        twin = Broker(self.folder / "twin", 1, nowhere, same_directory)
        self.assert_refused(twin, f"in use by process {running.popen.pid}")

    def test_a_directory_that_is_not_its_own_is_refused_untouched(self):
        cluster = self.start_cluster(brokers=1)
        broker = cluster.broker(1)
        self.assertEqual(broker.stop(), 0)
        other = self.own(ZooKeeper(self.folder / "other")).start().wait_ready()
        own = dict(broker.settings)
        for change, remedy in (
            ({"zookeeper.connect": other.address}, "point zookeeper.connect"),
            ({"zookeeper.connect": ""}, "set zookeeper.connect"),
            ({"broker.id": 2}, "set broker.id=1"),
        ):
            broker.settings = own | change
            self.assert_refused_untouched(broker, remedy)

        broker.settings = own
        meta = broker.data / "meta.properties"
        meta.write_text(meta.read_text().replace("format=1", "format=2"))
        self.assert_refused_untouched(broker, "run a newer version")
        meta.unlink()
        (broker.data / "photos-2019").mkdir()
        self.assert_refused_untouched(broker, "photos-2019", "choose an empty directory")

    def test_it_is_not_ready_without_zookeeper_and_still_stops_cleanly(self):
        broker = self.own(Broker(self.folder, zookeeper=f"{HOST}:{free_port()}")).start()
        broker.wait_for(lambda: broker.get("/ready")[0] == 503, "an answer")
        self.assertEqual(broker.metrics()["ready"], 0)
        missing = f"still waiting for ZooKeeper at {broker.settings['zookeeper.connect']}"
        broker.wait_for(lambda: missing in broker.log(), "a warning")
        self.assertEqual(broker.stop(), 0)

    def test_the_metrics_port_outlasts_bad_and_silent_callers(self):
        broker = self.start_broker()

        def connect():
            connection = socket.create_connection((HOST, broker.metrics_port), PATIENCE_S)
            self.addCleanup(connection.close)
            return connection

        silent = [connect() for _ in range(40)]
        self.assertEqual(silent[0].recv(1), b"")
        for request, status in (
            (b"\x00\xff\r\n\r\n", b"400"),
            (b"POST /metrics HTTP/1.1\r\n\r\n", b"405"),
            (b"GET /nothing HTTP/1.0\n\n", b"404"),
            (b"GET /".ljust(8192, b"a"), b"431"),
            (b"HEAD /ready?verbose HTTP/1.1\r\n\r\n", b"200"),
        ):
            connection = connect()
            connection.sendall(request)
            self.assertEqual(connection.recv(100).split()[1], status)


class ZooKeeperCommand(CommandTest):
    def test_an_ensemble_serves_while_it_has_a_majority(self):
        cluster = self.start_cluster(brokers=1, zookeepers=3)
        leader = next(z for z in cluster.zookeepers if z.metrics()["zookeeper_elections_won_total"])
        leader.kill()
        kcat = Kcat(cluster.bootstrap)
        kcat.produce("made-by-two", ["a"])
        self.assertEqual(kcat.values("made-by-two"), ["a"])

        second, last = (server for server in cluster.zookeepers if server is not leader)
        second.kill()
        wait_until(lambda: last.get("/ready")[0] == 503, "the last server to give up")
        leader.restart()
        last.wait_ready()

    def test_a_server_without_a_quorum_says_so(self):
        server = self.own(ensemble(self.folder, 3)[0]).start()
        server.wait_for(lambda: "takes 2 of the 3 servers" in server.log(), "a warning")

    def test_old_logs_and_snapshots_are_purged(self):
        server = self.own(ZooKeeper(self.folder, settings={"autopurge.snapRetainCount": 3}))
        for _ in range(5):
            server.restart()
        self.assertEqual(server.stop(), 0)
        self.assertEqual(
            sorted(path.name for path in server.data.glob("[ls]*")),
            [f"{kind}.{number:010}" for kind in ("log", "snapshot") for number in (3, 4, 5)],
        )

    def test_a_newer_format_and_apaches_data_are_refused_untouched(self):
        server = self.own(ZooKeeper(self.folder)).start().wait_ready()
        twin = ZooKeeper(self.folder / "twin", settings={"dataDir": server.data})
        self.assert_refused(twin, "in use by process")
        server.stop()

        (snapshot,) = server.data.glob("snapshot.*")
        snapshot.write_bytes(b"FZSN\0\0\0\2" + snapshot.read_bytes()[8:])
        self.assert_refused_untouched(server, "format 2", "run a newer version")
        (server.data / "version-2").mkdir()
        self.assert_refused_untouched(server, "Apache ZooKeeper's data")


class ClusterCommand(CommandTest):
    def command(self, *arguments, name="cluster"):
        return Process([FAULTLINE, "cluster", "--dir", "nodes", *arguments], self.folder, name)

    def launch(self, *arguments, name="cluster"):
        cluster = self.own(self.command(*arguments, name=name)).start()
        line = cluster.wait_for(cluster.output, "the bootstrap address")
        return cluster, line.strip().partition("bootstrap.servers=")[2]

    @staticmethod
    def pids(cluster, node=r"\w+ \d+"):
        return [int(pid) for pid in re.findall(rf"\[pid (\d+)\] {node} is ready", cluster.log())]

    def test_it_keeps_ports_and_data_and_leaves_nothing_running(self):
        port = free_port(3)
        cluster, bootstrap = self.launch("--port", port)
        self.assertEqual(bootstrap, ",".join(f"{HOST}:{port + n}" for n in range(3)))
        kcat = Kcat(bootstrap)
        kcat.produce("orders", ["a", "b"])
        self.assertEqual(len(kcat.partitions("orders")[0]["isrs"]), 3)
        self.assert_refused(self.command(name="second"), "in use by process")
        plan = (self.folder / "nodes/cluster.properties").read_text()

        self.assertEqual(cluster.stop(signal.SIGINT), 0)
        self.assertEqual([alive(pid) for pid in self.pids(cluster)], [False] * 6)
        self.assertNotIn("warning", cluster.log())
        self.assert_refused(self.command("--brokers", 2, name="smaller"), "--brokers 3")

        again, same_bootstrap = self.launch(name="again")
        self.assertEqual(same_bootstrap, bootstrap)
        self.assertEqual((self.folder / "nodes/cluster.properties").read_text(), plan)
        self.assertEqual(kcat.values("orders"), ["a", "b"])
        again.kill()
        wait_until(lambda: not any(map(alive, self.pids(again))), "the nodes to die with it")

    def test_a_node_that_dies_is_restarted(self):
        session = "zookeeper.session.timeout.ms=1000"
        cluster, bootstrap = self.launch(
            "--brokers", 1, "--zookeepers", 1, "--port", free_port(), "--override", session
        )
        Kcat(bootstrap).produce("orders", ["a"])
        for node in ("zookeeper 1", "broker 1"):
            os.kill(self.pids(cluster, node)[0], signal.SIGKILL)
            cluster.wait_for(lambda node=node: len(self.pids(cluster, node)) == 2, "a restart")
        self.assertEqual(Kcat(bootstrap).values("orders"), ["a"])

    def test_a_bad_start_leaves_no_directory(self):
        port = free_port(3)
        with socket.create_server((HOST, port + 1)):
            self.assert_refused(self.command("--port", port), f"{port + 1}", "--port")
        for override in ("num.partitions=0", "broker.id=7", "sasl.enabled.mechanisms=PLAIN"):
            command = self.command("--port", port, "--override", override)
            self.assert_refused(command, override.partition("=")[0])
        self.assert_refused(self.command("--brokers", 0), "--brokers")
        self.assertFalse((self.folder / "nodes").exists())


if __name__ == "__main__":
    unittest.main()
