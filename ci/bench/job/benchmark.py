#!/usr/bin/env python3
"""Measures the overhead of `memslope job` on LAMMPS, and the error of its forecast.

The figures are for docs/reference/job.md. Run it on an idle machine. Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
CASES = ROOT / "ci/bench/real/cases/jobs"
MOST_OVERHEAD, MOST_ERROR = 0.03, 0.10

# Keeps 200 kB a step, and prints the seconds after which it was resident beyond the limit.
GROWER = """
import os, sys, time
started, steps, limit = map(float, sys.argv[1:])
kept = []
while len(kept) < steps:
    kept.append(b"x" * 200_000)
    time.sleep(0.01)
    with open("/proc/self/statm") as sizes:
        if int(sizes.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") > limit:
            sys.exit(print(time.time() - started))
"""
LIMIT = 400_000_000


def cost(command: list[str], folder: str) -> tuple[float, float]:
    """The seconds of wall time, and of CPU time in all its processes."""
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{' '.join(command)} ended with status {process.returncode}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime


def measure_overhead(memslope: str, folder: str, steps: int, rounds: int) -> bool:
    lammps = ["lmp", "-in", str(CASES / "melt.lmp"), "-var", "liquid", str(CASES / "liquid.lmp")]
    lammps += ["-var", "steps", str(steps)]
    pairs = [
        (cost(lammps, folder), cost([memslope, "job", "--", *lammps], folder))
        for _ in range(rounds)
    ]

    print(f"| LAMMPS, {steps:,} steps | Alone | Under `job` | Overhead |\n|---|--:|--:|--:|")
    overheads = []
    for index, name in enumerate(("Wall time", "CPU time")):
        alone, under = (statistics.median(pair[side][index] for pair in pairs) for side in (0, 1))
        overheads.append(under / alone - 1)
        print(f"| {name} | {alone:.2f} s | {under:.2f} s | {overheads[-1]:+.1%} |")
    return max(overheads) <= MOST_OVERHEAD


def measure_forecast(memslope: str, folder: str) -> bool:
    def grower(steps: float) -> list[str]:
        return [sys.executable, "-c", GROWER, str(time.time()), str(steps), str(LIMIT)]

    truth = float(subprocess.run(grower(1e9), capture_output=True, check=True).stdout)
    print(f"\n| Measured for | Forecast | Error against {truth:.1f} s |\n|--:|--:|--:|")
    errors: list[float] = []
    for steps in (200, 600):
        options = ["--memory-limit", str(LIMIT), "--json", "-"]
        command = [memslope, "job", *options, "--", *grower(steps)]
        result = json.loads(
            subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout
        )
        seconds = result["forecast"]["seconds"] or 0
        errors.append(seconds / truth - 1)
        print(f"| {result['x']['length']:.1f} s | {seconds:.1f} s | {errors[-1]:+.1%} |")
    return max(abs(error) for error in errors) <= MOST_ERROR


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memslope", type=Path, default=ROOT / "build/bin/memslope")
    parser.add_argument("--steps", type=int, default=20_000, help="of LAMMPS (default 20,000)")
    parser.add_argument("--rounds", type=int, default=3, help="the median of these (default 3)")
    options = parser.parse_args()

    memslope = str(options.memslope.resolve())
    with tempfile.TemporaryDirectory(prefix="memslope-job.") as folder:
        is_cheap = measure_overhead(memslope, folder, options.steps, options.rounds)
        is_right = measure_forecast(memslope, folder)
    return 0 if is_cheap and is_right else 1


if __name__ == "__main__":
    sys.exit(main())
