"""Inputs of any size, each with the command that reads it."""

from __future__ import annotations

import json
import random
import subprocess
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PASS, GROWING = 0, 1
SHORT_RUN = ("--iterations", "64", "--launches", "1")


class Writer:
    """Each public method writes an input into the folder, and returns memslope's arguments."""

    def __init__(self, build: Path, folder: Path) -> None:
        self.memslope = build / "bin/memslope"
        self.planted = ("--", str(build / "harness/tests/programs/planted"), "lot", "library")
        self.folder = folder

    def _lines(self, name: str, lines: Iterable[str]) -> str:
        with (self.folder / name).open("w") as file:
            file.writelines(line + "\n" for line in lines)
        return name

    def _measured(self, *options: str) -> Any:
        """What memslope writes to the file that the last option takes."""
        path = self.folder / "measured.json"
        path.unlink(missing_ok=True)
        command = [str(self.memslope), "run", *SHORT_RUN, *options, str(path), *self.planted]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
        return json.loads(path.read_text())

    def _against(self, baseline: Any, *options: str) -> list[str]:
        name = self._lines("baseline.json", [json.dumps(baseline)])
        return ["run", "--baseline", name, *options, *self.planted]

    def _baseline(self, entries: int) -> Any:
        baseline = self._measured("--update-baseline", "--baseline")
        [own] = baseline["entries"]
        baseline["entries"] += [{**own, "libraries": {"hdf5": f"1.{i}"}} for i in range(entries)]
        return baseline

    def baseline_entries(self, count: int) -> list[str]:
        return self._against(self._baseline(count))

    def baseline_update(self, count: int) -> list[str]:
        return self._against(self._baseline(count), "--update-baseline")

    def baseline_names(self, count: int) -> list[str]:
        baseline = self._baseline(0)
        [own] = baseline["entries"]
        own["metrics"].update({f"gauge {i}": {"verdict": "flat"} for i in range(count)})
        own["phases"] = {f"phase {i}": {"heap": i} for i in range(count)}
        return self._against(baseline, "--gate", "retained")

    def _suppress(self, lines: Iterable[str]) -> list[str]:
        return ["run", *SHORT_RUN, "--suppress", self._lines("known", lines), *self.planted]

    def valgrind_entries(self, count: int) -> list[str]:
        entry = "{{\nknown\nMemcheck:Leak\nfun:*alloc\n...\nfun:other_{}\n}}"
        return self._suppress(entry.format(i) for i in range(count))

    def valgrind_frames(self, count: int) -> list[str]:
        return self._suppress(
            ["{", "known", "Memcheck:Leak", *["...", "fun:*"] * (count // 2), "}"]
        )

    def sanitizer_lines(self, count: int) -> list[str]:
        return self._suppress(f"leak:other*{i}x" for i in range(count))

    def _log(self, rows: int, columns: int) -> list[str]:
        noise = random.Random(1)
        header = ",".join(["step", *(f"pool {i}" for i in range(columns))])
        body = (
            ",".join([str(row), *(str(row * 900 + noise.randrange(99)) for _ in range(columns))])
            for row in range(rows)
        )
        return ["fit", self._lines("log.csv", [header, *body])]

    def log_rows(self, count: int) -> list[str]:
        return self._log(count, 2)

    def log_columns(self, count: int) -> list[str]:
        return self._log(200, count)

    def _report(self, *names: str) -> list[str]:
        outputs = ("--html", "out.html", "--markdown", "out.md", "--csv", "out.csv")
        return ["report", *names, *outputs, "--folded", "out.folded"]

    def result_files(self, count: int) -> list[str]:
        """Of one name, as when each test has a folder."""
        text = json.dumps(self._measured("--json"))
        for i in range(count):
            (self.folder / str(i)).mkdir(exist_ok=True)
        return self._report(*(self._lines(f"{i}/result.json", [text]) for i in range(count)))

    def result_ranks(self, count: int) -> list[str]:
        result = self._measured("--json")
        result["ranks"] = [{**result["ranks"][0], "rank": i} for i in range(count)]
        return self._report(self._lines("result.json", [json.dumps(result)]))

    def result_sites(self, count: int) -> list[str]:
        result = self._measured("--json")
        site = result["sites"][0]
        frame = site["frames"][0]
        result["sites"] = [
            {**site, "frames": [{**frame, "function": f"f{i}"}, *site["frames"]]}
            for i in range(count)
        ]
        return self._report(self._lines("result.json", [json.dumps(result)]))

    def result_phases(self, count: int) -> list[str]:
        result = self._measured("--json")
        phase = {"rank": 0, "metric": "heap", "change": 4096}
        result["phases"] = [dict(phase, name=f"phase {i}") for i in range(count)]
        return self._report(self._lines("result.json", [json.dumps(result)]))


@dataclass(frozen=True)
class Case:
    title: str
    write: Callable[[Writer, int], list[str]]
    count: int  # the smaller of the two that are compared
    status: int


CASES = (
    Case("baseline: entries", Writer.baseline_entries, 1000, PASS),
    Case("baseline: entries, updated", Writer.baseline_update, 1000, PASS),
    Case("baseline: gauges and phases", Writer.baseline_names, 5000, PASS),
    Case("suppressions: valgrind entries", Writer.valgrind_entries, 10_000, GROWING),
    Case("suppressions: frames of one entry", Writer.valgrind_frames, 50_000, GROWING),
    Case("suppressions: LeakSanitizer lines", Writer.sanitizer_lines, 10_000, GROWING),
    Case("`fit`: rows", Writer.log_rows, 100_000, GROWING),
    Case("`fit`: columns", Writer.log_columns, 50, GROWING),
    Case("`report`: results", Writer.result_files, 50, PASS),
    Case("`report`: ranks", Writer.result_ranks, 1000, PASS),
    Case("`report`: sites", Writer.result_sites, 500, PASS),
    Case("`report`: phases", Writer.result_phases, 1000, PASS),
)
