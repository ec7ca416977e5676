#!/usr/bin/env python3
"""Runs memslope's GPU tests on this node, and records the baselines of the CUDA reproducers.

It needs an NVIDIA driver and Python 3.8. It exits 0 only if every test ran and passed.
"""

# Annotations are quoted, so that the Python 3.6 of RHEL 8 gets as far as saying that.

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

KIT = Path(__file__).resolve().parent
SKIPPED = 77


def run(command: "list[str]", test: "dict[str, Any]", output: Path) -> "tuple[str, str]":
    """Returns how it ended, and what it printed."""

    def placed(word: str) -> str:
        word = word.replace("{kit}/baselines", str(output / "baselines"))
        word = word.replace("{kit}/build/reproducers/results", str(output / "results"))
        return word.replace("{kit}", str(KIT))

    libraries = filter(None, [str(KIT / "lib"), os.environ.get("LD_LIBRARY_PATH")])
    environment = {**os.environ, "LD_LIBRARY_PATH": ":".join(libraries)}
    for setting in test["environment"]:
        name, _, value = setting.partition("=")
        environment[name] = placed(value)
    environment.pop("CC", None)  # of the machine that made the archive
    if Path(command[0]).name.startswith("python"):
        command = [sys.executable, *command[1:]]

    done = subprocess.run(
        [placed(word) for word in command],
        cwd=output,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode == SKIPPED or "\nskipped: " in "\n" + done.stdout:  # or a part of it
        return "skipped" if done.returncode in (0, SKIPPED) else "failed", done.stdout
    return "failed" if done.returncode else "passed", done.stdout


def prove(test: "dict[str, Any]", output: Path) -> str:
    command = test["command"]
    ending, log = run(command, test, output)
    if ending != "skipped" and test["record"]:  # also what grows: that is what a baseline is for
        recording = [*command[:2], *test["record"], *command[command.index("--") :]]
        recorded, more = run(recording, test, output)
        ending = recorded if ending == "passed" else ending
        log += more

    (output / "results" / (test["name"] + ".log")).write_text(log, encoding="utf-8")
    print(f"{test['name']:32} {ending}", flush=True)
    if ending != "passed":
        reasons = sorted({line for line in log.splitlines() if line.startswith("skipped: ")})
        print(
            "    " + "\n    ".join(reasons if ending == "skipped" and reasons else log.splitlines())
        )
    return ending


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder",
        nargs="?",
        default="gpu-proof",
        help="for baselines and logs (default: %(default)s)",
    )
    output = Path(parser.parse_args().folder).resolve()
    if tuple(sys.version_info) < (3, 8):
        parser.error("it needs Python 3.8 or later; run it as: python3.N prove")
    try:
        for folder in "baselines", "results":
            (output / folder).mkdir(parents=True, exist_ok=True)
        for shipped in KIT.glob("baselines/*.json"):
            shutil.copyfile(shipped, output / "baselines" / shipped.name)
    except OSError as error:
        parser.error(f"cannot write to {output}: {error.strerror}")

    endings = [prove(test, output) for test in json.loads((KIT / "tests.json").read_text())]
    print(", ".join(f"{endings.count(word)} {word}" for word in ("passed", "failed", "skipped")))
    if set(endings) != {"passed"}:
        print(f"CUDA is not proven on this node. The logs are in {output / 'results'}")
        return 1
    print(f"CUDA is proven. Copy {output / 'baselines'}/*.json into the checkout's baselines.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
