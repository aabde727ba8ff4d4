"""kazoo and its recipes against an ensemble of `faultline zookeeper`."""

import unittest

from kazoo.client import KazooClient
from kazoo.exceptions import BadVersionError, RolledBackError, RuntimeInconsistency
from kazoo.retry import KazooRetry
from nodes import PATIENCE_S, NodeTest, ensemble, wait_until


class Ensemble(NodeTest):
    def setUp(self):
        super().setUp()
        self.servers = [self.own(server).start() for server in ensemble(self.folder, 3)]
        for server in self.servers:
            server.wait_ready()

    def connect(self, *servers):
        client = KazooClient(
            ",".join(server.address for server in servers or self.servers),
            timeout=PATIENCE_S,
            command_retry=KazooRetry(max_tries=-1, deadline=PATIENCE_S),
        )
        client.start(PATIENCE_S)
        self.addCleanup(client.close)
        self.addCleanup(client.stop)
        return client

    def test_it_reads_the_version_and_gets_stats_with_its_writes(self):
        client = self.connect()
        self.assertEqual(client.server_version(), (3, 8, 0))
        path, created = client.create("/a/b", b"one", makepath=True, include_data=True)
        self.assertEqual(client.get(path), (b"one", created))
        names, parent = client.get_children("/a", include_data=True)
        self.assertEqual((names, parent.pzxid), (["b"], created.czxid))

    def test_a_transaction_that_fails_is_rolled_back(self):
        client = self.connect()
        transaction = client.transaction()
        transaction.create("/a")
        transaction.check("/a", 7)
        transaction.delete("/a")
        self.assertEqual(
            [type(result) for result in transaction.commit()],
            [RolledBackError, BadVersionError, RuntimeInconsistency],
        )
        self.assertIsNone(client.exists("/a"))

    def test_a_watcher_follows_a_counter_that_another_server_changes(self):
        seen = []
        self.connect(self.servers[0]).DataWatch("/count", lambda data, _: seen.append(data))
        counter = self.connect(self.servers[1]).Counter("/count")
        for _ in range(5):
            counter += 1
        wait_until(lambda: seen[-1] == b"5", "the last value")

    def test_a_lock_outlives_the_leader_and_ends_with_its_session(self):
        holder, rival = self.connect(), self.connect()
        self.assertTrue(holder.Lock("/lock", "holder").acquire(timeout=PATIENCE_S))
        modes = {server: self.connect(server).command(b"srvr") for server in self.servers}
        (leader,) = (server for server, text in modes.items() if "Mode: leader" in text)
        leader.kill()

        holder.retry(holder.set, "/lock", b"still here")
        lock = rival.Lock("/lock", "rival")
        self.assertEqual(rival.retry(lock.contenders), ["holder"])
        holder.stop()
        self.assertTrue(lock.acquire(timeout=PATIENCE_S))


if __name__ == "__main__":
    unittest.main()
