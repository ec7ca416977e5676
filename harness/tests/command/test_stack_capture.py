"""The cached stacks are those that libunwind finds, over millions of allocations."""

import os
import re
import subprocess
import sys
import tempfile
import unittest

from preloaded import PROGRAMS, WORKLOADS
from support import main

CHECKER = PROGRAMS / "libstacks_cross_check.so"


@unittest.skipUnless(CHECKER.exists(), "this build takes its stacks from libunwind")
class CrossCheck(unittest.TestCase):
    def check(self, at_least, program, *arguments):
        if not os.path.exists(program):
            self.skipTest(f"{program} was not built: its library is not installed")
        environment = {**os.environ, "LD_PRELOAD": str(CHECKER), "PYTHONMALLOC": "malloc"}
        with tempfile.TemporaryDirectory() as folder:
            ended = subprocess.run(
                [program, *arguments],
                env=environment,
                cwd=folder,
                capture_output=True,
                text=True,
                check=False,
            )
        if ended.returncode == 77:
            self.skipTest(ended.stderr)
        self.assertEqual(ended.returncode, 0, ended.stderr)
        compared, differing = re.search(r"compared (\d+), differing (\d+)", ended.stderr).groups()
        self.assertEqual(int(differing), 0, ended.stderr)
        self.assertGreaterEqual(int(compared), at_least)

    def test_two_threads_on_random_paths(self):
        self.check(1_280_000, WORKLOADS / "storm_threads", "40000")

    def test_every_kind_of_frame(self):
        self.check(100_000, PROGRAMS / "stacks_odd_frames", "100000")

    def test_more_stacks_than_the_cache_holds(self):
        self.check(100_000, WORKLOADS / "many_stacks", "100000")

    def test_hdf5(self):
        self.check(50_000, WORKLOADS / "h5_loop", "1000")

    def test_libxml2(self):
        self.check(900_000, WORKLOADS / "xml_loop", "400")

    def test_python(self):
        self.check(50_000, sys.executable, "-c", "import asyncio, decimal, json")


if __name__ == "__main__":
    main()
