"""What the benchmarks of real brokers share: the two kinds of cluster, the load, and gauges."""

import contextlib
import ctypes
import json
import os
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
os.environ.setdefault("FAULTLINE", str(HERE.parents[1] / "build" / "faultline"))
sys.path.append(str(HERE.parent / "interop"))

from java import java, kafka_class_path, program  # noqa: E402
from nodes import FAULTLINE, HOST, Process, free_port, write_properties  # noqa: E402

# Those of kafka-server-start.sh.
SERVER_JVM = (
    "-Xmx1G -Xms1G -server -XX:+UseG1GC -XX:MaxGCPauseMillis=20 "
    "-XX:InitiatingHeapOccupancyPercent=35 -XX:+ExplicitGCInvokesConcurrent -XX:MaxInlineLevel=15"
).split()
CLIENT_JVM = ("-Xmx1G", "-Xms1G", "-XX:+UseParallelGC")
NO_LIMIT = 2**31 - 1
# Faultline serves younger records without checking them, which would flatter it.
UNCHECKED_S = 2


def cpu_seconds(process):
    """Of all its threads, in user and kernel mode."""
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(process.popen.pid, ctypes.byref(clock))
    return time.clock_gettime(clock.value)


def proc_figure(process, file, name):
    lines = Path(f"/proc/{process.popen.pid}/{file}").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{name}:"))


class Servers:
    """All the processes of one cluster, with default settings but for those given here."""

    def __init__(self, folder, brokers):
        self.folder = folder
        self.ports = [free_port() for _ in range(brokers)]
        self.bootstrap = ",".join(f"{HOST}:{port}" for port in self.ports)
        self.processes = []

    def properties(self, name, settings):
        file = self.folder / f"{name}.properties"
        write_properties(file, settings)
        return file

    def broker_properties(self, number, settings):
        common = {
            "log.dirs": self.folder / f"broker-{number}",
            "min.insync.replicas": min(len(self.ports), 2),
            # A round's data must be gone before the kernel writes it back during the next.
            "log.segment.delete.delay.ms": 0,
        }
        return self.properties(f"broker-{number}", common | settings)

    def __enter__(self):
        for process in self.processes:
            process.start()
        return self

    def __exit__(self, *error):
        for process in self.processes:
            process.kill()

    def cpu_seconds(self):
        return sum(map(cpu_seconds, self.processes))

    def resident_mib(self):
        return sum(proc_figure(each, "status", "VmRSS") for each in self.processes) / 1024


class Faultline(Servers):
    """One broker embeds its ZooKeeper. More have as many ZooKeeper servers beside them."""

    def __init__(self, folder, brokers):
        super().__init__(folder, brokers)
        connect = self._add_ensemble(brokers) if brokers > 1 else ""
        for number, port in enumerate(self.ports, 1):
            settings = {
                "broker.id": number,
                "listeners": f"PLAINTEXT://{HOST}:{port}",
                "zookeeper.connect": connect,
            }
            command = [FAULTLINE, "broker", self.broker_properties(number, settings)]
            self.processes.append(Process(command, folder, f"broker-{number}"))

    def _add_ensemble(self, size):
        ports = {number: free_port() for number in range(1, size + 1)}
        peers = {f"server.{number}": f"{HOST}:{free_port()}:{free_port()}" for number in ports}
        for number, port in ports.items():
            name = f"zookeeper-{number}"
            file = self.properties(
                name, peers | {"dataDir": self.folder / name, "clientPort": port}
            )
            (self.folder / name).mkdir()
            (self.folder / name / "myid").write_text(str(number))
            self.processes.append(Process([FAULTLINE, "zookeeper", file], self.folder, name))
        return ",".join(f"{HOST}:{port}" for port in ports.values())


class Kafka(Servers):
    """Apache Kafka. Each node is a broker and a KRaft controller, and is formatted beforehand."""

    def __init__(self, folder, brokers):
        super().__init__(folder, brokers)
        quorum = {number: f"{HOST}:{free_port()}" for number in range(1, brokers + 1)}
        for number, port in enumerate(self.ports, 1):
            settings = {
                "node.id": number,
                "process.roles": "broker,controller",
                "listeners": f"PLAINTEXT://{HOST}:{port},CONTROLLER://{quorum[number]}",
                "controller.listener.names": "CONTROLLER",
                "controller.quorum.voters": ",".join(f"{n}@{at}" for n, at in quorum.items()),
                "log.initial.task.delay.ms": 0,
            }
            file = self.broker_properties(number, settings)
            flags = ("format", "--cluster-id", "benchmark-cluster-0000", "--config", file)
            subprocess.run(java("kafka.tools.StorageTool", *flags), check=True, capture_output=True)
            command = java("kafka.Kafka", file, flags=SERVER_JVM)
            self.processes.append(Process(command, folder, f"broker-{number}"))

    def compiler_seconds(self):
        ticks = 0
        for process in self.processes:
            for thread in Path(f"/proc/{process.popen.pid}/task").iterdir():
                with contextlib.suppress(OSError):  # The thread has ended.
                    name, figures = (thread / "stat").read_text().rsplit(")", 1)
                    if "CompilerThre" in name:
                        ticks += sum(map(int, figures.split()[11:13]))
        return ticks / os.sysconf("SC_CLK_TCK")


class Load(Process):
    """Load.java, which says what the commands take and give."""

    def __init__(self, folder):
        command = program(HERE / "Load.java", kafka_class_path(), flags=CLIENT_JVM)
        super().__init__(command, folder, "load")
        self._answered = 0

    def __enter__(self):
        return self.start(stdin=subprocess.PIPE)

    def __exit__(self, *error):
        self.kill()

    def order(self, command, servers, topic, *numbers):
        self.tell(" ".join(map(str, [command, servers.bootstrap, topic, *numbers])))

    def answer(self):
        self.wait_for(
            lambda: self.output().count("\n") > self._answered, "an answer", patience_s=300
        )
        self._answered += 1
        return json.loads(self.output().splitlines()[-1])

    def ask(self, *order):
        self.order(*order)
        return self.answer()


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*titles):
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))
