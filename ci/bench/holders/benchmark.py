#!/usr/bin/env python3
"""Measures what the search for holders costs, for docs/reference/performance.md.

Exits 1 if it adds more than 0.2 s to a case of the suite, or a look takes more than 3 s per GB of
heap. Those targets are for an idle machine; on a busy one, --cpu is steadier.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[3]
sys.path.insert(0, str(ROOT / "ci"))

from bench.speed.runs import VERDICT_STATUSES  # noqa: E402
from suite_table import Case, list_cases  # noqa: E402

MOST_ADDED, MOST_PER_GB = 0.2, 3.0
LOOKS = 2
SKIPPED = 77
HEAPS = [(1000000, "list"), (1024, "scattered"), (64, "list"), (64, "scattered")]


class Skipped(Exception):
    pass


def cpu_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(case: Case, options: list[str], folder: Path, by_cpu: bool) -> float:
    clock = cpu_time if by_cpu else time.monotonic
    start = clock()
    run = subprocess.run(
        [*case.command[:2], *options, *case.command[2:]],
        cwd=folder,
        env={**os.environ, **case.environment},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    if run.returncode == SKIPPED:
        raise Skipped
    if run.returncode not in VERDICT_STATUSES:
        sys.exit(f"{case.name} ended with status {run.returncode}:\n{run.stderr}")
    return clock() - start


def added(case: Case, folder: Path, arguments: argparse.Namespace) -> tuple[float, float]:
    """Seconds without the search, and what it adds: medians over pairs of runs."""
    pairs = [
        (
            seconds(case, ["--no-holders"], folder, arguments.cpu),
            seconds(case, [], folder, arguments.cpu),
        )
        for _ in range(arguments.rounds)
    ]
    return median(off for off, _ in pairs), median(on - off for off, on in pairs)


def without_baseline(case: Case, folder: Path) -> Case:
    """As it is recorded. A comparison would take --no-holders for a change, and run it again."""
    recorded = (folder / "record" / case.name).read_text().splitlines()
    options = []
    for word in recorded:
        options.append(word)
        if word == "--update-baseline":
            options.pop()
        elif options[-2:-1] == ["--baseline"] or options[-2:] == ["--gate", "retained"]:
            del options[-2:]
    program = case.command[case.command.index("--") :]
    return Case(case.name, [*case.command[:2], *options, *program], case.environment)


def measure_suite(arguments: argparse.Namespace) -> list[str]:
    folder, missed = arguments.build / "reproducers", []
    print("| Case | `--no-holders`, s | Added, s |\n|---|--:|--:|")
    for case in list_cases(folder):
        if "--" not in case.command or not re.search(arguments.cases, case.name):
            continue
        try:
            off, more = added(without_baseline(case, folder), folder, arguments)
        except Skipped:
            print(f"| {case.name} | skipped | |", flush=True)
            continue
        print(f"| {case.name} | {off:.2f} | {more:.2f} |", flush=True)
        if more > MOST_ADDED:
            missed.append(f"{case.name} takes {more:.2f} s more")
    return missed


def measure_heaps(arguments: argparse.Namespace, folder: Path) -> list[str]:
    run = [str(arguments.build / "bin/memslope"), "run", "--json", "result.json"]
    run += ["--iterations", "256", "--budget", "1m", "--"]
    program = str(arguments.build / "harness/tests/workloads/held_heap")
    missed = []
    print("\n| Blocks, B | Linked | One look, s per GB |\n|--:|---|--:|")
    for size, order in HEAPS:
        case = Case(order, [*run, program, str(arguments.megabytes), str(size), order], {})
        per_gb = added(case, folder, arguments)[1] / LOOKS / (arguments.megabytes / 1000)
        result = json.loads((folder / "result.json").read_text())
        if not result["sites"] or not result["sites"][0]["lost"]:
            sys.exit(f"no look was made: {result['notes']}")
        print(f"| {size:,} | {order} | {per_gb:.2f} |", flush=True)
        if per_gb > MOST_PER_GB:
            missed.append(f"blocks of {size} B, {order}, take {per_gb:.2f} s per GB")
    return missed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    default = os.environ.get("MEMSLOPE_BUILD_DIR", ROOT / "build")
    parser.add_argument("--build", type=Path, default=default, help="the build folder")
    parser.add_argument("--rounds", type=int, default=5, help="pairs of runs for each figure")
    parser.add_argument("--cases", default="", help="only those that match this expression")
    parser.add_argument("--megabytes", type=int, default=1000, help="of each large heap")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, of all processes")
    arguments = parser.parse_args()
    arguments.build = arguments.build.resolve()
    if min(arguments.rounds, arguments.megabytes) < 1:
        parser.error("--rounds and --megabytes must be at least 1")
    if not (arguments.build / "harness/tests/workloads/held_heap").exists():
        parser.error(f"{arguments.build} has no build with tests; run ci/build first")

    with tempfile.TemporaryDirectory(prefix="memslope-bench.") as folder:
        missed = measure_suite(arguments) + measure_heaps(arguments, Path(folder))
    for miss in missed:
        print(f"missed: {miss}", file=sys.stderr)
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
