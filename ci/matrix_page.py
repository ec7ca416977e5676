"""Keeps what ci/matrix measured in docs/reference/catalogue.json, and writes catalogue.md."""

from __future__ import annotations

import fcntl
import itertools
import json
import re
from pathlib import Path
from typing import Any

from suite_table import amount

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs" / "reference"
DATA, PAGE = DOCS / "catalogue.json", DOCS / "catalogue.md"
DECIDED = ("flat", "bounded", "growing")
TITLES = {"hdf5": "HDF5", "libnetcdf": "netCDF", "mpich": "MPICH", "openmpi": "Open MPI"}
MPI_PROJECTS = {"mpich": "pmodels/mpich", "openmpi": "open-mpi/ompi"}

INTRODUCTION = """\
# Catalogue

## What still grows in the newest releases

Each case links to its loop, whose first comment says what grows. Slopes are per iteration, on the
worst rank.

| Case | Grows in | Slope in the newest | Public report |
|---|---|---|---|
"""

METHOD = """
## How it was measured

`ci/matrix` writes this page from its measurements, which are kept in
[catalogue.json](catalogue.json); do not edit either. The releases are conda-forge's x86-64 builds,
and are listed under each heading below. A range covers them all, unless it says how many were
measured: those include both of its ends. Each case runs with the iteration count and options of its
baseline. "No growth" is `flat` or `bounded` at that count.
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


def ranges_of(releases: dict[str, Finding]) -> list[list[str]]:
    """The releases that were measured, in runs that behave alike."""
    versions = sorted(releases, key=version_key)
    return [list(run) for _, run in itertools.groupby(versions, lambda v: kind_of(releases[v]))]


def span_of(versions: list[str]) -> str:
    return versions[0] if len(versions) == 1 else f"{versions[0]} to {versions[-1]}"


def rows_of(name: str, releases: dict[str, Finding], listed: list[str]) -> list[str]:
    rows: list[str] = []
    for versions in ranges_of(releases):
        covered = listed.index(versions[-1]) - listed.index(versions[0]) + 1
        span = span_of(versions)
        if len(versions) < covered:
            span += f" ({len(versions)} of {covered} measured)"
        text = describe([releases[version] for version in versions]).replace("|", "\\|")
        text = text.replace("grows:", "**grows**:")
        rows.append(f"| {'' if rows else f'`{name}`'} | {span} | {text} |")
    return rows


def source_of(name: str) -> Path:
    """A case is named after its file, then its arguments and its MPI."""
    sources = [path for path in ROOT.glob("reproducers/*/*.c") if name.startswith(path.stem)]
    return max(sources, key=lambda path: len(path.stem))


def report_of(source: str, package: str) -> str:
    """As the first comment has it. A report to one MPI is none to the other."""
    comment = source.partition("*/")[0]
    links = re.findall(r"https://github\.com/([\w.-]+/[\w.-]+)/(issues|pull)/(\d+)", comment)
    others = [project for name, project in MPI_PROJECTS.items() if name != package]
    reports = [
        f"[{project} {number}](https://github.com/{project}/{kind}/{number})"
        for project, kind, number in links
        if project not in others
    ]
    if "the caller's" in comment:
        return "none needed: the caller's fault"
    return ", ".join(reports) or "no report found"


def newest_row_of(name: str, package: str, releases: dict[str, Finding], listed: list[str]) -> str:
    """Empty unless the case grows in the newest release."""
    newest = listed[-1]
    if releases.get(newest, {}).get("verdict") != "growing":
        return ""
    decided = [v for v in sorted(releases, key=version_key) if releases[v]["verdict"] in DECIDED]
    since = list(itertools.takewhile(lambda v: "slopes" in releases[v], reversed(decided)))
    before = listed[: listed.index(since[-1])][-1:]
    doubt = "" if all(version in releases for version in before) else ", and perhaps earlier"
    source = source_of(name)
    cells = (
        f"[`{name}`](../../{source.relative_to(ROOT)})",
        f"{TITLES[package]} {span_of(since[::-1])}{doubt}",
        describe([releases[newest]]).removeprefix("grows: "),
        report_of(source.read_text(), package),
    )
    return f"| {' | '.join(cells)} |\n"


def page_of(data: dict[str, Any]) -> str:
    newest, sections = "", ""
    for package, title in TITLES.items():
        cases = {name: one["releases"] for name, one in data.items() if one["package"] == package}
        listed = sorted({version for case in cases.values() for version in case}, key=version_key)
        if cases:
            sections += f"\n## {title}\n\nReleases: {', '.join(listed)}.\n\n"
            sections += "| Case | Releases | Result |\n|---|---|---|\n"
        for name, releases in cases.items():
            newest += newest_row_of(name, package, releases, listed)
            sections += "".join(f"{row}\n" for row in rows_of(name, releases, listed))
    return INTRODUCTION + newest + METHOD + sections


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
