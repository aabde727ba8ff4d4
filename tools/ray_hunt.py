#!/usr/bin/env python3
"""Runs `faultline hunt` on a Ray cluster, and prints what a hunt on one machine would have.

Options after -- go to each hunt: --defect, --set, --shrink-runs and the like.
"""

import argparse
import contextlib
import itertools
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray  # type: ignore[import-not-found, unused-ignore]

BAD_INPUT = 2
INTERNAL_ERROR = 3
# A batch is run again when its node dies, or its hunt is killed.
RETRIES = 5
# These would make a batch's result depend on more than its seeds, or be left behind on its node.
NOT_FOR_A_BATCH = re.compile(
    r"-j|--(seeds?|time|shard|fail-fast|jobs|out|json|junit|hashes|print)(=|$)"
)


class CutShort(Exception):
    """A hunt ended before it had run all its seeds."""


@dataclass(frozen=True)
class Job:
    program: str
    options: list[str]
    # The scenario's file by its name, unless it is built in or generated.
    files: dict[str, bytes]

    def hunt(self, folder: str, *options: str) -> "subprocess.CompletedProcess[str]":
        for name, content in self.files.items():
            Path(folder, name).write_bytes(content)
        command = [self.program, "hunt", *self.options, *options]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@dataclass(frozen=True)
class Shard:
    result: dict[str, Any]
    repros: dict[str, bytes]


def hunt_batch(job: Job, seeds: range) -> Shard:
    """Runs on a worker, with the one core that Ray has set aside for it."""
    with tempfile.TemporaryDirectory() as folder:
        done = job.hunt(folder, f"--seeds={seeds[0]}..{seeds[-1]}", "--jobs=1", "--json")
        if done.returncode < 0:
            raise CutShort(f"seeds from {seeds[0]}: ended by signal {-done.returncode}")
        if not done.stdout:
            raise RuntimeError(done.stderr)
        result = json.loads(done.stdout)
        if result["interrupted"]:
            raise CutShort(f"seeds from {seeds[0]}: interrupted")
        paths = [failure["repro"] for failure in result["failures"] if failure["repro"]]
        return Shard(result, {path: Path(folder, path).read_bytes() for path in paths})


def hunt_batches(job: Job, seeds: range, size: int) -> Iterator[Shard]:
    task = ray.remote(num_cpus=1, max_retries=RETRIES, retry_exceptions=[CutShort])(hunt_batch)
    pending = [
        task.remote(job, seeds[start : start + size]) for start in range(0, len(seeds), size)
    ]
    total = len(pending)
    while pending:
        [finished], pending = ray.wait(pending)
        yield ray.get(finished)
        if sys.stderr.isatty():
            print(f"{total - len(pending)} of {total} batches", end="\r", file=sys.stderr)


def save(path: Path, content: bytes) -> None:
    """Keeps what was there, as `hunt` does: it may be a repro that someone has edited."""
    if path.exists() and path.read_bytes() != content:
        names = (Path(f"{path}.{number}") for number in itertools.count(1))
        path.rename(next(name for name in names if not name.exists()))
    path.write_bytes(content)


def merge(program: str, shards: list[Shard], out: Path, options: list[str]) -> int:
    """Prints the merged result, and writes the repros that it names to `out`."""
    repros = {}
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "merge"]
        for number, shard in enumerate(shards):
            for failure in shard.result["failures"]:
                if remote := failure["repro"]:
                    failure["repro"] = str(out / Path(remote).name)
                    repros[failure["repro"]] = shard.repros[remote]
            command.append(f"{folder}/{number}.json")
            Path(command[-1]).write_text(json.dumps(shard.result))
        merged = subprocess.run([*command, "--json"], capture_output=True, text=True).stdout
        for failure in json.loads(merged)["failures"] if merged else []:
            if path := failure["repro"]:
                out.mkdir(parents=True, exist_ok=True)
                save(Path(path), repros[path])
        return subprocess.run([*command, *options]).returncode


def seed_range(text: str) -> range:
    ends = re.fullmatch(r"(\d+)\.\.(\d+)", text)
    if not ends or int(ends[1]) > int(ends[2]):
        raise argparse.ArgumentTypeError("expected a range such as 1..100000")
    return range(int(ends[1]), int(ends[2]) + 1)


def parse_arguments(words: list[str]) -> tuple[argparse.Namespace, Job]:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("scenario", nargs="?", help="a file, which is sent along, or a built-in name")
    add("--seeds", type=seed_range, required=True, metavar="A..B")
    add("--batch", type=int, default=1000, metavar="N", help="seeds in one task; by default 1000")
    add("--address", default="auto", help="of the cluster; by default the one that this node is in")
    add("--program", default="faultline", metavar="PATH", help="of faultline, on every node")
    add("--out", type=Path, default=Path("faultline-repros"), metavar="DIR", help="for repros")
    add("--json", action="store_true", help="print one JSON document")
    add("--junit", metavar="FILE", help="write JUnit XML")
    divide = words.index("--") if "--" in words else len(words)
    arguments, options = parser.parse_args(words[:divide]), words[divide + 1 :]
    if arguments.batch < 1:
        parser.error("--batch: expected 1 or more")
    for option in filter(NOT_FOR_A_BATCH.match, options):
        parser.error(f"{option} cannot be given to the batches")

    files = {}
    if arguments.scenario:
        file = Path(arguments.scenario)
        files = {file.name: file.read_bytes()} if file.is_file() else {}
        options.insert(0, f"./{file.name}" if files else arguments.scenario)
    program = arguments.program
    return arguments, Job(
        str(Path(program).absolute()) if "/" in program else program, options, files
    )


def mistake_in(job: Job) -> str:
    """What is wrong with the program, the scenario or the options, if anything is."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            done = job.hunt(folder, "--seed=1", "--print")
        except OSError as error:
            return f"error: --program: {error}\n"
    return done.stderr if done.returncode else ""


def hunt_on_cluster(job: Job, arguments: argparse.Namespace) -> tuple[list[Shard], int]:
    """The batches that came back, however it ended, and the least that the exit status is."""
    shards: list[Shard] = []
    try:
        ray.init(address=arguments.address, logging_level="error", log_to_driver=False)
        for shard in hunt_batches(job, arguments.seeds, arguments.batch):
            shards.append(shard)
    except KeyboardInterrupt:
        for shard in shards:
            shard.result["interrupted"] = True
    except (ConnectionError, ray.exceptions.RayError) as error:
        print(f"error: {error}", file=sys.stderr)
        return shards, INTERNAL_ERROR
    finally:
        ray.shutdown()
    return shards, 0


def main(words: list[str]) -> int:
    arguments, job = parse_arguments(words)
    if mistake := mistake_in(job):
        print(mistake, end="", file=sys.stderr)
        return BAD_INPUT

    # Ray tells of a lost node on stdout, which is for the result alone.
    with contextlib.redirect_stdout(sys.stderr):
        shards, status = hunt_on_cluster(job, arguments)
    if not shards:
        return status
    outputs = ["--json"] * arguments.json + (
        ["--junit", arguments.junit] if arguments.junit else []
    )
    return max(status, merge(job.program, shards, arguments.out, outputs))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
