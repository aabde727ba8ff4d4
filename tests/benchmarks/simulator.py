#!/usr/bin/env python3
"""Measures the simulator through the command line, with every check on.

The machine has to be otherwise idle. FAULTLINE names the program, by default build/faultline.
"""

import json
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass

from rig import FAULTLINE, HERE, print_head, print_row

REPEATS = 3
REFERENCE = ("run", "reference", "--seeds", "1..10")
HUNT = ("hunt", "--seeds", "1..200")
BUSY_HUNT = ("hunt", "reference", "--set", "duration=55s", "--seeds", "1..50")
TENFOLD = {
    "duration": "duration=50m",
    "partitions": "topics.orders.partitions=60",
    "rate": "producers.app.rate=500",
}


@dataclass
class Usage:
    """Of the command and its workers together, but the memory is that of the largest."""

    cpu_s: float
    wall_s: float
    peak_mib: float
    result: dict


def measure_once(*arguments, jobs):
    with tempfile.TemporaryDirectory() as scratch:
        command = [FAULTLINE, *arguments, "--json", "--jobs", str(jobs)]
        began = time.monotonic()
        with subprocess.Popen(command, cwd=scratch, stdout=subprocess.PIPE) as process:
            result = json.load(process.stdout)
            *_, usage = os.wait4(process.pid, 0)
    assert result["verdict"] == "pass", f"{command} fails"
    wall_s = time.monotonic() - began
    return Usage(usage.ru_utime + usage.ru_stime, wall_s, usage.ru_maxrss / 1024, result)


def measure(*arguments, jobs=1):
    runs = [measure_once(*arguments, jobs=jobs) for _ in range(REPEATS)]
    middle = statistics.median_low(run.wall_s for run in runs)
    return next(run for run in runs if run.wall_s == middle)


def measure_reference():
    usual = measure(*REFERENCE)
    runs = usual.result["runs"]
    messages = sum(run["simulation"]["messages"] for run in runs)
    print_row(
        "`reference`: seconds of `duration` a CPU second", f"{300 * len(runs) / usual.cpu_s:.0f}"
    )
    print_row("Protocol messages delivered a CPU second", f"{messages / usual.cpu_s:,.0f}")
    print_row("Peak memory", f"{usual.peak_mib:.0f} MiB")
    for name, change in TENFOLD.items():
        more = measure_once(*REFERENCE, "--set", change, jobs=1)
        print_row(f"CPU for ten times the {name}", f"{more.cpu_s / usual.cpu_s:.1f} times")


def seeds_a_minute(usage):
    return 60 * usage.result["runs"] / usage.wall_s


def measure_hunt():
    one, two = measure(*HUNT), measure(*HUNT, jobs=2)
    print_row("Generated seeds a minute", f"{seeds_a_minute(one):,.0f}")
    print_row("Their mean number of messages", f"{one.result['mean_messages']:,}")
    print_row("`--jobs 2` against `--jobs 1`", f"{one.wall_s / two.wall_s:.2f} times")
    busy = measure(*BUSY_HUNT)
    print_row("Seeds a minute of a hunt in `reference`", f"{seeds_a_minute(busy):,.0f}")
    print_row("Their mean number of messages", f"{busy.result['mean_messages']:,}")


def measure_minute(title, name, *options):
    usage = measure_once("run", HERE / "scenarios" / f"{name}.json", *options, jobs=1)
    print_row(f"One minute of {title}", f"{usage.wall_s:.0f} s, in {usage.peak_mib:,.0f} MiB")


def main():
    print_head("Measure", "Figure")
    measure_reference()
    measure_hunt()
    measure_minute("`firehose`", "firehose")
    measure_minute("`fleet`", "fleet")
    measure_minute("`fleet`, with keys", "fleet", "--set", "producers.app.keys=100000")


if __name__ == "__main__":
    main()
