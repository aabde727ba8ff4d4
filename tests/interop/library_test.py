"""The C++ example's application on real brokers. BILLING names its program."""

import os
import subprocess
import unittest

from nodes import FAULTLINE, PATIENCE_S, NodeTest, Process

BILLING = os.path.abspath(os.environ["BILLING"])


class Billing(NodeTest):
    def produce(self, cluster, count):
        command = [FAULTLINE, "produce", "--bootstrap-server", cluster.bootstrap]
        lines = b"order\n" * count
        subprocess.run([*command, "--topic", "orders"], input=lines, check=True, timeout=PATIENCE_S)

    def invoices(self):
        ledger = self.folder / "disk" / "ledger"
        return (
            {line for line in ledger.read_text().split("\n") if line} if ledger.exists() else set()
        )

    def test_it_bills_every_order_through_a_broker_that_stops(self):
        cluster = self.start_cluster(brokers=3)
        command = [BILLING, cluster.bootstrap, self.folder / "disk"]
        self.produce(cluster, 100)
        billing = self.own(Process(command, self.folder, "billing")).start()
        billing.wait_for(lambda: len(self.invoices()) == 100, "100 invoices")

        cluster.controller().stop()
        self.produce(cluster, 100)
        billing.wait_for(lambda: len(self.invoices()) == 200, "200 invoices")
        self.assertEqual(self.invoices(), {f"invoice 0/{offset}" for offset in range(200)})
        self.assertEqual(billing.stop(), 0)

    def test_bad_options_are_named(self):
        (self.folder / "file").touch()
        for arguments, phrase in [
            (["localhost", self.folder], "bootstrap_servers"),
            (["127.0.0.1:1", self.folder / "file" / "disk"], "cannot make the directory"),
        ]:
            done = subprocess.run([BILLING, *arguments], capture_output=True, timeout=PATIENCE_S)
            self.assertEqual(done.returncode, 2)
            self.assertIn(phrase, done.stderr.decode())


if __name__ == "__main__":
    unittest.main()
