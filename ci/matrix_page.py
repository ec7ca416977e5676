"""Keeps what ci/matrix measured in docs/reference/catalogue.json, and writes catalogue.md."""

from __future__ import annotations

import fcntl
import itertools
import json
import re
from pathlib import Path
from typing import Any

from suite_table import amount

DOCS = Path(__file__).resolve().parents[1] / "docs" / "reference"
DATA, PAGE = DOCS / "catalogue.json", DOCS / "catalogue.md"
DECIDED = ("flat", "bounded", "growing")
TITLES = {"hdf5": "HDF5", "libnetcdf": "netCDF", "mpich": "MPICH", "openmpi": "Open MPI"}

INTRODUCTION = """\
# Catalogue

Which release of which library grows on what. `ci/matrix` writes this page from its measurements,
which are kept in [catalogue.json](catalogue.json); do not edit either.

The releases are conda-forge's x86-64 builds. A range covers the releases measured within it, which
are listed under each heading. Each case runs with the iteration count and options of its baseline.
Slopes are per iteration, on the worst rank. "No growth" is `flat` or `bounded` at that count.
[Reproducers](reproducers.md) describes the loops, and [Library versions](versions.md) the method.
"""

Finding = dict[str, Any]


def version_key(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def finding_of(result: dict[str, Any]) -> Finding:
    finding: Finding = {"verdict": result["verdict"]}
    if result["verdict"] in ("failed", "skipped"):
        # Paths are this machine's, and say nothing to a reader.
        return {**finding, "reason": re.sub(r"(?<![\w.])/\S*/", "", result["reason"])}
    finding["iterations"] = result["iterations"]
    slopes = {
        name: [float(f"{metric['slope']:.4g}"), metric["unit"]]
        for name, metric in result["metrics"].items()
        if metric["gated"] and metric["verdict"] == "growing"
    }
    if slopes:
        finding["slopes"] = slopes
    if 0 < result["launches"]["growing"] < result["launches"]["total"]:
        finding["some_launches"] = True
    return finding


def describe_slope(findings: list[Finding], name: str) -> str:
    values = [finding["slopes"][name][0] for finding in findings]
    unit = findings[0]["slopes"][name][1]
    low, high = amount(min(values), unit), amount(max(values), unit)
    return f"{name} {low}" if low == high else f"{name} {low} to {high}"


def describe(findings: list[Finding]) -> str:
    """They are all of one kind."""
    first = findings[0]
    if first["verdict"] == "growing":
        slopes = ", ".join(describe_slope(findings, name) for name in first["slopes"])
        return f"grows: {slopes}" + (", in some launches" if "some_launches" in first else "")
    if first["verdict"] in DECIDED:
        return "no growth"
    return ": ".join(first[key] for key in ("verdict", "reason") if key in first)


def kind_of(finding: Finding) -> object:
    if finding["verdict"] == "growing":
        return list(finding["slopes"]), "some_launches" in finding
    return describe([finding])


def rows_of(name: str, releases: dict[str, Finding], measured: list[str]) -> list[str]:
    """A release that this case was not run on ends a range."""
    rows: list[str] = []
    kinds = {version: kind_of(finding) for version, finding in releases.items()}
    for kind, group in itertools.groupby(measured, kinds.get):
        versions = list(group)
        if kind:
            span = versions[0] if len(versions) == 1 else f"{versions[0]} to {versions[-1]}"
            text = describe([releases[version] for version in versions]).replace("|", "\\|")
            text = text.replace("grows:", "**grows**:")
            rows.append(f"| {'' if rows else f'`{name}`'} | {span} | {text} |")
    return rows


def section_of(package: str, data: dict[str, Any]) -> str:
    cases = {name: case["releases"] for name, case in data.items() if case["package"] == package}
    measured = sorted({version for case in cases.values() for version in case}, key=version_key)
    lines = [f"\n## {TITLES[package]}\n", f"Releases: {', '.join(measured)}.\n"]
    lines += ["| Case | Releases | Result |", "|---|---|---|"]
    for name, releases in cases.items():
        lines += rows_of(name, releases, measured)
    return "\n".join(lines) + "\n" if cases else ""


def page_of(data: dict[str, Any]) -> str:
    return INTRODUCTION + "".join(section_of(package, data) for package in TITLES)


def load() -> dict[str, Any]:
    data: dict[str, Any] = json.loads(DATA.read_bytes()) if DATA.exists() else {}
    return data


def format_case(name: str, case: dict[str, Any]) -> str:
    """A release a line, so that a change reads well in review."""
    releases = sorted(case["releases"].items(), key=lambda item: version_key(item[0]))
    lines = ",\n".join(f'    "{version}": {json.dumps(finding)}' for version, finding in releases)
    return f'  "{name}": {{"package": "{case["package"]}", "releases": {{\n{lines}\n  }}}}'


def replace(path: Path, text: str) -> None:
    draft = path.with_suffix(".draft")
    draft.write_text(text)
    draft.replace(path)


def store(name: str, package: str, version: str, finding: Finding) -> None:
    with open(__file__) as lock:  # runs for different libraries may go side by side
        fcntl.flock(lock, fcntl.LOCK_EX)
        data = load()
        data.setdefault(name, {"package": package, "releases": {}})["releases"][version] = finding
        data = dict(sorted(data.items()))
        cases = ",\n".join(format_case(*item) for item in data.items())
        replace(DATA, f"{{\n{cases}\n}}\n")
        replace(PAGE, page_of(data))
