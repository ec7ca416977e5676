#!/usr/bin/env python3
"""Measures what ten times the input costs, for docs/reference/performance.md.

The cost is the CPU time of the whole command, the least of several runs, less that of the same
command on the smallest input. Exits 1 if ten times the input costs over twenty times as much.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from inputs import CASES, Case, Writer

ROOT = Path(__file__).resolve().parents[3]
FACTOR, TARGET = 10, 20  # a quadratic cost would give 100
SMALLEST = 20  # enough rows for a verdict


def cpu_seconds(command: list[str], folder: Path, status: int) -> float:
    with tempfile.TemporaryFile("w+") as errors:
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors) as run:
            _, ending, usage = os.wait4(run.pid, 0)
            run.returncode = os.waitstatus_to_exitcode(ending)
        if run.returncode != status:
            errors.seek(0)
            sys.exit(f"memslope {command[1]} ended with status {run.returncode}:\n{errors.read()}")
    return float(usage.ru_utime + usage.ru_stime)


def cost(build: Path, case: Case, count: int, rounds: int) -> float:
    with tempfile.TemporaryDirectory() as name:
        writer = Writer(build, Path(name))
        command = [str(writer.memslope), *case.write(writer, count)]
        return min(cpu_seconds(command, writer.folder, case.status) for _ in range(rounds))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    default = os.environ.get("MEMSLOPE_BUILD_DIR", ROOT / "build")
    parser.add_argument("--build", type=Path, default=default, help="the build folder")
    parser.add_argument("--rounds", type=int, default=5, help="runs for each figure")
    parser.add_argument("--only", default="", help="only the cases whose titles have this text")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    cases = [case for case in CASES if arguments.only in case.title]
    if arguments.rounds < 1 or not cases:
        parser.error("--rounds must be at least 1, and --only part of a title")
    if not (build / "harness/tests/programs/planted").exists():
        parser.error(f"{build} has no build with tests; run ci/build first")

    missed = []
    print("| Input | Count | CPU, ms | Ten times the count, ms | Ratio |\n|---|--:|--:|--:|--:|")
    for case in cases:
        counts = (min(SMALLEST, case.count // 50), case.count, case.count * FACTOR)
        least, small, large = (cost(build, case, count, arguments.rounds) for count in counts)
        if small <= least:
            sys.exit(f"{case.title}: the input's cost is lost in the noise; try more --rounds")
        ratio = (large - least) / (small - least)
        print(
            f"| {case.title} | {case.count:,} | {(small - least) * 1e3:,.0f} "
            f"| {(large - least) * 1e3:,.0f} | {ratio:.1f} |",
            flush=True,
        )
        if ratio > TARGET:
            missed.append(case.title)
    if missed:
        print(f"missed the target of {TARGET}: {'; '.join(missed)}", file=sys.stderr)
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
