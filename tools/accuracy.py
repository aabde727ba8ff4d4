#!/usr/bin/env python3
"""Runs variants of one scenario both simulated and on real processes, and prints how they agree.

The machine has to be otherwise idle. Exits with 1 if a goal is missed.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent

Json = dict[str, Any]


@dataclass(frozen=True)
class Variant:
    partitions: int
    replication: int
    acks: str
    flush: bool
    size: int

    def scenario(self, rate: str | int, duration: str) -> Json:
        config = {"flush.messages": 1} if self.flush else {}
        return {
            "duration": duration,
            "topics": {
                "events": {
                    "partitions": self.partitions,
                    "replication_factor": self.replication,
                    "config": config,
                }
            },
            "producers": {"app": {"rate": rate, "size": self.size, "config": {"acks": self.acks}}},
            "groups": {"readers": {}},
            "cluster": {"config": {"group.initial.rebalance.delay.ms": 0}},
        }

    def cells(self) -> list[str]:
        flush = "each" if self.flush else "no"
        return [str(self.partitions), str(self.replication), self.acks, flush, f"{self.size:,}"]


# `calibrate` uses two brokers, replication 2, and none of these partition counts or sizes.
VARIANTS = [
    Variant(1, 1, "1", False, 100),
    Variant(1, 1, "1", False, 1000),
    Variant(1, 3, "all", False, 100),
    Variant(1, 3, "all", False, 1000),
    Variant(1, 3, "all", True, 1000),
    Variant(3, 1, "all", True, 100),
    Variant(3, 3, "1", False, 1000),
    Variant(3, 3, "all", False, 10000),
    Variant(6, 1, "1", False, 10000),
    Variant(6, 1, "1", True, 1000),
    Variant(6, 3, "all", False, 100),
    Variant(6, 3, "all", True, 100),
    Variant(12, 1, "all", False, 1000),
    Variant(12, 3, "1", False, 100),
    Variant(12, 3, "all", False, 1000),
    Variant(12, 3, "all", True, 10000),
]


@dataclass(frozen=True)
class Pair:
    """One figure in both worlds. `real` has a value for each repetition."""

    simulated: float
    real: list[float]

    def typical(self) -> float:
        return statistics.median(self.real)

    def error(self) -> float:
        return self.simulated / self.typical() - 1

    def spread(self) -> float:
        return (max(self.real) - min(self.real)) / self.typical()

    def cells(self, form: str) -> list[str]:
        return [format(self.typical(), form), format(self.simulated, form), f"{self.error():+.0%}"]


@dataclass(frozen=True)
class Bench:
    program: Path
    profile: Json
    repeats: int

    def run(self, scenario: Json, *options: str) -> Json:
        with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
            cluster = scenario["cluster"] | {"profile": self.profile}
            json.dump(scenario | {"cluster": cluster}, file)
            file.flush()
            command = [str(self.program), "run", file.name, "--json", *options]
            done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode > 1:
            sys.exit(f"faultline run failed on {json.dumps(scenario)}")
        run: Json = json.loads(done.stdout)["runs"][0]
        for violation in run["violations"]:
            if violation["cause"] == "bug":
                sys.exit(f"{violation['message']}, in {json.dumps(scenario)}")
        return run

    def measure(self, scenario: Json, figure: Callable[[Json], float]) -> Pair:
        real = [figure(self.run(scenario, "--real")) for _ in range(self.repeats)]
        return Pair(figure(self.run(scenario)), real)

    def peak(self, variant: Variant) -> Pair:
        scenario = variant.scenario("max", "2s")
        return self.measure(scenario, lambda run: run["throughput"]["records_per_s"])

    def latency(self, variant: Variant, rate: int) -> Pair:
        return self.measure(variant.scenario(rate, "2s"), lambda run: run["ack_latency_ms"]["p50"])

    def failover(self, variant: Variant, kind: str) -> Pair:
        fault = {"at": "2s", "kind": kind, "target": "leader:events-0"}
        scenario = variant.scenario(100, "45s")
        scenario["faults"] = [fault]
        # With keys the producer is connected to every leader by then. Without, chance decides
        # whether it waits out a request's time-out or a connection's, in either world.
        scenario["producers"]["app"]["keys"] = 1000
        return self.measure(scenario, lambda run: run["unavailable_ms"] / 1000)


def ranks(values: Sequence[float]) -> list[float]:
    """Equal values share the mean of their ranks."""
    return [sum(v < value for v in values) + (values.count(value) + 1) / 2 for value in values]


def rank_correlation(pairs: Sequence[Pair]) -> float:
    simulated = ranks([pair.simulated for pair in pairs])
    return statistics.correlation(simulated, ranks([pair.typical() for pair in pairs]))


def median_error(pairs: Sequence[Pair]) -> float:
    return statistics.median(abs(pair.error()) for pair in pairs)


def print_row(cells: Sequence[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_head(*titles: str) -> None:
    print()
    print_row(titles)
    print("|" + "---|" * len(titles))


SETTINGS = ("Partitions", "Replicas", "`acks`", "Flush", "Bytes")


def measure_loads(bench: Bench) -> tuple[list[Pair], list[Pair]]:
    print_head(*SETTINGS, "Peak, real", "Simulated", "Error", "p50 ms, real", "Simulated", "Error")
    peaks, latencies = [], []
    for variant in VARIANTS:
        peaks.append(bench.peak(variant))
        latencies.append(bench.latency(variant, round(peaks[-1].typical() / 2)))
        print_row(variant.cells() + peaks[-1].cells(",.0f") + latencies[-1].cells(".2f"))
    return peaks, latencies


def measure_failovers(bench: Bench) -> list[Pair]:
    replicated = [variant for variant in VARIANTS if variant.replication > 1]
    cases = [(variant, ("kill", "pause")[index % 2]) for index, variant in enumerate(replicated)]
    # These wait for time-outs and take next to no CPU, so they can run side by side.
    with ThreadPoolExecutor(len(cases)) as pool:
        failovers = list(pool.map(lambda case: bench.failover(*case), cases))
    print_head(*SETTINGS, "Fault", "Seconds, real", "Simulated", "Error")
    for (variant, kind), pair in zip(cases, failovers, strict=True):
        print_row([*variant.cells(), f"`{kind}`", *pair.cells(".1f")])
    return failovers


def meets_goals(peaks: list[Pair], latencies: list[Pair], failovers: list[Pair]) -> bool:
    print_head("Figure", "Median error", "Worst", "Rank correlation", "Spread of the real runs")
    for name, pairs in (("Peak", peaks), ("p50", latencies), ("Failover", failovers)):
        worst = max((pair.error() for pair in pairs), key=abs)
        order = "" if pairs is failovers else f"{rank_correlation(pairs):.2f}"
        spread = statistics.median(pair.spread() for pair in pairs)
        print_row([name, f"{median_error(pairs):.0%}", f"{worst:+.0%}", order, f"{spread:.0%}"])
    return all(abs(pair.error()) <= 0.15 for pair in failovers) and all(
        median_error(pairs) <= 0.25 and rank_correlation(pairs) >= 0.85
        for pairs in (peaks, latencies)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/faultline")
    parser.add_argument("--profile", type=Path, help="by default it calibrates first")
    parser.add_argument("--repeats", type=int, default=3, help="real runs for each figure")
    arguments = parser.parse_args()
    if arguments.profile:
        profile = arguments.profile.read_text()
    else:
        profile = subprocess.check_output([arguments.program, "calibrate"], text=True)
    bench = Bench(arguments.program, json.loads(profile), arguments.repeats)
    return 0 if meets_goals(*measure_loads(bench), measure_failovers(bench)) else 1


if __name__ == "__main__":
    sys.exit(main())
