"""Runs clang-tidy on a build's translation units, but not on one that has passed unchanged."""

import argparse
import hashlib
import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-19"
CONFIG = Path(__file__).resolve().parent.parent / ".clang-tidy"
JOBS = 2  # each takes up to 2 GiB

Unit = dict[str, str]


def fingerprint(unit: Unit, tool: bytes) -> str:
    """Covers the tool, its settings, the command, and every file that the unit includes."""
    command = shlex.split(unit["command"])
    output = command.index("-o")
    del command[output : output + 2]
    # Unlike plain -E, this keeps comments and macro definitions, which the checks also read.
    source = subprocess.run(
        [*command, "-w", "-E", "-frewrite-includes"], cwd=unit["directory"], capture_output=True
    )
    return hashlib.sha256(tool + unit["command"].encode() + source.stdout).hexdigest()


def options_for(unit: Unit) -> list[str]:
    """A copy costs a test nothing, and this one check would triple the time of its unit."""
    is_test = "_tests.dir/" in unit["command"]
    return ["--checks=-performance-unnecessary-value-param"] if is_test else []


def passes(unit: Unit, build: Path, cache: Path, tool: bytes) -> bool:
    options = options_for(unit)
    receipt = cache / fingerprint(unit, tool + "".join(options).encode())
    if receipt.exists():
        return True
    tidy = subprocess.run(
        [TIDY, "--quiet", f"--config-file={CONFIG}", f"-p={build}", *options, unit["file"]],
        capture_output=True,
        text=True,
    )
    if tidy.returncode != 0:
        print(tidy.stdout + tidy.stderr, flush=True)
        return False
    receipt.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("cache", type=Path, help="where to note the units that pass")
    parser.add_argument("only", nargs="?", default="", help="a part of the units' paths")
    arguments = parser.parse_args()

    every_unit: list[Unit] = json.loads((arguments.build / "compile_commands.json").read_text())
    units = [unit for unit in every_unit if arguments.only in unit["file"]]
    tool = subprocess.check_output([TIDY, "--version"]) + CONFIG.read_bytes()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(JOBS) as pool:
        passed = sum(pool.map(lambda u: passes(u, arguments.build, arguments.cache, tool), units))
    print(f"clang-tidy: {passed} of {len(units)} units pass")
    return 0 if units and passed == len(units) else 1


if __name__ == "__main__":
    sys.exit(main())
