"""Apache ZooKeeper's own shell against `faultline zookeeper`."""

import os
import subprocess
import unittest

from nodes import PATIENCE_S, NodeTest, ZooKeeper

ZKCLI = "/usr/share/zookeeper/bin/zkCli.sh"


class Shell(NodeTest):
    def setUp(self):
        super().setUp()
        self.server = self.own(ZooKeeper(self.folder)).start().wait_ready()

    def session(self, *commands):
        """The lines that one session prints, on either stream."""
        return subprocess.run(
            [ZKCLI, "-server", self.server.address],
            input="\n".join([*commands, "quit", ""]),
            env={**os.environ, "CLIENT_JVMFLAGS": "-Xmx64m -XX:TieredStopAtLevel=1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=2 * PATIENCE_S,
            check=False,
        ).stdout.splitlines()

    def assert_in_order(self, lines, *expected):
        self.assertEqual([line for line in lines if line in expected], list(expected), lines)

    def test_what_one_session_writes_the_next_reads_after_a_kill(self):
        first = self.session(
            "create /app one",
            "create -s /app/job- queued",
            "create -e /app/lock mine",
            "get -w /app",
            "set -v 0 /app two",
            "set -v 0 /app three",
            "delete /app",
            "addauth digest user:secret",
            "setAcl /app world:anyone:cdrw",
            "sync /app",
            "ls /app",
        )
        self.assert_in_order(
            first,
            "Created /app",
            "Created /app/job-0000000000",
            "one",
            "version No is not valid : /app",
            "Node not empty: /app",
            "Sync is OK",
            "[job-0000000000, lock]",
        )
        self.assertIn("WatchedEvent state:SyncConnected type:NodeDataChanged path:/app", first)

        self.server.restart()
        second = self.session("get -s /app", "getAcl /app", "ls /app", "deleteall /app", "ls /")
        self.assert_in_order(
            second, "two", "dataVersion = 1", ": cdrw", "[job-0000000000]", "[zookeeper]"
        )


if __name__ == "__main__":
    unittest.main()
