"""A scratch PostgreSQL server on loopback."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from nodes import HOST, Process, free_port

USER = "test"


def _program(name):
    """Debian keeps the server's programs off the PATH."""
    return max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=name)


class Postgres(Process):
    def __init__(self, folder):
        port = free_port()
        self.url = f"postgresql://{HOST}:{port}/postgres"
        self._data = tempfile.mkdtemp()
        self._as_owner = []
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(self._data, "nobody")
            self._as_owner = "setpriv --reuid nobody --clear-groups --pdeathsig keep".split()
        flags = ["-D", self._data, "-h", HOST, "-p", port, "-k", "", "-F"]
        super().__init__([*self._as_owner, _program("postgres"), *flags], folder, "postgres")

    def start(self):
        flags = ["--no-sync", "--auth=trust", f"--username={USER}", self._data]
        initdb = [*self._as_owner, _program("initdb"), *flags]
        subprocess.run(initdb, cwd=self._data, check=True, stdout=subprocess.DEVNULL)
        super().start()
        self.wait_for(lambda: self.query("select 1"), "readiness", interval_s=0.1)
        return self

    def query(self, sql):
        """The rows, with "|" between columns. There are none if the query fails."""
        psql = [_program("psql"), "-XAt", "-U", USER, "-c", sql, self.url]
        return subprocess.run(psql, text=True, capture_output=True).stdout.splitlines()

    def kill(self):
        if self.running():
            self.stop(signal.SIGQUIT)  # Unlike SIGKILL, it frees the shared memory.
        shutil.rmtree(self._data)
