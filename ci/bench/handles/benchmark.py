#!/usr/bin/env python3
"""Measures what the MPI handle counters add to a ping-pong, for docs/reference/performance.md.

Run it on an idle machine with two cores or more. Exits 1 if they add more than 5%.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[3]
TARGET = 1.05
ROUND_TRIPS = 50_000
STYLES: dict[str, list[str]] = {
    "`MPI_Send`, `MPI_Recv`": [],
    "`MPI_Isend`, `MPI_Irecv`, `MPI_Wait`": ["requests"],
}


def round_trip(command: list[str], environment: dict[str, str]) -> float:
    run = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    found = re.search(r"round trip: ([\d.]+) ns", run.stdout)
    if not found:
        sys.exit(f"{' '.join(command)} printed no time:\n{run.stdout}{run.stderr}")
    return float(found[1])


def compare(
    memslope: Path, program: list[str], environment: dict[str, str], rounds: int
) -> tuple[float, float, float]:
    """Nanoseconds without the counters and with them, and the ratio: medians over pairs of runs."""
    start = [str(memslope), "run", "-n", "2", "--iterations", str(ROUND_TRIPS), "--launches", "1"]
    commands = [[*start, "--no-handles", "--", *program], [*start, "--", *program]]
    times: tuple[list[float], list[float]] = ([], [])
    for index in range(rounds):
        for which in (index % 2, 1 - index % 2):
            times[which].append(round_trip(commands[which], environment))
    ratios = [times[1][index] / times[0][index] for index in range(rounds)]
    return median(times[0]), median(times[1]), median(ratios)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    default = os.environ.get("MEMSLOPE_BUILD_DIR", ROOT / "build")
    parser.add_argument("--build", type=Path, default=default, help="the build folder")
    parser.add_argument("--rounds", type=int, default=15, help="pairs of runs for each figure")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    build = arguments.build.resolve()
    settings = build / "harness/tests/command/mpis.json"
    if not settings.exists():
        parser.error(f"{build} has no build with tests; run ci/build first")

    ratios = []
    print("| MPI | Calls | `--no-handles`, ns | Default, ns | Ratio |\n|---|---|--:|--:|--:|")
    for name, mpi in json.loads(settings.read_text()).items():
        if mpi["missing"]:
            print(f"left out: {mpi['missing']}", file=sys.stderr)
            continue
        environment = {**os.environ, **dict(each.split("=", 1) for each in mpi["environment"])}
        for calls, words in STYLES.items():
            program = [str(build / f"harness/tests/workloads/ping_pong_{name}"), *words]
            off, on, ratio = compare(build / "bin/memslope", program, environment, arguments.rounds)
            print(f"| {name} | {calls} | {off:.0f} | {on:.0f} | {ratio:.2f} |", flush=True)
            ratios.append(round(ratio, 2))
    if not ratios:
        return 77
    if max(ratios) > TARGET:
        print(f"missed: {max(ratios):.2f}, and the target is {TARGET}", file=sys.stderr)
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
