#!/usr/bin/env python3
"""Scores memslope's answers on real programs, for docs/reference/verdict.md.

Run it on an idle machine. Exits 1 unless every case that could run is right, or with --truth,
confirmed. docs/internals/real-programs.md has the method, and how to add a case.
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from catalogue import ROOT, Case, choose_cases
from prepare import Unavailable, Workplace, install, python_marks_of
from score import OUTCOMES, RIGHT, Memslope, score
from truth import CONFIRMED, CONTRADICTED, build_witness, confirm, confirm_broken

SKIPPED = "skipped"


@dataclass(frozen=True)
class Row:
    case: Case
    outcome: str
    detail: str
    seconds: float


class Benchmark:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.folder, self.keep = folder, bool(options.keep)
        self.python_marks = python_marks_of(options.memslope)
        self.memslope = None if options.truth else Memslope(options.memslope)
        self.witness = folder / "witness.so"
        if options.truth:
            build_witness(self.witness)

    def measure(self, case: Case, folder: Path) -> tuple[str, str]:
        def place(length: int) -> Workplace:
            return Workplace(case, folder / str(length), self.python_marks, length)

        if self.memslope:
            return score(self.memslope, place(case.scored_length))
        if case.truth == "broken":
            return confirm_broken(place(case.scored_length), self.witness)
        short, long = case.two_lengths
        return confirm(place(short), place(long), self.witness)

    def row(self, case: Case) -> Row:
        folder = Path(tempfile.mkdtemp(prefix=f"{case.group}.{case.name}.", dir=self.folder))
        start = time.monotonic()
        try:
            outcome, detail = self.measure(case, folder)
        except Unavailable as reason:
            outcome, detail = SKIPPED, str(reason)
        if not self.keep:
            shutil.rmtree(folder)
        return Row(case, outcome, detail, time.monotonic() - start)

    def rows(self, cases: list[Case], jobs: int) -> Iterator[Row]:
        """Cases with several ranks come last and one at a time, since ranks spin as they wait."""
        with ThreadPoolExecutor(jobs) as pool:
            yield from pool.map(self.row, [case for case in cases if not case.launcher])
        yield from map(self.row, [case for case in cases if case.launcher])


def print_row(*cells: object) -> None:
    print("|", " | ".join(str(cell).replace("|", "\\|") for cell in cells), "|", flush=True)


def print_totals(rows: list[Row], outcomes: tuple[str, ...]) -> None:
    parts = {
        f"`{group}`": [row for row in rows if row.case.group == group]
        for group in sorted({row.case.group for row in rows})
    }
    for truth in ("healthy", "growing"):
        parts[f"All {truth}"] = [row for row in rows if row.case.truth == truth]
    parts["All"] = rows

    print_row("Group", "Runs", *(outcome.capitalize() for outcome in outcomes))
    print("|---|" + "--:|" * (1 + len(outcomes)))
    for name, part in parts.items():
        counts = Counter(row.outcome for row in part)
        print_row(name, len(part), *(counts[outcome] for outcome in outcomes))


def positive(text: str) -> int:
    if not text.isdigit() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)


def parse_options() -> tuple[argparse.Namespace, list[Case]]:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a group or a case; * and ? are wildcards")
    add("--memslope", type=Path, default=ROOT / "build/bin/memslope", metavar="PATH")
    add("--truth", action="store_true", help="measure the truths again, without memslope")
    add("--repeat", type=positive, default=1, metavar="K", help="run each case K times")
    add("-j", "--jobs", type=positive, default=2, metavar="N", help="cases at a time (default 2)")
    add("--keep", type=Path, metavar="DIR", help="leave each case's result and output there")
    add("--list", action="store_true", help="print the cases, and stop")
    options = parser.parse_args()

    options.memslope = options.memslope.resolve()
    if not (options.truth or options.list or options.memslope.is_file()):
        parser.error(f"there is no {options.memslope}; ci/build makes it")
    try:
        return options, choose_cases(options.names)
    except ValueError as error:
        parser.error(str(error))


def main() -> int:
    options, cases = parse_options()
    if options.list:
        for case in cases:
            print(f"{case!s:40} {case.truth:8} {case.run}")
        return 0

    install(cases)
    rows, start = [], time.monotonic()
    with tempfile.TemporaryDirectory(prefix="memslope-real.") as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        print("| Case | Truth | Outcome | Seconds | Detail |\n|---|---|---|--:|---|")
        repeated = [case for case in cases for _ in range(options.repeat)]
        for row in Benchmark(options, folder).rows(repeated, options.jobs):
            print_row(row.case, row.case.truth, row.outcome, f"{row.seconds:.1f}", row.detail)
            rows.append(row)

    print()
    print_totals(rows, (*((CONFIRMED, CONTRADICTED) if options.truth else OUTCOMES), SKIPPED))
    print(f"\n{time.monotonic() - start:.0f} s, {options.jobs} at a time")
    measured = {row.outcome for row in rows} - {SKIPPED}
    return 0 if measured in ({RIGHT}, {CONFIRMED}) else 1


if __name__ == "__main__":
    sys.exit(main())
