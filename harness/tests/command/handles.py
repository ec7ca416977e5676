"""What the tests of the handle counters share."""

import subprocess
import sys
import unittest

from support import SOURCE, CommandTest, program

PROGRAMS = SOURCE / "harness/tests/programs/handles"


def line_of(path, words):
    [number] = [n for n, line in enumerate(path.read_text().splitlines(), 1) if words in line]
    return number


def python_with(module):
    """Debian's modules are for its own Python, which may not be the one that runs the tests."""
    for python in (sys.executable, "/usr/bin/python3"):
        find = f"import importlib.util as u; exit(not u.find_spec('{module}'))"
        if subprocess.run([python, "-c", find], check=False).returncode == 0:
            return python
    raise unittest.SkipTest(f"{module} is not installed (apt: python3-{module})")


def python_loop(module, setup, step):
    """The command that runs `step` 300 times."""
    tick = f"import ctypes; tick = ctypes.CDLL('{program('libtick.so')}').tick"
    return python_with(module), "-c", f"{tick}\n{setup}\nfor _ in range(300): {step}; tick()"


class HandleTest(CommandTest):
    def handle_slopes(self, run):
        """Of the counters that moved at all."""
        return {
            name: metric["slope"]
            for name, metric in run.result["metrics"].items()
            if name.startswith(("mpi.", "hdf5.")) and metric["peak"] != 0
        }

    def probe(self, run, name):
        [probe] = [probe for probe in run.result["probes"] if probe["name"] == name]
        return probe

    def assert_none_left(self, run, probe):
        self.assertEqual(self.probe(run, probe).get("verdict"), "flat", run.text)
        self.assertEqual(self.handle_slopes(run), {})

    def assert_off(self, run, probe, reason):
        self.assertEqual(self.probe(run, probe)["state"], "off")
        self.assertRegex(run.text, f"are off: .*{reason}")
        self.assertEqual([name for name in run.result["metrics"] if name.startswith(probe)], [])
        self.assertNotIn("library", [finding["party"] for finding in run.result["blame"]])

    def assert_blames(self, run, party, evidence):
        finding = run.result["blame"][0]
        self.assertEqual((finding["party"], finding["evidence"]), (party, evidence), run.text)
        return finding
