#!/usr/bin/env python3
"""Measures the slowdown of object-heavy Python, for docs/reference/performance.md.

Exits 1 if memslope takes more than 2.5 times the native CPU time, or more than a quarter of
memray's. That is compared only if the interpreter has memray.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
sys.path.insert(0, str(ROOT / "ci"))

from bench.speed.runs import VERDICT_STATUSES, measure  # noqa: E402

WORKLOADS = ("records", "text", "trees")
MOST_SLOWDOWN, MOST_OF_MEMRAY = 2.5, 0.25
MEMRAY = ["-m", "memray", "run", "--quiet", "--native", "--trace-python-allocators"]


def slowdown(tool: list[str], native: list[str], rounds: int) -> float:
    return median(
        measure(tool, VERDICT_STATUSES).cpu / measure(native, (0,)).cpu for _ in range(rounds)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memslope", type=Path, default=ROOT / "build/bin/memslope")
    parser.add_argument("--python", default=sys.executable, help="the interpreter to measure")
    parser.add_argument("--steps", default="1000")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    python, steps = arguments.python, arguments.steps
    os.environ["PYTHONPATH"] = str(ROOT / "harness/bindings")
    has_memray = subprocess.call([python, "-c", "import memray"], stderr=subprocess.DEVNULL) == 0
    run = [str(arguments.memslope.resolve()), "run", "--iterations", steps, "--launches", "1", "--"]
    missed = False

    print("| Workload | memslope | memray |\n|---|--:|--:|")
    for workload in WORKLOADS:
        script = [str(HERE / "objects.py"), workload, steps]
        native = [python, *script]
        own = slowdown([*run, *native], native, arguments.rounds)
        with tempfile.TemporaryDirectory(prefix="memslope-bench.") as folder:
            memray = [python, *MEMRAY, "--output", f"{folder}/capture", *script]
            other = slowdown(memray, native, 1) if has_memray else None
        print(f"| {workload} | {own:.2f} | {f'{other:.1f}' if other else 'not installed'} |")
        missed |= own > MOST_SLOWDOWN or (other is not None and own > MOST_OF_MEMRAY * other)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
