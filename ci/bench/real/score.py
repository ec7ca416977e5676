"""Runs memslope on a case, and sets its answer against the truth."""

from __future__ import annotations

import json
import re
import shlex
import subprocess
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import Any

from catalogue import Case
from prepare import Workplace

RIGHT, FALSE_ALARM, FALSE_PASS = "right", "false alarm", "false pass"
INCONCLUSIVE, WRONG_CAUSE, FAILED = "inconclusive", "wrong cause", "failed"
OUTCOMES = (RIGHT, FALSE_ALARM, FALSE_PASS, INCONCLUSIVE, WRONG_CAUSE, FAILED)

STATUS_PASS, STATUS_GROWTH, STATUS_INCONCLUSIVE, STATUS_UNMEASURED = 0, 1, 3, 4

# Wide, since a slope from mallinfo2 has the allocator's overhead in it.
SLOPE_FACTOR = 2

Json = dict[str, Any]


class Memslope:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.has_job = bool(re.search(r"(?m)^  job ", self.ask("--help")))

    def ask(self, *arguments: str) -> str:
        command = [str(self.path), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout

    def command(self, place: Workplace) -> list[str]:
        """Default options, but for how the program starts and what a tick is."""
        case = place.case
        if case.ticks == "marks":
            words = ["run"]
        elif case.ticks == "clock":
            words = ["job"] if self.has_job else ["run", "--tick-every", "50ms"]
        else:
            words = ["run", "--tick-on", case.ticks]
        if case.launcher:
            words += ["--launcher", shlex.join(place.words(case.launcher))]
        if case.baseline:
            words += ["--baseline", "baseline.json"]
        return [str(self.path), *words]


def is_near(measured: float | None, true: str) -> bool:
    return float(true) / SLOPE_FACTOR <= (measured or 0) <= float(true) * SLOPE_FACTOR


def describe_frame(frame: Json) -> str:
    return f"{frame.get('function')} {Path(frame.get('file') or '').name}:{frame.get('line')}"


def describe_site(site: Json) -> str:
    frames = [site.get("caller") or {}, *site.get("frames", [])]
    return f"{site.get('library')} {site.get('entry')} {' '.join(map(describe_frame, frames))} "


def lead(sites: list[Json], patterns: list[str]) -> bool:
    """Whether each pattern has a site of its own among the first ones, in any order."""
    first = [describe_site(site) for site in sites[: len(patterns)]]
    return any(all(map(re.search, patterns, order)) for order in permutations(first, len(patterns)))


def growing_stages(result: Json) -> list[Json]:
    return [stage for stage in result.get("stages", []) if stage["verdict"] == "growing"]


def faults_in_sites(case: Case, result: Json, report: str) -> Iterator[str]:
    sites = [site for site in result.get("sites", []) if site["metric"] == case.metric]
    top = sites[0] if sites else {}
    found = f"{top.get('entry')} from {describe_frame(top.get('caller') or {})}" if top else "none"

    if not lead(sites, case.sites.splitlines()):
        yield f"sites are not {' and '.join(case.sites.splitlines())}; the first is {found}"
    lines = [case.find_line(text) for text in case.lines.splitlines()]
    if not lead(sites, [re.escape(f" {line} ") for line in lines]):
        yield f"sites are not at {' and '.join(lines)}; the first is {found}"
    elif not all(line in report for line in lines):
        yield f"the report does not show {' and '.join(lines)}"
    if not re.search(case.library, top.get("library") or ""):
        yield f"the library is {top.get('library')}, not {case.library}"
    if not re.search(case.holder, json.dumps((top.get("holders") or [])[:1])):
        yield f"{case.holder} is not named as the holder"


def faults_in_account(case: Case, result: Json, report: str) -> Iterator[str]:
    """What is wrong or missing in an answer whose verdict is right."""
    metric = result.get("metrics", {}).get(case.metric, {})
    parties = {finding["party"] for finding in result.get("blame", [])}

    if case.truth == "growing" and not case.stage and metric.get("verdict") != "growing":
        yield f"{case.metric} is not what grows"
    elif case.slope and case.ticks != "clock" and not is_near(metric.get("slope"), case.slope):
        yield f"the slope is {metric.get('slope'):.4g}, not {case.slope}"
    yield from faults_in_sites(case, result, report)
    if case.party and not (parties and parties <= set(case.party.split())):
        yield f"blames {', '.join(sorted(parties)) or 'nobody'}, not {case.party.split()[0]}"
    if case.rss_cause and result["metrics"].get("rss", {}).get("cause") != case.rss_cause:
        yield f"the cause of rss is not given as {case.rss_cause}"
    if case.stage and not any(is_near(s["slope"], case.stage) for s in growing_stages(result)):
        yield f"no stage grows {case.stage} B a second"
    if not lead((result.get("peak") or {}).get("sites", []), case.peak.splitlines()):
        yield f"the peak is not put down to {case.peak}"
    if not re.search(case.says, " ".join(report.split())):
        yield f"does not say '{case.says}'"
    if case.iterations and result["iterations"] < int(case.iterations):
        yield f"only {result['iterations']} iterations"


def tells_of_growth(case: Case, status: int, result: Json, report: str) -> bool:
    """Growth in one stage, or under `run` in resident size alone, is told without failing."""
    if status == STATUS_GROWTH:
        return True
    if case.stage:
        return bool(growing_stages(result))
    if case.metric == "rss" and case.ticks != "clock":
        grows = result["metrics"].get("rss", {}).get("verdict") == "growing"
        return grows and "nothing grows" not in report
    return False


def judge(case: Case, status: int, result: Json, report: str) -> tuple[str, str]:
    """The outcome, and the reason for it or else the report's first line."""
    headline = report.strip().partition("\n")[0]
    if "baseline" in result:
        headline += f" (against the baseline: {result['baseline']['outcome']})"
    if status == STATUS_INCONCLUSIVE:
        return INCONCLUSIVE, headline
    if case.truth == "broken":
        if status != STATUS_UNMEASURED:
            return {STATUS_PASS: FALSE_PASS, STATUS_GROWTH: FALSE_ALARM}.get(
                status, FAILED
            ), headline
    elif status not in (STATUS_PASS, STATUS_GROWTH):
        return FAILED, headline
    elif case.truth == "healthy" and status == STATUS_GROWTH:
        return FALSE_ALARM, headline
    elif case.truth == "growing" and not tells_of_growth(case, status, result, report):
        return FALSE_PASS, headline

    faults = "; ".join(faults_in_account(case, result, report))
    return (WRONG_CAUSE, faults) if faults else (RIGHT, headline)


def score(memslope: Memslope, place: Workplace) -> tuple[str, str]:
    case, command, settings = place.case, memslope.command(place), place.case_settings()
    if case.baseline:
        record = [*command, "--update-baseline", "--", *place.words(case.baseline)]
        if place.execute(record, settings) != STATUS_PASS:
            return FAILED, "the baseline was not recorded"

    file = place.folder / "result.json"
    status = place.execute([*command, "--json", str(file), "--", *place.words(case.run)], settings)
    if not file.exists():
        return FAILED, f"status {status}, and no result"

    # Drawn again from the result, so that nothing which the program printed is taken for it.
    report = memslope.ask("report", str(file))
    return judge(case, status, json.loads(file.read_text()), report)
