#!/usr/bin/env python3
"""Measures what memslope and other tools cost, for docs/reference/performance.md.

Run it on an idle machine. Exits 1 if memslope misses one of its targets.
"""

from __future__ import annotations

import argparse
import os
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from runs import (
    COUNT_ONLY,
    HEAPTRACK,
    LEAK_SANITIZER,
    NATIVE,
    STACKS,
    VALGRIND,
    Cost,
    RunFailed,
    Runner,
)

ROOT = Path(__file__).resolve().parents[3]
LIVE_BLOCKS = 5_000_000
SLOW_TOOLS = (LEAK_SANITIZER, VALGRIND)


@dataclass(frozen=True)
class Workload:
    title: str
    program: str
    iterations: int
    targets: dict[str, float]


WORKLOADS = (
    Workload("h5_loop", "h5_loop", 4000, {COUNT_ONLY: 1.05, STACKS: 1.10}),
    Workload("storm", "storm", 600_000, {COUNT_ONLY: 1.3, STACKS: 2.6}),
    Workload("storm, 2 threads", "storm_threads", 600_000, {COUNT_ONLY: 1.35, STACKS: 2.7}),
    Workload("xml_loop", "xml_loop", 1000, {COUNT_ONLY: 1.10, STACKS: 1.25}),
    Workload("live_blocks", "live_blocks", LIVE_BLOCKS, {COUNT_ONLY: 1.25, STACKS: 1.4}),
)
BYTES_PER_BLOCK_TARGETS = {COUNT_ONLY: 6.0, STACKS: 12.0}

Pairs = list[tuple[Cost, Cost]]  # a tool's run, and the native one beside it


class Benchmark:
    def __init__(self, runner: Runner, rounds: int) -> None:
        self.runner = runner
        self.rounds = rounds
        self.missed: list[str] = []

    def figure(self, what: str, value: float, target: float | None, digits: int) -> str:
        text = f"{value:.{digits}f}"
        if target is not None and float(text) > target:
            self.missed.append(f"{what}: {text}, and the target is {target:g}")
        return text

    def pairs(self, tool: str, program: str, iterations: int) -> Pairs:
        """The two runs of a pair take turns at going first."""
        rounds = (
            1 if tool in SLOW_TOOLS else min(3, self.rounds) if tool == HEAPTRACK else self.rounds
        )
        pairs = []
        for index in range(rounds):
            order = (tool, NATIVE) if index % 2 else (NATIVE, tool)
            costs = {each: self.runner.run(each, program, iterations) for each in order}
            pairs.append((costs[tool], costs[NATIVE]))
        return pairs

    def ratio_row(self, tool: str, workloads: Sequence[Workload]) -> list[str]:
        row, per_block = [tool], ""
        for workload in workloads:
            pairs = self.pairs(tool, workload.program, workload.iterations)
            ratio = median(run.cpu / native.cpu for run, native in pairs)
            target = workload.targets.get(tool)
            digits = 2 if target else 1 if ratio < 10 else 0
            row.append(self.figure(f"{workload.title}, {tool}", ratio, target, digits))
            if workload.program == "live_blocks":
                extra = median(run.peak_bytes - native.peak_bytes for run, native in pairs)
                target = BYTES_PER_BLOCK_TARGETS.get(tool)
                per_block = self.figure(f"bytes per block, {tool}", extra / LIVE_BLOCKS, target, 1)
        return [*row, per_block]

    def print_ratios(self, tools: Sequence[str], workloads: Sequence[Workload]) -> None:
        titles = [workload.title for workload in workloads]
        print_header(["× native, whole command", *titles, "bytes per live block"])
        for tool in tools:
            print_row(self.ratio_row(tool, workloads))
            if tool in BYTES_PER_BLOCK_TARGETS:
                targets = [f"{workload.targets[tool]:.2f}" for workload in workloads]
                print_row(["… its target", *targets, f"{BYTES_PER_BLOCK_TARGETS[tool]:g}"])

    def typical(
        self, program: str, iterations: int | None, value: Callable[[Cost], float]
    ) -> float:
        return median(
            value(self.runner.run(STACKS, program, iterations)) for _ in range(self.rounds)
        )

    def tick_nanoseconds(self) -> float:
        ticks = 10_000_000
        pairs = self.pairs(STACKS, "ticks", ticks)
        return median(run.cpu - native.cpu for run, native in pairs) / ticks * 1e9

    def tenfold(self, program: str, iterations: int) -> float:
        large = self.typical(program, 10 * iterations, lambda cost: cost.cpu)
        return large / self.typical(program, iterations, lambda cost: cost.cpu)

    def peak_kilobytes(self, ticks: int) -> int:
        found = re.search(r"VmHWM:\s*(\d+) kB", self.runner.run(STACKS, "ticks", ticks).output)
        if not found:
            raise RunFailed("the ticks workload did not print its peak size")
        return int(found[1])

    def print_others(self) -> None:
        print_header(["With full stacks", "Measured", "Target"])

        def row(what: str, value: float, target: float, digits: int) -> None:
            print_row([what, self.figure(what, value, target, digits), f"{target:g}"])

        row("a tick, ns", self.tick_nanoseconds(), 30, 0)
        trivial = self.typical("ticks", None, lambda cost: cost.wall)
        row("a whole run of an empty loop, ms of wall clock", trivial * 1e3, 2000, 0)
        row("5,000,000 live blocks, × 500,000", self.tenfold("live_blocks", 500_000), 11, 1)
        row("100,000 growing stacks, × 10,000", self.tenfold("many_stacks", 10_000), 11, 1)
        growth = self.peak_kilobytes(10**8) / self.peak_kilobytes(10**6)
        row("peak memory at 10⁸ ticks, × 10⁶", growth, 1.1, 2)


def print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(titles: Sequence[str]) -> None:
    print_row(titles)
    print("|---" + "|--:" * (len(titles) - 1) + "|")


def present(names: Sequence[str], is_there: Callable[[str], bool], why_not: str) -> list[str]:
    for name in names:
        if not is_there(name):
            print(f"left out: {name}, {why_not}", file=sys.stderr)
    return [name for name in names if is_there(name)]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    build = os.environ.get("MEMSLOPE_BUILD_DIR", ROOT / "build")
    programs = [workload.program for workload in WORKLOADS]
    parser.add_argument("--build", type=Path, default=build, help="the build folder")
    parser.add_argument("--rounds", type=int, default=9, help="pairs of runs for each figure")
    parser.add_argument(
        "--compare",
        choices=("all", "heaptrack", "none"),
        default="all",
        help="which other tools to run; LeakSanitizer and valgrind take several minutes",
    )
    parser.add_argument("--only", nargs="+", choices=programs, help="these workloads' ratios alone")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    arguments.programs = arguments.only or programs
    return arguments


def main() -> int:
    arguments = parse_arguments()
    runner = Runner(arguments.build.resolve())
    if not runner.memslope.exists() or not runner.has_workload("ticks"):
        print(f"{arguments.build} has no build with tests; run ci/build first", file=sys.stderr)
        return 2

    others: dict[str, list[str]] = {
        "all": [HEAPTRACK, *SLOW_TOOLS],
        "heaptrack": [HEAPTRACK],
        "none": [],
    }
    tools = present(others[arguments.compare], runner.has_tool, "which is not installed")
    programs = present(arguments.programs, runner.has_workload, "whose library is not installed")
    benchmark = Benchmark(runner, arguments.rounds)
    try:
        workloads = [workload for workload in WORKLOADS if workload.program in programs]
        benchmark.print_ratios([COUNT_ONLY, STACKS, *tools], workloads)
        if not arguments.only:
            print()
            benchmark.print_others()
    except RunFailed as failure:
        print(failure, file=sys.stderr)
        return 2
    for miss in benchmark.missed:
        print(f"missed: {miss}", file=sys.stderr)
    return 1 if benchmark.missed else 0


if __name__ == "__main__":
    sys.exit(main())
