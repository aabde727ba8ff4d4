"""Real nodes for tests, as processes on loopback. FAULTLINE names the binary.

class Story(NodeTest):
    def test_it(self):
        cluster = self.start_cluster(brokers=3)
        cluster.controller().kill()
        run_client(cluster.bootstrap)
"""

import ctypes
import http.client
import itertools
import os
import random
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

FAULTLINE = os.path.abspath(os.environ["FAULTLINE"])
HOST = "127.0.0.1"
PATIENCE_S = 30

_PR_SET_PDEATHSIG = 1
_LIBC = ctypes.CDLL(None)


def _claim(port):
    """Whether the port is free, and no other test process has it for a node that is down."""
    claim = socket.socket(socket.AF_UNIX)
    try:
        claim.bind(f"\0faultline-test-port-{port}")
        with socket.socket() as probe:
            probe.bind((HOST, port))
    except OSError:
        claim.close()
        return False
    claim.detach()  # Stays open until this process ends.
    return True


def free_port(count=1):
    """The first of `count` consecutive ports, below those that the system gives to connections."""
    while True:
        first = random.SystemRandom().randrange(20000, 32000)
        if all(_claim(port) for port in range(first, first + count)):
            return first


def wait_until(condition, what, patience_s=PATIENCE_S, interval_s=0.01):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + patience_s
    while not (outcome := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {patience_s} s in vain for {what}")
        time.sleep(interval_s)
    return outcome


def write_properties(path, settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))


class Process:
    """A command that can be run again and again, and dies with the test's process."""

    def __init__(self, command, folder, name):
        self.command = [str(word) for word in command]
        self.folder = folder
        self.name = name
        self.popen = None

    def start(self, stdin=subprocess.DEVNULL):
        self.folder.mkdir(parents=True, exist_ok=True)
        with open(self._path("out"), "w") as out, open(self._path("log"), "a") as log:
            self.popen = subprocess.Popen(
                self.command,
                cwd=self.folder,
                stdin=stdin,
                stdout=out,
                stderr=log,
                preexec_fn=lambda: _LIBC.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
            )
        return self

    def running(self):
        return self.popen is not None and self.popen.poll() is None

    def tell(self, line):
        """Writes to its input, if it was started with a pipe for that."""
        self.popen.stdin.write(f"{line}\n".encode())
        self.popen.stdin.flush()

    def stop(self, number=signal.SIGTERM):
        """Signals it, waits for its end, and returns its exit status."""
        self.popen.send_signal(number)
        return self.popen.wait(PATIENCE_S)

    def kill(self):
        if self.running():
            self.stop(signal.SIGKILL)

    def output(self):
        """The standard output of its latest run."""
        return self._path("out").read_text()

    def log(self):
        """The standard error of all its runs."""
        return self._path("log").read_text()

    def wait_for(self, condition, what, **pace):
        """As wait_until, but fails at once if the process ends."""

        def holds():
            outcome = condition()
            assert outcome or self.running(), f"{self.name} ended before {what}:\n{self.log()}"
            return outcome

        return wait_until(holds, f"{what} of {self.name}", **pace)

    def _path(self, suffix):
        return self.folder / f"{self.name}.{suffix}"


class Node(Process):
    """A broker or a ZooKeeper server. Changes to `settings` count from its next start."""

    def __init__(self, kind, number, folder):
        name = f"{kind}-{number}"
        self.id = number
        self.port = free_port()
        self.metrics_port = free_port()
        self.address = f"{HOST}:{self.port}"
        self.data = folder / name
        self.settings = {}
        self._file = folder / f"{name}.properties"
        super().__init__([FAULTLINE, kind, self._file], folder, name)

    def start(self):
        write_properties(self._file, self.settings)
        return super().start()

    def get(self, path):
        """The status and body from its metrics port, or None and "" if nothing listens."""
        connection = http.client.HTTPConnection(HOST, self.metrics_port, timeout=PATIENCE_S)
        try:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()
        except ConnectionError:
            return None, ""
        finally:
            connection.close()

    def metrics(self):
        """Values by name and labels, without "faultline_": 'bytes_in_total{topic="a"}'."""
        samples = (line.split() for line in self.get("/metrics")[1].splitlines() if line[0] != "#")
        return {name.removeprefix("faultline_"): int(value) for name, value in samples}

    def wait_ready(self):
        self.wait_for(lambda: self.get("/ready")[0] == 200, "readiness")
        return self

    def restart(self):
        """Starts it again, after a kill -9 if it runs, and waits until it is ready."""
        self.kill()
        return self.start().wait_ready()


class Broker(Node):
    """With no `zookeeper` connect string it embeds one."""

    def __init__(self, folder, number=1, zookeeper="", settings=None):
        super().__init__("broker", number, folder)
        self.settings = {
            "broker.id": number,
            "listeners": f"PLAINTEXT://{self.address}",
            "metrics.listener": f"{HOST}:{self.metrics_port}",
            "log.dirs": self.data,
            "zookeeper.connect": zookeeper,
            "zookeeper.session.timeout.ms": 4000,
            "controlled.shutdown.retry.backoff.ms": 100,
            "group.initial.rebalance.delay.ms": 0,
            "offsets.topic.num.partitions": 3,
            "transaction.state.log.num.partitions": 3,
            **(settings or {}),
        }


class ZooKeeper(Node):
    def __init__(self, folder, number=1, settings=None):
        super().__init__("zookeeper", number, folder)
        self.settings = {
            "tickTime": 500,
            "maxSessionTimeout": 60000,
            "dataDir": self.data,
            "clientPort": self.port,
            "metricsProvider.httpPort": self.metrics_port,
            **(settings or {}),
        }


def ensemble(folder, size):
    """ZooKeeper servers that know of each other, not yet started."""
    lines = {f"server.{n}": f"{HOST}:{free_port()}:{free_port()}" for n in range(1, size + 1)}
    servers = [ZooKeeper(folder, number, lines) for number in range(1, size + 1)]
    for server in servers:
        server.data.mkdir(parents=True)
        (server.data / "myid").write_text(f"{server.id}\n")
    return servers


class Cluster:
    """Brokers on an ensemble of `zookeepers` servers, or on a given `connect` string."""

    def __init__(self, folder, brokers=3, zookeepers=1, connect=None, settings=None):
        self.zookeepers = [] if connect else ensemble(folder, zookeepers)
        self.connect = connect or ",".join(server.address for server in self.zookeepers)
        replicas = min(brokers, 3)
        settings = {
            "default.replication.factor": replicas,
            "offsets.topic.replication.factor": replicas,
            "transaction.state.log.replication.factor": replicas,
            **(settings or {}),
        }
        self.brokers = [Broker(folder, n, self.connect, settings) for n in range(1, brokers + 1)]
        for broker in self.brokers:
            broker.settings["broker.rack"] = f"rack-{broker.id}"
        self.nodes = self.zookeepers + self.brokers
        self.bootstrap = ",".join(broker.address for broker in self.brokers)

    def start(self):
        for nodes in (self.zookeepers, self.brokers):
            for node in nodes:
                node.start()
            for node in nodes:
                node.wait_ready()
        wait_until(lambda: set(self.gauge("live_brokers")) == {len(self.brokers)}, "all brokers")
        return self

    def broker(self, number):
        return self.brokers[number - 1]

    def gauge(self, name):
        """Its value on each broker that runs."""
        return [broker.metrics().get(name) for broker in self.brokers if broker.running()]

    def controller(self):
        def find():
            return next((b for b in self.brokers if b.metrics().get("active_controller")), None)

        return wait_until(find, "a controller")

    def wait_in_sync(self):
        """Waits until every partition has a leader and a full ISR."""
        names = ("offline_partitions", "under_replicated_partitions")
        wait_until(lambda: all(set(self.gauge(name)) == {0} for name in names), "full ISRs")


class NodeTest(unittest.TestCase):
    """Has a scratch folder, and kills what it owns. A failure shows the end of each log."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def own(self, process):
        self.addCleanup(process.kill)
        return process

    def start_broker(self, **options):
        return self.own(Broker(self.folder, **options)).start().wait_ready()

    def start_cluster(self, **options):
        cluster = Cluster(self.folder, **options)
        for node in cluster.nodes:
            self.own(node)
        return cluster.start()

    def assert_same(self, actual, expected):
        """As assertEqual, whose report on long lists takes minutes to compute."""
        for index, pair in enumerate(itertools.zip_longest(actual, expected)):
            self.assertEqual(*pair, f"at index {index}")

    def run(self, result=None):
        self._result = result
        self._problems_before = self._problems()
        return super().run(result)

    def tearDown(self):
        if self._problems() > self._problems_before:
            for log in sorted(self.folder.glob("*.log")):
                print(f"--- {log.name}", *log.read_text().splitlines()[-25:], sep="\n")

    def _problems(self):
        return len(self._result.failures + self._result.errors) if self._result else 0
