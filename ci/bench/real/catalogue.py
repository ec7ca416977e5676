"""The cases in cases/GROUP/cases.ini, whose keys docs/internals/real-programs.md explains."""

from __future__ import annotations

import configparser
import shlex
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
TRUTHS = ("healthy", "growing", "broken")


@dataclass(frozen=True)
class Case:
    group: str
    name: str

    # How to run it.
    run: str = ""
    flags: str = ""
    conda: str = ""
    before: str = ""
    environment: str = ""
    launcher: str = ""
    ticks: str = "marks"
    baseline: str = ""
    length: str = ""

    # What is so, and how --truth sees it.
    truth: str = ""
    metric: str = "heap"
    slope: str = ""
    lengths: str = ""
    sampled: str = ""

    # What a right answer has besides the verdict.
    sites: str = ""
    lines: str = ""
    library: str = ""
    party: str = ""
    holder: str = ""
    rss_cause: str = ""
    stage: str = ""
    peak: str = ""
    says: str = ""
    iterations: str = ""

    def __str__(self) -> str:
        return f"{self.group}/{self.name}"

    @property
    def folder(self) -> Path:
        return HERE / "cases" / self.group

    @property
    def two_lengths(self) -> tuple[int, int]:
        short, long = map(int, self.lengths.split())
        return short, long

    @property
    def scored_length(self) -> int:
        return int(self.length or self.two_lengths[1])

    def find_line(self, text: str) -> str:
        """FILE:LINE of the one line with this text, in the files that the case names."""
        names = {Path(word).name for word in shlex.split(f"{self.run} {self.before}")}
        found = [
            f"{file.name}:{number}"
            for file in self.folder.iterdir()
            if file.name in names
            for number, line in enumerate(file.read_text().splitlines(), 1)
            if text in line
        ]
        if len(found) != 1:
            raise ValueError(f"{self}: {len(found)} lines have the text '{text}', and one must")
        return found[0]


def make_case(group: str, name: str, keys: dict[str, str]) -> Case:
    unknown = set(keys) - {field.name for field in fields(Case)[2:]}
    if unknown:
        raise ValueError(f"{group}/{name}: unknown key: {', '.join(sorted(unknown))}")

    case = Case(group, name, **keys)
    if not case.run or case.truth not in TRUTHS:
        raise ValueError(f"{case}: it needs 'run', and a 'truth' out of {', '.join(TRUTHS)}")
    if [word.isdigit() for word in case.lengths.split()] != [True] * 2:
        raise ValueError(f"{case}: 'lengths' must be two whole numbers")
    for text in case.lines.splitlines():
        case.find_line(text)
    return case


def read_cases() -> list[Case]:
    cases = []
    for file in sorted(HERE.glob("cases/*/cases.ini")):
        parser = configparser.ConfigParser(interpolation=None)
        parser.read(file)
        for name in parser.sections():
            cases.append(make_case(file.parent.name, name, dict(parser[name])))
    return cases


def choose_cases(patterns: list[str]) -> list[Case]:
    """Those whose group, name or GROUP/NAME matches a pattern; all, if there is no pattern."""

    def matches(case: Case, pattern: str) -> bool:
        return any(fnmatchcase(name, pattern) for name in (case.group, case.name, str(case)))

    cases = read_cases()
    for pattern in patterns:
        if not any(matches(case, pattern) for case in cases):
            raise ValueError(f"no case or group is named '{pattern}'; --list shows them")
    return [case for case in cases if any(matches(case, each) for each in patterns or ["*"])]
