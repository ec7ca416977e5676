"""Measures a case without memslope: at two lengths, with witness.c preloaded."""

from __future__ import annotations

import subprocess
from dataclasses import dataclass
from pathlib import Path

from catalogue import HERE, ROOT, Case
from prepare import Unavailable, Workplace
from score import is_near

CONFIRMED, CONTRADICTED = "confirmed", "contradicted"

# The witness's columns, and the one in which each of memslope's metrics shows.
QUANTITIES = ("heap", "resident", "descriptors")
SHOWS_IN = {"heap": "heap", "fds": "descriptors"}

# Two launches of one length differ by less than this. Peaks and resident sizes also differ by a
# share of their level.
NOISE = {"heap": 32_000, "resident": 2_000_000, "descriptors": 8}
NOISY_SHARE = 0.05


@dataclass(frozen=True)
class Sample:
    process: int
    when: int  # a tick, or milliseconds by the clock
    values: dict[str, int]


@dataclass(frozen=True)
class Level:
    length: int
    value: int


def build_witness(witness: Path) -> None:
    command = ["cc", "-O2", "-D_GNU_SOURCE", "-shared", "-fPIC", "-pthread", "-o", str(witness)]
    subprocess.run([*command, f"-I{ROOT}/harness/include", str(HERE / "witness.c")], check=True)


def by_clock(case: Case) -> bool:
    return case.ticks != "marks" or case.sampled == "clock"


def launch(place: Workplace, witness: Path) -> tuple[int, list[Sample]]:
    case, log = place.case, place.folder / "witness.txt"
    settings = place.case_settings()
    settings["LD_PRELOAD"] = f"{witness} {settings.get('LD_PRELOAD', '')}"
    settings.update(WITNESS_LOG=str(log), WITNESS_LENGTH=str(place.length), PYTHONMALLOC="malloc")
    if by_clock(case):
        settings["WITNESS_CLOCK"] = "1"

    log.touch()
    status = place.execute([*place.words(case.launcher), *place.words(case.run)], settings)
    rows = [list(map(int, line.split())) for line in log.read_text().splitlines()]
    return status, [Sample(row[0], row[1], dict(zip(QUANTITIES, row[2:]))) for row in rows]


def levels_at_end(samples: list[Sample], quantity: str) -> list[Level]:
    """For each rank, in the order of starting, the lowest of its last ticks: it has no garbage."""
    levels = []
    for process in sorted({sample.process for sample in samples}):
        own = [
            Level(each.when, each.values[quantity]) for each in samples if each.process == process
        ]
        levels.append(min(reversed(own), key=lambda level: level.value))
    return levels


def peak(samples: list[Sample], quantity: str) -> int:
    """The most that the living processes had together."""
    last = {sample.process: sample for sample in samples}
    living, most = {}, 0
    for sample in samples:
        living[sample.process] = sample.values[quantity]
        most = max(most, sum(living.values()))
        if sample is last[sample.process]:
            del living[sample.process]
    return most


def levels_of(place: Workplace, witness: Path) -> dict[str, list[Level]]:
    status, samples = launch(place, witness)
    if status != 0 or not samples:
        raise Unavailable(f"at length {place.length}: status {status}, {len(samples)} samples")
    if by_clock(place.case):
        return {name: [Level(place.length, peak(samples, name))] for name in QUANTITIES}
    return {name: levels_at_end(samples, name) for name in QUANTITIES}


def confirm_broken(place: Workplace, witness: Path) -> tuple[str, str]:
    status, samples = launch(place, witness)
    ticking = len({sample.process for sample in samples})
    if status != 0:
        return CONFIRMED, f"it exits with status {status}"
    started = place.output.read_text().count("started")
    return CONFIRMED if ticking < started else CONTRADICTED, f"{ticking} of {started} ranks tick"


def confirm(short: Workplace, long: Workplace, witness: Path) -> tuple[str, str]:
    case = long.case
    at_short, at_long = levels_of(short, witness), levels_of(long, witness)

    slopes, growing, figures = {}, set(), []
    for name in QUANTITIES:
        ranks = zip(at_short[name], at_long[name])
        before, after = max(ranks, key=lambda pair: pair[1].value - pair[0].value)
        gain = after.value - before.value
        slopes[name] = gain / (after.length - before.length)
        share = NOISY_SHARE if by_clock(case) or name == "resident" else 0
        if gain > max(NOISE[name], share * before.value):
            growing.add(name)
        if name != "descriptors" or name in growing:
            figures.append(f"{name} {before.value:,} to {after.value:,} ({slopes[name]:+.4g} each)")

    if case.truth == "healthy":
        agrees = not growing
    else:
        name = SHOWS_IN.get(case.metric, "resident")
        agrees = name in growing and (not case.slope or is_near(slopes[name], case.slope))
    return CONFIRMED if agrees else CONTRADICTED, ", ".join(figures)
