#!/usr/bin/env python3
"""Measures how long `memslope run` takes to judge thousands of ranks, and in how much memory.

This script is also the launcher: it runs a few real ranks, and copies their records for the rest.
The time runs from the launcher's end to the command's. Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
MAX_SECONDS, MAX_MEGABYTES = 10, 500
REAL_RANKS, RANKS_PER_NODE = 4, 64
RECORD_RANK_AT, RECORD_HOST_AT = 20, 32  # in struct record


@dataclass(frozen=True)
class Case:
    title: str
    first_rank: str  # scenarios of the test program "planted"
    other_ranks: str
    all_grow: bool
    options: tuple[str, ...] = ()


CASES = (
    Case("rank 0 grows", "direct", "replace", False),
    Case("all grow, under a cache's noise", "cache direct", "cache direct", True),
    Case(
        "the same, with --suppress", "cache direct", "cache direct", True, ("--suppress", "known")
    ),
)


def renumber(path: Path, offset: int, old: int, new: int) -> None:
    with path.open("r+b") as file:
        if os.pread(file.fileno(), 4, offset) != struct.pack("i", old):
            sys.exit(f"{path.name} does not have its rank at byte {offset}")
        os.pwrite(file.fileno(), struct.pack("i", new), offset)
        if offset == RECORD_RANK_AT:
            os.pwrite(file.fileno(), b"node%04d\0" % (new // RANKS_PER_NODE), RECORD_HOST_AT)


def launch(ranks: int, case: Case, command: list[str]) -> None:
    [folder] = [Path(w.partition("=")[2]) for w in command if w.startswith("MEMSLOPE_FOLDER=")]
    for rank in range(REAL_RANKS):
        scenarios = (case.other_ranks if rank else case.first_rank).split()
        environment = {**os.environ, "PMI_RANK": str(rank), "PMI_SIZE": str(ranks)}
        subprocess.run([*command, *scenarios], env=environment, check=True)

    files = [list(folder.glob(f"{rank}.*")) for rank in range(REAL_RANKS)]
    for rank in range(ranks):
        model = rank if rank < REAL_RANKS else 1 + rank % (REAL_RANKS - 1)
        for path in files[model]:
            copy = folder / f"{rank}.{path.name.partition('.')[2]}"
            if copy != path:
                shutil.copyfile(path, copy)
            if copy.suffix in (".record", ".exit"):
                renumber(copy, RECORD_RANK_AT if copy.suffix == ".record" else 0, model, rank)
    Path("launched").write_text(str(time.time()))


def own_cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def check_result(path: Path, ranks: int, case: Case) -> None:
    result = json.loads(path.read_text())
    growing = sum(rank["verdict"] == "growing" for rank in result["ranks"])
    if (len(result["ranks"]), growing) != (ranks, ranks if case.all_grow else 1):
        sys.exit(f"{case.title}: {growing} of {len(result['ranks'])} ranks grow")
    if not result["sites"]:
        sys.exit(f"{case.title}: the result has no sites")


def measure(build: Path, scratch: Path, ranks: int, case: Case) -> bool:
    """Prints the case's row, and says whether it meets the targets."""
    launcher = [sys.executable, os.path.abspath(__file__), "launch", str(ranks), case.title]
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        folder = Path(name)
        (folder / "known").write_text("leak:no_such_function\n")
        command = subprocess.Popen(
            [
                *(str(build / "bin/memslope"), "run", "--launcher", shlex.join(launcher)),
                *("--iterations", "16384", "--json", "result.json", *case.options),
                *("--", str(build / "harness/tests/programs/planted")),
            ],
            cwd=folder,
            stdout=subprocess.DEVNULL,
        )
        os.waitid(os.P_PID, command.pid, os.WEXITED | os.WNOWAIT)
        ended, cpu = time.time(), own_cpu_seconds(command.pid)
        _, status, usage = os.wait4(command.pid, 0)
        if os.waitstatus_to_exitcode(status) != 1:
            sys.exit(f"{case.title}: memslope did not end with status 1")
        seconds = ended - float((folder / "launched").read_text())
        # In a process of its own, or the next command would start with this one's peak.
        with ProcessPoolExecutor(1) as checker:
            checker.submit(check_result, folder / "result.json", ranks, case).result()

    megabytes = usage.ru_maxrss * 1024 / 1e6
    print(f"| {case.title} | {seconds:.1f} s | {cpu:.1f} s | {megabytes:.0f} MB |", flush=True)
    return seconds < MAX_SECONDS and megabytes < MAX_MEGABYTES


def main() -> None:
    if sys.argv[1:2] == ["launch"]:
        [case] = [case for case in CASES if case.title == sys.argv[3]]
        launch(int(sys.argv[2]), case, sys.argv[4:])
        return

    parser = argparse.ArgumentParser(description=__doc__)
    default = os.environ.get("MEMSLOPE_BUILD_DIR", ROOT / "build")
    parser.add_argument("--build", type=Path, default=default)
    parser.add_argument("--ranks", type=int, default=4096)
    parser.add_argument(
        "--scratch",
        type=Path,
        default=Path("/dev/shm"),
        help="holds 0.3 MB a rank; the default, /dev/shm, leaves a disk's speed out of the time",
    )
    arguments = parser.parse_args()
    if arguments.ranks < REAL_RANKS:
        parser.error(f"--ranks must be at least {REAL_RANKS}")

    print(f"| {arguments.ranks:,} ranks | Time | CPU time | Peak memory |\n|---|---|---|---|")
    build = arguments.build.resolve()
    met = [measure(build, arguments.scratch, arguments.ranks, case) for case in CASES]
    if not all(met):
        sys.exit(f"the targets are {MAX_SECONDS} s and {MAX_MEGABYTES} MB")


if __name__ == "__main__":
    main()
