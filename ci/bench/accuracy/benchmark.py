#!/usr/bin/env python3
"""Judges seeded series whose truth is known, and prints how often each rule is wrong.

Exits 1 if memslope misses one of its targets at a fixed length.
"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import shapes
from rules import Answer, Memslope, least_squares, theil_sen

ITERATIONS = 16384
FIRST_LAUNCH = 16
FIRST_REPORTED_SEED = 10001  # the rule was tuned on lower ones
RULES = ("memslope", "sparse", "search", "least-squares", "theil-sen")
ROOT = Path(__file__).resolve().parents[3]


@dataclass(frozen=True)
class Trial:
    shape: str
    true_slope: float | None
    answer: Answer

    @property
    def passed(self) -> bool:
        return self.answer.verdict in ("flat", "bounded")

    @property
    def grew(self) -> bool:
        return self.answer.verdict == "growing"

    @property
    def unsure(self) -> bool:
        return self.answer.verdict == "inconclusive"

    @property
    def covered(self) -> bool:
        return self.answer.low <= (self.true_slope or 0) <= self.answer.high

    @property
    def slope_error(self) -> float:
        return abs(self.answer.slope / self.true_slope - 1) if self.true_slope else 0


def judge_series(
    memslope: Memslope, shape: str, seed: int, options: argparse.Namespace
) -> dict[str, Trial]:
    process = shapes.start(shape, seed, ITERATIONS)
    values: list[int] = []

    def at_every_tick(iterations: int, spent: int = 0) -> Answer:
        values.extend(map(int, islice(process.values, max(0, iterations + 1 - len(values)))))
        return memslope.judge(values, range(1, iterations + 1), process.quantum, spent)

    def search() -> Answer:
        spent = FIRST_LAUNCH
        answer = at_every_tick(FIRST_LAUNCH, spent)
        while answer.next_count:
            spent += answer.next_count
            answer = at_every_tick(answer.next_count, spent)
        return answer

    fixed = at_every_tick(ITERATIONS)
    run, surveys = values.copy(), shapes.survey_ticks(seed, ITERATIONS)
    rules: dict[str, Callable[[], Answer]] = {
        "memslope": lambda: fixed,
        "sparse": lambda: memslope.judge(run, surveys, process.quantum),
        "search": search,
        "least-squares": lambda: least_squares(run),
        "theil-sen": lambda: theil_sen(run),
    }
    return {rule: Trial(shape, process.slope, rules[rule]()) for rule in options.only}


def judge_shape(options: argparse.Namespace, shape: str) -> list[dict[str, Trial]]:
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    with closing(Memslope(options.judge, options.search_limit)) as memslope:
        return [judge_series(memslope, shape, seed, options) for seed in seeds]


@dataclass(frozen=True)
class Figure:
    name: str
    share: float
    text: str
    limit: float


def rate(name: str, flags: Iterable[bool], limit: float) -> Figure:
    outcomes = list(flags)
    share = sum(outcomes) / max(1, len(outcomes))
    return Figure(name, share, f"{sum(outcomes):,} ({share:.2%})", limit)


def summarise(trials: Sequence[Trial]) -> list[Figure]:
    clean = [t for t in trials if t.shape in shapes.CLEAN]
    leaks = [t for t in trials if t.shape in shapes.GROWING]
    known = [t for t in leaks if t.true_slope]
    worst = max(t.slope_error for t in leaks if t.shape in shapes.EXACT)
    return [
        rate(f"false alarms in {len(clean):,}", (t.grew for t in clean), 0.0025),
        rate(f"misses in {len(leaks):,}", (t.passed for t in leaks), 0.001),
        rate("inconclusive, clean", (t.unsure for t in clean), 0.12),
        rate("inconclusive, growing", (t.unsure for t in leaks), 0.01),
        rate("passed above its floor", (t.passed and not t.covered for t in known), 0),
        rate("slope outside interval", (not t.covered for t in known if t.grew), 0.05),
        Figure("worst slope, exact leaks", worst, f"{worst:.3%}", 0.001),
    ]


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")
    print()


def tally(trials: Iterable[Trial], shape: str) -> str:
    own = [t for t in trials if t.shape == shape]
    counts = sum(t.passed for t in own), sum(t.unsure for t in own), sum(t.grew for t in own)
    return "{:3} {:3} {:3}".format(*counts)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200, help="per shape (default: %(default)s)")
    parser.add_argument("--first-seed", type=int, default=FIRST_REPORTED_SEED)
    parser.add_argument("--only", nargs="+", choices=RULES, default=RULES, help="these columns")
    parser.add_argument(
        "--search-limit",
        type=int,
        default=8 * ITERATIONS,
        help="the most iterations that the search's budget pays for (default: %(default)s)",
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    build = Path(os.environ.get("MEMSLOPE_BUILD_DIR", ROOT / "build"))
    parser.add_argument("--judge", default=build / "harness/tests/accuracy/accuracy_judge")
    options = parser.parse_args()
    if options.seeds < 1:
        parser.error("--seeds must be at least 1")
    if not os.access(options.judge, os.X_OK):
        parser.error(f"{options.judge} is not built; run ci/build")
    return options


def main() -> int:
    options = parse_options()
    with ProcessPoolExecutor(options.jobs) as pool:
        by_shape = pool.map(partial(judge_shape, options), shapes.SHAPES)
        results = [result for shape in by_shape for result in shape]
    trials = {rule: [result[rule] for result in results] for rule in options.only}
    figures = {rule: summarise(trials[rule]) for rule in trials}

    print_table(
        [["pass, inconclusive, growing", *trials]]
        + [[shape, *(tally(own, shape) for own in trials.values())] for shape in shapes.SHAPES]
    )
    print_table(
        [["", "target", *figures]]
        + [
            [row[0].name, f"{row[0].limit:.2%}", *(figure.text for figure in row)]
            for row in zip(*figures.values(), strict=True)
        ]
    )
    missed = [figure.name for figure in figures.get("memslope", []) if figure.share > figure.limit]
    for name in missed:
        print(f"target missed: {name}", file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
