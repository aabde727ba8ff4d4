"""The examples for pytest and JUnit pass as their README says, and a recording of one replays."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from installs import HERE, install

FAULTLINE = os.path.abspath(os.environ["FAULTLINE"])
EXAMPLES = HERE.parent.parent / "examples"


class Examples(unittest.TestCase):
    def copy_of(self, example):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        return shutil.copytree(EXAMPLES / example, Path(scratch.name) / example)

    def run_in(self, folder, *command, status=0, **variables):
        path = f"{os.path.dirname(FAULTLINE)}:{os.environ['PATH']}"
        environment = os.environ | {"PATH": path} | variables
        done = subprocess.run(command, cwd=folder, env=environment, text=True, capture_output=True)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def pytest(self, folder, selection):
        pip = [sys.executable, "-m", "pip", "install", "--target", ".", "-r", "requirements.txt"]
        packages = str(install("python-example", [folder / "requirements.txt"], pip))
        command = [sys.executable, "-m", "pytest", "-k", selection, "--basetemp", "runs"]
        return self.run_in(folder, *command, PYTHONPATH=packages).stdout

    def test_pytest_survives_a_leaders_death_and_catches_a_double_charge(self):
        self.assertIn("3 passed", self.pytest(self.copy_of("python"), "not acks_1"))

    def test_pytest_catches_a_loss_that_replays_alike_ten_times(self):
        folder = self.copy_of("python")
        self.assertIn("1 passed", self.pytest(folder, "acks_1"))
        kept = folder / "runs/test_acks_1_loses_charges_when0"
        [live] = json.loads((kept / "result.json").read_text())["runs"]
        self.assertEqual((live["verdict"], live["records"]["lost"]), ("fail", 2))

        for _ in range(10):
            replay = self.run_in(kept, "faultline", "replay", "recording", "--json", status=1)
            [again] = json.loads(replay.stdout)["runs"]
            for key in ("trace_hash", "verdict", "violations", "records"):
                self.assertEqual(again[key], live[key])

    def test_junit_survives_a_leaders_death(self):
        serve = ["faultline", "serve", "cluster.json", "--port", "0", "--json"]
        done = self.run_in(self.copy_of("java"), *serve, "--", "mvn", "--batch-mode", "test")
        self.assertIn("Tests run: 1, Failures: 0, Errors: 0, Skipped: 0", done.stderr)
        [run] = json.loads(done.stdout)["runs"]
        self.assertEqual([fault["kind"] for fault in run["faults"]], ["kill"])
        self.assertEqual((run["records"]["acked"], run["records"]["consumed"]), (300, 300))


if __name__ == "__main__":
    unittest.main()
