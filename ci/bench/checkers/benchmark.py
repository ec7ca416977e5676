#!/usr/bin/env python3
"""Prints what valgrind, LeakSanitizer and heaptrack report as leaked on cases of the catalogue.

Each tool runs with its defaults, on the case and on its control, at the program's own iteration
count. It needs `ci/build`, and apt's valgrind and heaptrack.
"""

from __future__ import annotations

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
sys.path.insert(0, str(ROOT / "ci"))

from suite_table import Case, amount, describe_slope, list_cases, run_case  # noqa: E402

CASES = (
    "vlen_compound",
    "vlen_attribute",
    "convert_new_member",
    "virtual_vspace",
    "file_image_refused",
    "netcdf_open",
    "pml_free_list.openmpi",
    "intercomm_create.openmpi",
)

Launch = Callable[[list[str]], str]


def total(pattern: str, text: str) -> float:
    return sum(float(number.replace(",", "")) for number in re.findall(pattern, text))


def valgrind(launch: Launch, _: Path) -> float:
    """The kinds of leak that it counts as errors, and what hangs from them."""
    output = launch(["valgrind", "--leak-check=full", "--undef-value-errors=no"])
    if "HEAP SUMMARY" not in output:
        raise SystemExit(f"valgrind did not finish:\n{output}")
    return total(r"(?:definitely|indirectly|possibly) lost: ([\d,]+) bytes", output)


def leak_sanitizer(launch: Launch, _: Path) -> float:
    library = subprocess.check_output(["gcc", "-print-file-name=liblsan.so"], text=True).strip()
    if not Path(library).exists():
        raise SystemExit("GCC's liblsan.so is not installed")
    output = launch(["env", f"LD_PRELOAD={library}", "LSAN_OPTIONS=exitcode=0"])
    return total(r"SUMMARY: LeakSanitizer: (\d+) byte", output)


def heaptrack(launch: Launch, folder: Path) -> float:
    launch(["sh", "-c", 'exec heaptrack -o "trace.$$" "$@"', "sh"])
    leaked: list[float] = []
    for trace in folder.glob("trace.*"):
        summary = subprocess.check_output(["heaptrack_print", trace], text=True, errors="replace")
        for number, unit in re.findall(r"total memory leaked: ([\d.]+)([BKMG])", summary):
            leaked.append(float(number) * 1e3 ** "BKMG".index(unit))
    if not leaked:
        raise SystemExit("heaptrack left no summary")
    return sum(leaked)


TOOLS = {"valgrind": valgrind, "LeakSanitizer": leak_sanitizer, "heaptrack": heaptrack}


def leaked_bytes(tool: Callable[[Launch, Path], float], case: Case, launcher: list[str]) -> str:
    program = case.command[case.command.index("--") + 1 :]
    with tempfile.TemporaryDirectory() as folder:

        def launch(prefix: list[str]) -> str:
            return subprocess.run(
                [*launcher, *prefix, *program],
                cwd=folder,
                env={**os.environ, **case.environment},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
                check=True,
            ).stdout

        return amount(tool(launch, Path(folder)), "bytes")


def control_of(name: str) -> str:
    stem, dot, mpi = name.partition(".")
    return f"{stem}_control{dot}{mpi}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, help="test names, as ctest lists them")
    names = parser.parse_args().cases
    for program in ("valgrind", "heaptrack", "heaptrack_print"):
        if not shutil.which(program):
            raise SystemExit(f"{program} is not installed")

    folder = Path(os.environ.get("MEMSLOPE_BUILD_DIR", ROOT / "build")).resolve() / "reproducers"
    cases = {case.name: case for case in list_cases(folder)}
    print("| Case | memslope, per iteration |", " | ".join(TOOLS), "|")
    print("|---|---|" + "--:|" * len(TOOLS))
    for name in names:
        if name not in cases or "--" not in cases[name].command:
            print(f"| `{name}` | skipped: it is not built here |")
            continue
        pair = (cases[name], cases[control_of(name)])
        result = run_case(pair[0], folder, update=False).result
        launcher = result["environment"]["launcher"]
        cells = [
            " / ".join(leaked_bytes(tool, case, launcher) for case in pair)
            for tool in TOOLS.values()
        ]
        print(f"| `{name}` | {describe_slope(result)} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
