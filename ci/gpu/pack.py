"""pack.py SOURCE BUILD TOP: adds the tests that have the label `gpu` to a portable archive.

The folder `gpu` gets the layout of a checkout with its build, as far as those tests need it.
"""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

PROGRAMS = "harness/tests/programs/cuda"


def list_tests(build: Path) -> list[dict[str, Any]]:
    listing = subprocess.check_output(["ctest", "-L", "gpu", "--show-only=json-v1"], cwd=build)
    tests = []
    for test in json.loads(listing)["tests"]:
        properties = {entry["name"]: entry["value"] for entry in test["properties"]}
        record = build / "reproducers/record" / test["name"]
        tests.append(
            {
                "name": test["name"],
                "command": test["command"],
                "environment": properties.get("ENVIRONMENT", []),
                "record": record.read_text().splitlines() if record.exists() else [],
            }
        )
    return tests


def toolkit_library(build: Path, variable: str) -> Path:
    found = re.search(
        rf"^{variable}:\w+=(/.*)", (build / "CMakeCache.txt").read_text(), re.MULTILINE
    )
    if not found:
        sys.exit("no CUDA toolkit 12 or later with CUPTI was found; set CUDAToolkit_ROOT")
    return Path(found[1])


def patchelf(*words: str | Path) -> str:
    return subprocess.check_output(["patchelf", *words], text=True).strip()


def copy(file: Path, to: Path) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(file, to)


def copy_programs(build: Path, tests: list[dict[str, Any]], kit: Path) -> None:
    reproducers = {
        Path(test["command"][test["command"].index("--") + 1]) for test in tests if test["record"]
    }
    targets = [f"{PROGRAMS}/all", *(str(path.relative_to(build)) for path in reproducers)]
    subprocess.run(["ninja", "--quiet", "-C", build, *targets], stdout=sys.stderr, check=True)

    # Not the folders of the stand-ins for the driver and CUPTI: here only the real ones will do.
    built = {path for path in (build / PROGRAMS).iterdir() if path.is_file()} | reproducers
    for path in built:
        if path.read_bytes().startswith(b"\x7fELF"):
            copy(path, kit / "build" / path.relative_to(build))
            patchelf("--set-rpath", "$ORIGIN", kit / "build" / path.relative_to(build))


def main(source: Path, build: Path, top: Path) -> None:
    kit = top / "gpu"
    for variable in "MEMSLOPE_CUPTI_LIBRARY", "CUDA_cudart_LIBRARY":
        library = toolkit_library(build, variable)
        copy(library, kit / "lib" / patchelf("--print-soname", library))
    patchelf("--set-rpath", "$ORIGIN/../../gpu/lib", top / "lib/memslope/memslope-probe-cuda.so")

    tests = list_tests(build)
    copy_programs(build, tests, kit)
    for folder in "bin", "lib", "include":
        (kit / "build" / folder).symlink_to(f"../../{folder}")
    mpis = "harness/tests/command/mpis.json"
    copy(build / mpis, kit / "build" / mpis)

    names = {test["name"] for test in tests}
    files = [
        *source.glob("harness/tests/command/*.py"),
        *source.glob(f"{PROGRAMS}/*.*"),
        *source.glob("reproducers/cuda/*"),
        *(path for path in source.glob("baselines/*.json") if path.stem in names),
    ]
    for path in files:
        copy(path, kit / path.relative_to(source))
    shutil.copy(source / "ci/gpu/prove.py", kit / "prove")

    text = json.dumps(tests, indent=1)
    for place, stands_for in (build, "{kit}/build"), (source, "{kit}"):
        text = text.replace(json.dumps(str(place))[1:-1], stands_for)
    (kit / "tests.json").write_text(text)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
