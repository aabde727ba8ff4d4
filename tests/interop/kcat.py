"""Runs kcat, the command line of librdkafka."""

import json
import subprocess

from nodes import PATIENCE_S, Process

CODECS = ("none", "gzip", "snappy", "lz4", "zstd")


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

    def produce(self, topic, lines, *arguments):
        self.run("-P", "-t", topic, *arguments, text="".join(f"{line}\n" for line in lines))

    def records(self, topic, *arguments):
        """All of a topic, as kcat's JSON has it."""
        lines = self.run("-C", "-t", topic, "-e", "-q", "-J", *_HASTE, *arguments).splitlines()
        return [json.loads(line) for line in lines]

    def values(self, topic):
        return [record["payload"] for record in self.records(topic)]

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
