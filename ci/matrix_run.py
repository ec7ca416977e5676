"""Runs each reproducer on each conda-forge release, for ci/matrix."""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matrix_page
from matrix_page import Finding, version_key

# The package whose releases a library of reproducers/Libraries.cmake is tried on.
PACKAGES = {
    "hdf5": "hdf5",
    "parallel_hdf5": "{mpi}",
    "netcdf": "libnetcdf",
    "netcdf_hdf5": "libnetcdf",
    "mpi": "{mpi}",
}
LAUNCH_TIMEOUT = "2min"
STEEPER = 1.25  # what a baseline allows another release

Result = dict[str, Any]


@dataclass
class Case:
    name: str
    package: str
    mpi: str  # empty for a serial case
    options: list[str]  # the source file, then what every run takes
    record: list[str]
    arguments: list[str]

    @property
    def baseline(self) -> Path:
        return Path(self.options[self.options.index("--baseline") + 1])


def read_case(file: Path) -> Case:
    words = file.read_text().splitlines()
    record, end = words.index("--record"), words.index("--")
    mpi = file.name.partition(".")[2]
    package = PACKAGES[file.parent.name].format(mpi=mpi)
    return Case(file.name, package, mpi, words[:record], words[record + 1 : end], words[end + 1 :])


class Matrix:
    def __init__(self, build: Path) -> None:
        self.memslope = str(build / "bin" / "memslope")
        self.catalogue = build / "reproducers" / "catalogue"

    def cases(self) -> list[Case]:
        files = [file for library in PACKAGES for file in (self.catalogue / library).glob("*")]
        return [read_case(file) for file in sorted(files)]

    def releases(self, package: str) -> list[str]:
        command = [self.memslope, "scan", "--conda", package, "--list"]
        return subprocess.check_output(command, text=True).split()

    def environment(self, case: Case, version: str) -> dict[str, str]:
        """Keeps MPI on shared memory and loopback."""
        names = [case.mpi] if case.mpi else []
        if case.mpi == "openmpi":
            names = ["openmpi-4" if version_key(version)[0] < 5 else "openmpi-5"]
        files = [self.catalogue / "environments" / name for name in names]
        lines = [line for file in files for line in file.read_text().splitlines()]
        return {**os.environ, **dict(line.split("=", 1) for line in lines)}

    def run(self, case: Case, version: str, *more: str) -> Result:
        """A case that does not install or compile has no result, so one is made up to say why."""
        with tempfile.TemporaryDirectory() as folder:
            saved = Path(folder, "result.json")
            command = [self.memslope, "run", f"--conda={case.package}={version}", *case.options]
            command += ["--timeout", LAUNCH_TIMEOUT, "--json", str(saved), *more]
            done = subprocess.run(
                [*command, "--", *case.arguments],
                cwd=folder,
                env=self.environment(case, version),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                check=False,
            )
            if saved.exists():
                result: Result = json.loads(saved.read_bytes())
                return result
        last_line = done.stderr.strip().rpartition("\n")[2]
        return {"verdict": "skipped", "reason": last_line.removeprefix("memslope: ")}


def has_entry_for(case: Case, result: Result) -> bool:
    libraries = {library["name"]: library["version"] for library in result["libraries"]}
    entries = json.loads(case.baseline.read_bytes())["entries"]
    platforms = [platform for entry in entries for platform in (entry, *entry.get("also", []))]
    return any(platform.get("libraries", {}) == libraries for platform in platforms)


def measure(matrix: Matrix, case: Case, version: str, known: dict[str, Finding]) -> Finding:
    """An entry stands for the releases after it, so only the first and each change get one."""
    record = ("--update-baseline", *case.record)
    if not case.baseline.exists():  # the case is skipped on the distribution's release
        finding = matrix_page.finding_of(matrix.run(case, version, *record))
        return {**finding, "recorded": True} if case.baseline.exists() else finding

    result = matrix.run(case, version)
    if result["verdict"] in ("failed", "skipped"):
        return matrix_page.finding_of(result)

    was_recorded = known.get(version, {}).get("recorded", False)
    is_first = not any(
        finding.get("recorded") and version_key(other) < version_key(version)
        for other, finding in known.items()
    )
    differs = result["baseline"]["outcome"] != "same"
    # An entry for these versions that was not made here is a distribution's, which the tests need.
    if was_recorded or ((is_first or differs) and not has_entry_for(case, result)):
        again = matrix.run(case, version, *record)
        if again.get("baseline", {}).get("outcome") == "recorded":
            return {**matrix_page.finding_of(again), "recorded": True}
    return {**matrix_page.finding_of(result), **({"recorded": True} if was_recorded else {})}


def differ(one: Finding, other: Finding) -> bool:
    """Enough that one's entry in a baseline would not do for the other."""
    if matrix_page.kind_of(one) != matrix_page.kind_of(other):
        return True
    slopes = [(pair[0], other["slopes"][name][0]) for name, pair in one.get("slopes", {}).items()]
    return any(max(both) > STEEPER * min(both) for both in slopes)


def bisected(versions: list[str], finding: Callable[[str], Finding]) -> Iterator[str]:
    """Both ends, then enough between to find each change. A finding is read after its turn."""
    yield from dict.fromkeys((versions[0], versions[-1]))
    spans = [(0, len(versions) - 1)]
    while spans:
        low, high = spans.pop()
        if high - low > 1 and differ(finding(versions[low]), finding(versions[high])):
            middle = (low + high) // 2
            yield versions[middle]
            spans += [(middle, high), (low, middle)]


def findings_of(case: Case) -> dict[str, Finding]:
    findings: dict[str, Finding] = matrix_page.load().get(case.name, {}).get("releases", {})
    return findings


def versions_for(matrix: Matrix, case: Case, arguments: argparse.Namespace) -> Iterator[str]:
    releases = matrix.releases(case.package)
    versions = [version for version in releases if version in (arguments.versions or releases)]
    if arguments.bisect and versions:
        return bisected(versions, lambda version: findings_of(case)[version])
    return iter(versions)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="ci/matrix", usage="%(prog)s [--versions A,B,C] [--bisect] [--resume] [PATTERN]"
    )
    parser.add_argument("build", type=Path)
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--versions", type=lambda text: text.split(","))
    parser.add_argument("--bisect", action="store_true")
    parser.add_argument("--resume", action="store_true")
    return parser.parse_intermixed_args()


def main() -> int:
    arguments = parse_arguments()
    matrix = Matrix(arguments.build)
    cases = [case for case in matrix.cases() if re.search(arguments.pattern, case.name)]
    if not cases:
        sys.exit(f"ci/matrix: no case matches '{arguments.pattern}'")

    grown_controls = []
    for case in cases:
        for version in versions_for(matrix, case, arguments):
            known = findings_of(case)
            if arguments.resume and known.get(version, {}).get("verdict") in matrix_page.DECIDED:
                continue
            finding = measure(matrix, case, version, known)
            matrix_page.store(case.name, case.package, version, finding)
            recorded = " (recorded)" if finding.get("recorded") else ""
            print(f"{case.name} {version}: {matrix_page.describe([finding])}{recorded}", flush=True)
            if "control" in case.name and finding["verdict"] == "growing":
                grown_controls.append(f"{case.name} on {case.package} {version}")
    if grown_controls:
        print("These controls grow:", ", ".join(grown_controls))
    return 1 if grown_controls else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
    except re.error as error:
        sys.exit(f"ci/matrix: the pattern is no regular expression: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
