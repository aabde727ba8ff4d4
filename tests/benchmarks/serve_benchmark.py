#!/usr/bin/env python3
"""Measures how soon `serve` answers, and what it carries. FAULTLINE names the binary."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "scenario/serve"))

from served import FAULTLINE, Line, request  # noqa: E402

STARTS = 21
RECORDS = 200_000
METADATA = request(3, 1, b"\xff\xff\xff\xff")


def serve(*arguments):
    """The process, and its bootstrap servers."""
    command = [FAULTLINE, "serve", "--port", "0", "--json", *arguments]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    return server, server.stderr.readline().strip().split("=")[1]


def stop(server):
    server.terminate()
    return json.loads(server.communicate()[0])["runs"][0]


def millis_until_ready(arguments):
    """From before the process exists to the first answer that lists the topic."""
    began = time.monotonic()
    server, bootstrap = serve(*arguments)
    assert b"orders" in Line(int(bootstrap.rsplit(":")[-1])).ask(METADATA)
    took = time.monotonic() - began
    stop(server)
    return took * 1000


def main():
    idle = ["acks-one", "--set=producers=null", "--set=groups=null", "--set=faults=null"]
    large = [*idle, "--set=brokers=12", "--set=partitions=200"]
    for name, arguments in (
        ("3 brokers", idle),
        ("reference", ["reference"]),
        ("12 brokers", large),
    ):
        times = [millis_until_ready(arguments) for _ in range(STARTS)]
        print(f"{name}: ready in {statistics.median(times):.0f} ms, at most {max(times):.0f} ms")

    server, bootstrap = serve(*idle)
    lines = (b"x" * 1000 + b"\n") * RECORDS
    began = time.monotonic()
    subprocess.run(["kcat", "-b", bootstrap, "-P", "-t", "orders"], input=lines, check=True)
    took = time.monotonic() - began
    acked = stop(server)["records"]["acked"]
    print(f"kcat: {acked} records of 1 kB acknowledged, {acked / took:.0f} a second")


if __name__ == "__main__":
    main()
