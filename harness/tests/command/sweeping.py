"""Builds tests/fixtures/suite, a CMake project that knows nothing of memslope, and sweeps it."""

import shutil
import tempfile
from pathlib import Path

from languages import succeed
from support import SOURCE, CommandTest


class SweepTest(CommandTest):
    @classmethod
    def build_suite(cls, *options):
        folder = Path(tempfile.mkdtemp(prefix="memslope-test."))
        cls.addClassCleanup(shutil.rmtree, folder)
        cls.suite = folder / "build"
        source = SOURCE / "harness/tests/fixtures/suite"
        succeed("cmake", "-S", source, "-B", cls.suite, "-DCMAKE_BUILD_TYPE=Debug", *options)
        succeed("cmake", "--build", cls.suite)

    def sweep_words(self, *words):
        return ("sweep", "--json", "result.json", "--results", "results", *words)

    def sweep(self, *words, status, **options):
        words = ("--ctest", self.suite, "--iterations", 64, "-j", 2, *words)
        return self.memslope(*self.sweep_words(*words), status=status, **options)


def fates(run):
    """Each test's verdict, or why it has none."""
    return {test["name"]: test.get("obstacle", test["verdict"]) for test in run.result["tests"]}


def causes(run, *fields):
    return [tuple(cause[field] for field in fields) for cause in run.result["causes"]]
