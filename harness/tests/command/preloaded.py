"""Runs a program with the tracker preloaded and no command, and reads its stack records."""

import functools
import json
import os
import subprocess
import tempfile
from pathlib import Path

from support import BUILD

PROGRAMS = BUILD / "harness/tests/stacks"
WORKLOADS = BUILD / "harness/tests/workloads"
TRACKER = BUILD / "lib/memslope/libmemslope-tracker.so"
PORTABLE_TRACKER = PROGRAMS / "libstacks_portable_tracker.so"
ITERATIONS = 200


@functools.cache
def function_at(module, address):
    """The function that holds the call, leaving aside what is inlined into it."""
    if module is None or not module.startswith(str(BUILD.resolve())):
        return None
    command = ["addr2line", "-fie", module, hex(address - 1)]
    return subprocess.check_output(command, text=True).splitlines()[-2].split(".")[0]


def functions(frames):
    """The names of the frames in the tests' own programs, innermost first."""
    return [name for frame in frames if (name := function_at(*frame))]


class Record(dict):
    def stacks_in(self, function, metric="heap"):
        return [
            stack
            for stack in self["stacks"]
            if stack["metric"] == metric and functions(stack["frames"])[:1] == [function]
        ]

    def levels(self, function, metric="heap"):
        """What the function's stacks held before the loop, at its end and at exit."""
        stacks = self.stacks_in(function, metric)
        return tuple(sum(stack[key] for stack in stacks) for key in ("before", "last", "at_exit"))


def run(command, preload=(TRACKER,), status=0, iterations=ITERATIONS, **settings):
    """Returns a record for each process that wrote one."""
    with tempfile.TemporaryDirectory() as folder:
        settings.update(folder=folder, iterations=iterations)
        environment = {f"MEMSLOPE_{name.upper()}": str(value) for name, value in settings.items()}
        environment.update(PATH=os.environ["PATH"], LD_PRELOAD=" ".join(map(str, preload)))
        ended = subprocess.run(
            command, env=environment, cwd=PROGRAMS, capture_output=True, timeout=30, check=False
        )
        if ended.returncode != status:
            raise AssertionError(f"status {ended.returncode}: {ended.stderr.decode()}")
        return [
            Record(json.loads(subprocess.check_output([PROGRAMS / "stacks_dump", path])))
            for path in Path(folder).glob("*.stacks")
        ]
