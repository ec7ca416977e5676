"""Runs a workload under a tool, and says what the whole command cost."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

NATIVE = "native"
COUNT_ONLY = "`--no-stacks`"
STACKS = "default, full stacks"
HEAPTRACK = "heaptrack `--raw`"
LEAK_SANITIZER = "LeakSanitizer, full stacks"
VALGRIND = "valgrind memcheck"

VERDICT_STATUSES = (0, 1, 3)  # pass, growing, inconclusive


class RunFailed(Exception):
    pass


@dataclass(frozen=True)
class Cost:
    cpu: float  # user and system seconds, of every process
    wall: float
    peak_bytes: int  # resident, of the largest process
    output: str


def measure(command: list[str], statuses: tuple[int, ...]) -> Cost:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process:
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    if process.returncode not in statuses:
        raise RunFailed(f"{' '.join(command)} ended with status {process.returncode}:\n{output}")
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss * 1024, output)


def find_leak_sanitizer() -> str | None:
    if not shutil.which("gcc"):
        return None
    path = subprocess.check_output(["gcc", "-print-file-name=liblsan.so"], text=True).strip()
    return path if os.path.isabs(path) else None


class Runner:
    def __init__(self, build: Path) -> None:
        self.memslope = build / "bin/memslope"
        self.workloads = build / "harness/tests/workloads"
        self.prefixes: dict[str, list[str]] = {NATIVE: []}
        if shutil.which("heaptrack"):
            self.prefixes[HEAPTRACK] = ["heaptrack", "--raw"]
        if library := find_leak_sanitizer():
            options = "LSAN_OPTIONS=fast_unwind_on_malloc=0:malloc_context_size=255:exitcode=0"
            self.prefixes[LEAK_SANITIZER] = ["env", f"LD_PRELOAD={library}", options]
        if shutil.which("valgrind"):
            self.prefixes[VALGRIND] = ["valgrind", "--leak-check=full", "--num-callers=255"]

    def has_tool(self, tool: str) -> bool:
        return tool in (COUNT_ONLY, STACKS) or tool in self.prefixes

    def has_workload(self, name: str) -> bool:
        return (self.workloads / name).exists()

    def run(self, tool: str, workload: str, iterations: int | None) -> Cost:
        """With no count, memslope chooses how long to run, as it does for a user."""
        count = [] if iterations is None else [str(iterations)]
        program = [str(self.workloads / workload), *count]
        if tool in self.prefixes:
            return measure(self.prefixes[tool] + program, (0,))

        options = ["--no-stacks"] if tool == COUNT_ONLY else []
        if count:
            options += ["--iterations", *count, "--launches", "1"]
        return measure([str(self.memslope), "run", *options, "--", *program], VERDICT_STATUSES)
