"""Runs kcat, the command line of librdkafka."""

import json
import re
import subprocess

from nodes import PATIENCE_S, Process

CODECS = ("none", "gzip", "snappy", "lz4", "zstd")
LATEST, EARLIEST = -1, -2
# Without this, librdkafka reads only what is committed.
UNCOMMITTED = ("-X", "isolation.level=read_uncommitted")


class Kcat:
    def __init__(self, bootstrap):
        self.command = ["kcat", "-b", bootstrap]

    def run(self, *arguments, text=""):
        done = subprocess.run(
            [*self.command, *map(str, arguments)],
            input=text,
            text=True,
            capture_output=True,
            timeout=PATIENCE_S,
        )
        assert done.returncode == 0, f"kcat {arguments}:\n{done.stderr}"
        return done.stdout

    def metadata(self, *arguments):
        return json.loads(self.run("-L", "-J", *arguments))

    def partitions(self, topic):
        return self.metadata("-t", topic)["topics"][0]["partitions"]

    def offsets(self, topic, time=LATEST):
        """For each partition in order."""
        count = len(self.partitions(topic))
        wanted = [f"-t{topic}:{partition}:{time}" for partition in range(count)]
        found = dict(re.findall(r"\[(\d+)\] offset (\d+)", self.run("-Q", *UNCOMMITTED, *wanted)))
        return [int(found[str(partition)]) for partition in range(count)]

    def produce(self, topic, lines, *arguments):
        self.run("-P", "-t", topic, *arguments, text="".join(f"{line}\n" for line in lines))

    def records(self, topic, *arguments):
        """All of a topic, as kcat's JSON has it."""
        lines = self.run("-C", "-t", topic, "-e", "-q", "-J", *_HASTE, *arguments).splitlines()
        return [json.loads(line) for line in lines]

    def values(self, topic, *arguments):
        return [record["payload"] for record in self.records(topic, *arguments)]

    def tail(self, topic, folder):
        """A process that prints each value of a topic, and outlasts the loss of brokers."""
        return Process(
            [*self.command, "-C", "-E", "-u", "-q", "-t", topic], folder, f"{topic}-tail"
        )

    def resume(self, group, topic, *arguments):
        """Joins the group, reads from its offsets to the end, commits, and returns the values."""
        return self.run(*_member(group), "-e", "-q", *arguments, topic).splitlines()

    def member(self, group, topic, folder, name):
        """A process that prints each value that the group gives it, and logs its assignments."""
        return Process([*self.command, *_member(group), "-u", topic], folder, name)


_HASTE = ("-X", "fetch.wait.max.ms=20", "-X", "check.crcs=true")


def _member(group):
    settings = ("auto.offset.reset=earliest", "heartbeat.interval.ms=100")
    return ["-G", group, *_HASTE, *(word for setting in settings for word in ("-X", setting))]
