"""What the tests of the command line share. FAULTLINE names the binary."""

import json
import os
import pty
import subprocess
import tempfile
import unittest
from pathlib import Path

FAULTLINE = os.path.abspath(os.environ["FAULTLINE"])

SMALL = {
    "duration": "2s",
    "topics": {"orders": {"partitions": 2, "replication_factor": 3}},
    "producers": {"app": {"topic": "orders", "rate": 20, "keys": 3}},
    "groups": {"billing": {"topics": ["orders"]}},
}

needs_memory_limit = unittest.skipIf(
    b"__asan_init" in Path(FAULTLINE).read_bytes(), "ASan allocates its own way"
)


class CommandTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.write("small.json", json.dumps(SMALL))

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)

    def faultline(self, *arguments, status=0, **options):
        """A `status` of None stands for either verdict."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        done = subprocess.run(
            [FAULTLINE, *arguments], cwd=self.folder, text=True, timeout=1200, **options
        )
        expected = (0, 1) if status is None else (status,)
        self.assertIn(done.returncode, expected, f"{arguments}\n{done.stdout}\n{done.stderr}")
        return done

    def runs(self, *arguments, **options):
        return json.loads(self.faultline("run", "--json", *arguments, **options).stdout)["runs"]

    def assert_refused(self, arguments, *phrases):
        done = self.faultline(*arguments, status=2)
        self.assertEqual(done.stdout, "")
        for phrase in phrases:
            self.assertIn(phrase, done.stderr)

    def on_terminal(self, *arguments, no_color=""):
        """What a terminal is sent."""
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": no_color}
        self.faultline(*arguments, stdout=terminal, stderr=terminal, env=environment)
        os.write(terminal, b"<end>")
        shown = b""
        while not shown.endswith(b"<end>"):
            shown += os.read(screen, 4096)
        return shown.decode()
