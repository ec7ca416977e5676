"""What the end-to-end tests share. To run one by hand: python3 test_NAME.py [-k PATTERN]."""

import atexit
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path


def without_spaces(folder):
    """Tests put built files in scripts and in LD_PRELOAD, which has no way to quote a space."""
    if " " not in str(folder):
        return folder
    link = Path(tempfile.mkdtemp(prefix="memslope-test.")) / "build"
    link.symlink_to(folder)
    atexit.register(shutil.rmtree, link.parent)
    return link


SOURCE = Path(__file__).resolve().parents[3]
BUILD = without_spaces(Path(os.environ.get("MEMSLOPE_BUILD", SOURCE / "build")))
MEMSLOPE = BUILD / "bin" / "memslope"
MPIS = json.loads((BUILD / "harness/tests/command/mpis.json").read_text())

# For a script that is measured by the real clock.
AWAIT_TICK = 'until [ -e "$(echo "$MEMSLOPE_FOLDER"/*.record)" ]; do sleep 0.05; done'


def program(name):
    """A program of harness/tests/programs. Skips the test if its library is not installed."""
    path = BUILD / "harness/tests/programs" / name
    reason = path.with_name(path.name + ".missing")
    if reason.exists():
        raise unittest.SkipTest(reason.read_text())
    return path


def mpi_environment(name):
    """Keeps that MPI on shared memory and loopback. Skips the test if it is not installed."""
    if MPIS[name]["missing"]:
        raise unittest.SkipTest(MPIS[name]["missing"])
    return dict(setting.split("=", 1) for setting in MPIS[name]["environment"])


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    result: dict  # the JSON, or None if none was written

    @property
    def text(self):
        return self.stdout + self.stderr

    def metric(self, name):
        return self.result["metrics"][name]

    def verdicts(self):
        metrics = self.result["metrics"]
        return {name: metric["verdict"] for name, metric in metrics.items() if metric["gated"]}

    def phase(self, name, metric="heap", rank=0):
        return sum(
            phase["change"]
            for phase in self.result["phases"]
            if (phase["name"], phase["metric"], phase["rank"]) == (name, metric, rank)
        )


class CommandTest(unittest.TestCase):
    """Each test has a folder of its own, and fails if memslope leaves a scratch folder behind."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="memslope-test.")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        (self.folder / "tmp").mkdir()
        self.environment = {**os.environ, "TMPDIR": str(self.folder / "tmp")}
        self.environment.pop("MEMSLOPE_UPDATE_BASELINES", None)  # meant for the reproducers

    def tearDown(self):
        for folder in (self.folder, self.folder / "tmp"):
            self.assertEqual(list(folder.glob("memslope.??????")), [])

    def start(self, *words, env=None, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [str(word) for word in (MEMSLOPE, *words)],
            cwd=self.folder,
            env={**self.environment, **(env or {})},
            encoding="utf-8",
            errors="replace",
            **{**pipes, **options},
        )

    def finish(self, process, status):
        stdout, stderr = process.communicate()
        saved = self.folder / "result.json"
        result = json.loads(saved.read_text()) if saved.exists() else None
        if status is not None:
            self.assertEqual(process.returncode, status, f"\n{stdout}{stderr}")
        return Run(process.returncode, stdout, stderr, result)

    def memslope(self, *words, status, **options):
        """Runs the command and checks its exit status, unless that is None."""
        (self.folder / "result.json").unlink(missing_ok=True)
        return self.finish(self.start(*words, **options), status)

    def measure(self, *words, status, **options):
        """memslope run, with the result loaded."""
        return self.memslope("run", "--json", "result.json", *words, status=status, **options)

    def script(self, name, text):
        path = self.folder / name
        path.write_text("#!/bin/sh\n" + text + "\n")
        path.chmod(0o755)
        return path

    def stepped(self, command):
        """A wrapper that puts a binary, of one thread and process, on programs/stepped_clock.c."""
        clock = program("libstepped_clock.so")
        return self.script("stepped", f'LD_PRELOAD="$LD_PRELOAD:{clock}" exec "{command}" "$@"')

    def assert_close(self, actual, expected, share=0.01):
        self.assertAlmostEqual(actual, expected, delta=abs(expected) * share)


def main():
    """Exits 77 if every test was skipped, so that CTest does not count that as a pass."""
    result = unittest.main(exit=False, verbosity=2).result
    for reason in sorted({reason.strip() for _, reason in result.skipped}):
        print("skipped:", reason)  # for ci/test
    if not result.wasSuccessful() or result.testsRun == 0:
        sys.exit(1)
    sys.exit(77 if len(result.skipped) >= result.testsRun else 0)
