"""Runs the reproducer tests that CTest lists, one at a time, and prints a row for each."""

from __future__ import annotations

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PASS, SKIPPED = 0, 77


@dataclass
class Case:
    name: str
    command: list[str]
    environment: dict[str, str]


@dataclass
class Run:
    status: int
    output: str
    result: dict[str, Any]  # empty if memslope wrote none


def list_cases(folder: Path) -> list[Case]:
    listing = subprocess.check_output(["ctest", "--show-only=json-v1"], cwd=folder)
    cases = []
    for test in json.loads(listing)["tests"]:
        properties = {entry["name"]: entry["value"] for entry in test["properties"]}
        environment = dict(entry.split("=", 1) for entry in properties.get("ENVIRONMENT", []))
        cases.append(Case(test["name"], test["command"], environment))
    return cases


def run_case(case: Case, folder: Path, update: bool) -> Run:
    result = folder / "results" / f"{case.name}.json"
    command = case.command
    if update and "--" in command:  # the stand-in for a missing library runs no memslope
        options = (folder / "record" / case.name).read_text().splitlines()
        command = [*command[:2], *options, "--json", str(result), *command[command.index("--") :]]

    result.unlink(missing_ok=True)
    done = subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, **case.environment},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    written = json.loads(result.read_bytes()) if result.exists() else {}
    return Run(done.returncode, done.stdout, written)


def amount(value: float, unit: str) -> str:
    if unit != "bytes":
        return f"{value:.3g}"
    for suffix in ("B", "kB", "MB", "GB"):
        if abs(value) < 999.5 or suffix == "GB":
            break
        value /= 1000
    return f"{value:.3g} {suffix}"


def describe_slope(result: dict[str, Any]) -> str:
    growing = [
        f"{name} {amount(metric['slope'], metric['unit'])}"
        for name, metric in result["metrics"].items()
        if metric["gated"] and metric["verdict"] == "growing"
    ]
    launches = result["launches"]
    if not growing:
        heap = result["metrics"]["heap"]
        gates_retained = "retained" in result["options"]["gate"]
        return f"0, keeps {amount(heap['retained'], 'bytes')}" if gates_retained else "0"
    if launches["growing"] < launches["total"]:
        growing.append(f"{launches['growing']} of {launches['total']} launches")
    return ", ".join(growing)


def describe_baseline(run: Run) -> str:
    baseline = run.result.get("baseline", {})
    text = str(baseline.get("outcome", "none"))
    if baseline.get("match", "exact") != "exact":
        text += f" ({baseline['match']})"
    return text if run.status == PASS else f"{text}: FAILED"


def describe_run(run: Run) -> list[str]:
    """The cells after the name; a single one spans the row."""
    if run.status == SKIPPED:
        return [f"skipped: {run.result['reason']}" if run.result else run.output.strip()]
    if run.result.get("verdict", "failed") == "failed":
        return [f"FAILED: {run.result.get('reason', f'status {run.status}; see below')}"]
    libraries = ", ".join(f"{one['name']} {one['version']}" for one in run.result["libraries"])
    return [libraries, run.result["verdict"], describe_slope(run.result), describe_baseline(run)]


def print_row(cells: list[str], name_width: int) -> None:
    widths = (name_width, 26, 8, 27, 0)
    print("  ".join(cell.ljust(width) for cell, width in zip(cells, widths)).rstrip(), flush=True)


def write_report(folder: Path, cases: list[Case]) -> None:
    """Draws the results of these cases on one page, and adds them to a GitHub job's summary."""
    results = [folder / "results" / f"{case.name}.json" for case in cases]
    written = [str(path) for path in results if path.exists()]
    if not written:
        return
    page = folder / "report.html"
    command = [str(folder.parent / "bin" / "memslope"), "report", *written]
    if subprocess.run([*command, "--html", str(page)], check=False).returncode == PASS:
        print(f"Report: {page}")
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(summary).open("ab") as stream:
            subprocess.run([*command, "--markdown", "-"], stdout=stream, check=False)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="ci/suite", usage="%(prog)s [--update] [--verbose] [PATTERN]"
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--update", action="store_true")
    parser.add_argument("--verbose", action="store_true")
    arguments = parser.parse_intermixed_args()

    known = list_cases(arguments.folder)
    try:
        cases = [case for case in known if re.search(arguments.pattern, case.name)]
    except re.error as error:
        parser.error(f"'{arguments.pattern}' is no regular expression: {error}")
    if not cases:
        names = ", ".join(case.name for case in known)
        parser.error(f"no case matches '{arguments.pattern}'; there are: {names}")

    start = time.monotonic()
    width = max(len(case.name) for case in cases)
    tally: Counter[str] = Counter()
    reports = []
    print_row(["case", "library", "verdict", "slope per iteration", "baseline"], width)
    for case in cases:
        run = run_case(case, arguments.folder, arguments.update)
        print_row([case.name, *describe_run(run)], width)
        ending = {PASS: "passed", SKIPPED: "skipped"}.get(run.status, "failed")
        tally[ending] += 1
        if ending == "failed" or arguments.verbose:
            reports.append(f"\n--- {case.name}\n{run.output}")

    print("".join(reports))
    print(
        f"{tally['passed']} passed, {tally['failed']} failed, {tally['skipped']} skipped in "
        f"{time.monotonic() - start:.0f} s. Results: {arguments.folder / 'results'}"
    )
    write_report(arguments.folder, cases)
    if tally["failed"]:
        return 1
    return PASS if tally["passed"] else SKIPPED


if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # as in `ci/suite | head`
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
