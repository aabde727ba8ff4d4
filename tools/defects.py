#!/usr/bin/env python3
"""Hunts for the known defects: to measure the hunt, and to renew the repros in tests/defects."""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
REPROS = ROOT / "tests" / "defects"
SEEDS_BETWEEN_STARTS = 1_000_000
# These tie a repro to one build, and the tests have to outlive it.
STAMP = ('  "version":', '  "trace_hash":', '  "checksum":')


@dataclass(frozen=True)
class Find:
    seeds: int
    seconds: float
    faults: int
    check: str
    repro: Path


class Hunter:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program = program
        self.folder = folder

    def ask(self, *arguments: str | Path) -> Any:
        done = subprocess.run([self.program, *arguments, "--json"], stdout=subprocess.PIPE)
        if done.returncode > 1:
            sys.exit(f"faultline {' '.join(map(str, arguments))} ended with {done.returncode}")
        return json.loads(done.stdout)

    def proves(self, repro: Path) -> bool:
        """Whether it shows a bug with its switch, and passes without."""
        violations = self.ask("run", repro)["runs"][0]["violations"]
        shows_bug = any(violation["cause"] == "bug" for violation in violations)
        return shows_bug and self.ask("run", repro, "--defect=none")["verdict"] == "pass"

    def find(self, defect: str, start: int) -> Find:
        first = start * SEEDS_BETWEEN_STARTS + 1
        options = ["--fail-fast", "--time=5m", f"--out={self.folder}"]
        result = self.ask("hunt", f"--defect={defect}", f"--seeds={first}..", *options)
        if not result["failures"]:
            sys.exit(f"{defect}: not found within five minutes from seed {first}")
        failure = result["failures"][0]
        if failure["fails_without_defect"] or failure["check"] == "assertion":
            sys.exit(f"{defect}: seed {failure['seed']} fails, but not by a check on this defect")
        return Find(
            result["seeds_to_first_find"],
            result["timing"]["first_find_s"],
            failure["faults_after"],
            failure["check"],
            Path(failure["repro"]),
        )

    def keep_smallest(self, defect: str, finds: list[Find]) -> None:
        proofs = [find for find in finds if self.proves(find.repro)]
        if not proofs:
            sys.exit(f"{defect}: no repro passes without the switch; try more --starts")
        lines = min(proofs, key=lambda find: find.faults).repro.read_text().splitlines(True)
        text = "".join(line for line in lines if not line.startswith(STAMP))
        (REPROS / f"{defect}.json").write_text(text)


def table_row(defect: str, finds: list[Find]) -> str:
    checks = ", ".join(f"`{check}`" for check in sorted({find.check for find in finds}))
    return (
        f"| `{defect}` | {median(find.seeds for find in finds):,.0f} "
        f"| {median(find.seconds for find in finds):.1f} "
        f"| {max(find.seconds for find in finds):.1f} "
        f"| {median(find.faults for find in finds):g} | {checks} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("defects", nargs="*", help="by default, all")
    parser.add_argument("--starts", type=int, default=5, help="hunts for each defect")
    parser.add_argument("--renew", action="store_true", help="only replace repros that are stale")
    parser.add_argument("--program", type=Path, default=ROOT / "tools" / "faultline")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        hunter = Hunter(arguments.program, Path(folder))
        known = [defect["name"] for defect in hunter.ask("defects")["defects"]]
        for defect in arguments.defects or known:
            kept = REPROS / f"{defect}.json"
            stale = not (kept.exists() and hunter.proves(kept))
            if arguments.renew and not stale:
                continue
            finds = [hunter.find(defect, start) for start in range(1, arguments.starts + 1)]
            print(table_row(defect, finds), flush=True)
            if stale:
                hunter.keep_smallest(defect, finds)


if __name__ == "__main__":
    main()
