"""Runs `faultline serve` and calls its control API. Copy this file into your own tests."""

import http.client
import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


class ServedCluster:
    """Leaves the run's recording and its result.json in `folder`."""

    def __init__(self, scenario: Path, folder: Path) -> None:
        command = ["faultline", "serve", str(scenario), "--port", "0", "--json"]
        command += ["--record", str(folder / "recording")]
        with open(folder / "result.json", "w") as result:
            self.process = subprocess.Popen(
                command, stdout=result, stderr=subprocess.PIPE, text=True
            )
        self.servers = self._announced("KAFKA_BOOTSTRAP_SERVERS=")
        self.control = self._announced("FAULTLINE_CONTROL_URL=http://")

    def _announced(self, prefix: str) -> str:
        assert self.process.stderr
        said = ""
        for line in self.process.stderr:
            if line.startswith(prefix):
                return line.removeprefix(prefix).strip()
            said += line
        raise RuntimeError(said)

    def close(self) -> None:
        self.process.terminate()
        self.process.communicate()

    def call(self, method: str, path: str, body: object = None) -> Any:
        connection = http.client.HTTPConnection(self.control)
        text = None if body is None else json.dumps(body)
        connection.request(method, path, text, {"Content-Type": "application/json"})
        response = connection.getresponse()
        answer = json.load(response)
        connection.close()
        if response.status >= 400:
            raise RuntimeError(answer["error"])
        return answer

    def inject(self, fault: dict[str, object]) -> None:
        """The fault is in force when this returns. Without "for", it lasts until the end."""
        self.call("POST", "/faults", fault)

    def leader(self, topic: str, partition: int = 0) -> int | None:
        leader: int | None = self.call("GET", "/state")["topics"][topic][partition]["leader"]
        return leader

    def violations(self) -> Any:
        """What the checks would find if the faults healed and the run ended now."""
        return self.call("GET", "/verdict")["runs"][0]["violations"]


def wait_until(condition: Callable[[], object], seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s in vain")
        time.sleep(0.01)
