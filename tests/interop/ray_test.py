"""A hunt on a local Ray cluster that loses a worker equals a hunt on one machine."""

import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from unittest import mock

from installs import HERE, ROOT, install

FAULTLINE = os.path.abspath(os.environ["FAULTLINE"])
DRIVER = HERE.parent.parent / "tools" / "ray_hunt.py"
RAY = "ray==2.61.0"

IMPATIENT = {
    "duration": "15s",
    "topics": {"orders": {"replication_factor": 3}},
    "producers": {"app": {"rate": 5}},
    "chaos": {"kinds": ["pause"], "targets": "brokers", "every": "3s"},
    "expect": {"max_unavailable": "2s"},
}
# Stands in for the program. A hunt on the doomed node says so, and lasts until it is killed.
WRAPPER = f"""#!/bin/sh
if [ -n "$DOOMED" ]; then
  touch "$DOOMED"
  while kill -0 $PPID 2>/dev/null; do sleep 0.1; done
  exit 1
fi
exec "{FAULTLINE}" "$@"
"""


class OnRay(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        (self.folder / "mine.json").write_text(json.dumps(IMPATIENT))
        self.program = self.folder / "faultline"
        self.program.write_text(WRAPPER)
        self.program.chmod(0o755)

    def start_head(self):
        # Ray binds to loopback only if it is told that there is no other machine.
        os.environ.update(
            HOME=str(self.folder),
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
            RAY_USAGE_STATS_ENABLED="0",
            RAY_TMPDIR=str(self.folder),
        )
        from ray.cluster_utils import Cluster

        cluster = Cluster()
        self.addCleanup(cluster.shutdown)
        # Even with no dashboard and no usage stats, this server asks cloud metadata addresses.
        with mock.patch("ray._private.node.Node.start_api_server"):
            cluster.add_node(num_cpus=0, include_dashboard=False, no_monitor=True)
        return cluster

    def repros_in(self, folder):
        return {file.name: file.read_text() for file in (self.folder / folder).iterdir()}

    def test_a_worker_that_is_killed_part_way_changes_nothing(self):
        cluster = self.start_head()
        cluster.add_node()
        at_work = self.folder / "at-work"
        with mock.patch.dict(os.environ, DOOMED=str(at_work)):
            doomed = cluster.add_node()

        hunt = ["mine.json", "--seeds", "1..24", "--json", "--out", "found"]
        where = ["--address", cluster.address, "--program", self.program, "--batch", "4"]
        command = [sys.executable, DRIVER, *hunt, *where, "--", "--shrink-runs", "8"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE) as driver:
            self.addCleanup(driver.kill)
            while not at_work.exists():
                self.assertIsNone(driver.poll(), "the doomed worker never got a batch")
                time.sleep(0.1)
            cluster.remove_node(doomed, allow_graceful=False)
            printed = driver.stdout.read()
        (self.folder / "found").rename(self.folder / "from-ray")

        command = [FAULTLINE, "hunt", *hunt, "--shrink-runs", "8"]
        local = subprocess.run(command, cwd=self.folder, stdout=subprocess.PIPE)
        self.assertEqual((driver.returncode, local.returncode), (1, 1))
        self.assertTrue(printed.startswith(b"{"), printed)
        on_ray = json.loads(printed)
        self.assertEqual({**on_ray, "timing": None}, {**json.loads(local.stdout), "timing": None})
        self.assertEqual(self.repros_in("from-ray"), self.repros_in("found"))


if __name__ == "__main__":
    venv = ROOT / "ray" / "venv"
    if Path(sys.prefix) != venv:
        install("ray", [], [sys.executable, "-m", "venv", "venv"], ["venv/bin/pip", "install", RAY])
        os.execv(venv / "bin" / "python", [venv / "bin" / "python", *sys.argv])
    unittest.main()
