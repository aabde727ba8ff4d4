#!/usr/bin/env python3
"""Measures Faultline's broker and Apache Kafka in turns, under the same stock client.

The machine has to be otherwise idle. FAULTLINE names the program, by default build/faultline.
"""

import argparse
import itertools
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from rig import NO_LIMIT, UNCHECKED_S, Faultline, Kafka, Load, print_head, print_row

PARTITIONS = 6
SIZES = (100, 1024)
PHASE_MS = 2000

FIGURES = {
    "Produced a broker CPU second": ",.0f",
    "Consumed a broker CPU second": ",.0f",
    "Peak produced a second": ",.0f",
    "Peak consumed a second": ",.0f",
    "p50 to the consumer, ms": ".2f",
    "p99 to the consumer, ms": ".2f",
    "Resident MiB": ",.0f",
}

topics = (f"round-{number}" for number in itertools.count())


class Work(NamedTuple):
    """What Kafka managed in its round, and so what Faultline is given in its own."""

    records: int
    paced_rate: int


def play_round(load, servers, size, work=None):
    """Gives the work, and FIGURES."""
    topic = next(topics)
    load.ask("create", servers, topic, PARTITIONS, len(servers.ports))
    cpu_before = servers.cpu_seconds()
    limits = (NO_LIMIT, work.records) if work else (PHASE_MS, NO_LIMIT)
    records, producing_s = load.ask("produce", servers, topic, size, *limits)
    producing_cpu_s = servers.cpu_seconds() - cpu_before
    resident = servers.resident_mib()
    work = work or Work(int(records), int(records / producing_s / 2))
    time.sleep(UNCHECKED_S)
    cpu_before = servers.cpu_seconds()
    (consuming_s,) = load.ask("consume", servers, topic, 1, work.records)
    consuming_cpu_s = servers.cpu_seconds() - cpu_before
    latencies = load.ask("pace", servers, topic, size, work.paced_rate, PHASE_MS)
    load.ask("delete", servers, topic)
    time.sleep(1)  # The files go in the background.
    return work, [
        records / producing_cpu_s,
        records / consuming_cpu_s,
        records / producing_s,
        records / consuming_s,
        *latencies,
        resident,
    ]


def warm_up(load, kafka):
    """Plays rounds until the JVMs' compilers take less than a twentieth of their CPU time."""
    while True:
        compiling, working = kafka.compiler_seconds(), kafka.cpu_seconds()
        for size in SIZES:
            play_round(load, kafka, size)
        share = (kafka.compiler_seconds() - compiling) / (kafka.cpu_seconds() - working)
        print(f"Kafka spends {share:.0%} of its CPU time compiling", file=sys.stderr)
        if share < 0.05:
            return


def print_comparison(cells, form, pairs):
    """`pairs` has Faultline's figure and Kafka's for each round."""
    ours, kafkas = (format(statistics.median(side), form) for side in zip(*pairs, strict=True))
    ratios = sorted(our / kafka for our, kafka in pairs)
    spread = f"{ratios[0]:.3g} to {ratios[-1]:.3g}"
    print_row(*cells, ours, kafkas, f"{statistics.median(ratios):.3g}", spread)


def compare_under_load(load, folder, brokers, rounds):
    with Faultline(folder / "ours", brokers) as ours, Kafka(folder / "kafka", brokers) as kafka:
        for servers in (ours, kafka):
            load.ask("first", servers, "ready")
        warm_up(load, kafka)
        for size in SIZES:
            results = []
            for _ in range(rounds):
                work, kafkas = play_round(load, kafka, size)
                _, our = play_round(load, ours, size, work)
                results.append((our, kafkas))
            for index, (name, form) in enumerate(FIGURES.items()):
                pairs = [(our[index], kafkas[index]) for our, kafkas in results]
                print_comparison((brokers, f"{size:,}", name), form, pairs)


def time_first_write(load, servers):
    load.order("first", servers, "first")
    time.sleep(0.3)  # The client is knocking by then.
    began = time.monotonic()
    with servers:
        return 1000 * (load.answer()[0] - began)


def compare_starts(load, folder, rounds):
    pairs = [
        [
            time_first_write(load, kind(folder / f"{kind.__name__}-{n}", 1))
            for kind in (Faultline, Kafka)
        ]
        for n in range(rounds)
    ]
    print_comparison((1, 1, "Start to first acknowledged write, ms"), ",.0f", pairs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--brokers", type=int, nargs="+", default=[1, 3])
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    print_head("Brokers", "Bytes", "Figure", "Faultline", "Kafka", "Ratio", "Range of the ratio")
    with tempfile.TemporaryDirectory() as scratch, Load(Path(scratch)) as load:
        for brokers in arguments.brokers:
            compare_under_load(load, Path(scratch) / str(brokers), brokers, arguments.rounds)
        compare_starts(load, Path(scratch), arguments.rounds)


if __name__ == "__main__":
    main()
