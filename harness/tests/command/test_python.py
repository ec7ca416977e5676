"""Python's frames in stacks, and who is blamed. ci/pythons runs this on every supported version."""

import json
import os
import shutil
import sys
import unittest
from pathlib import Path

from bundling import BundleTest
from languages import BINDINGS, PYTHON_ENVIRONMENT, python_with, succeed, tool
from support import SOURCE, CommandTest, main

PROGRAMS = SOURCE / "harness/tests/programs/python"
PYTHON = os.environ.get("MEMSLOPE_TEST_PYTHON", sys.executable)


def line_of(path, text):
    [line] = [n for n, words in enumerate(path.read_text().splitlines(), 1) if text in words]
    return line


def python_frames(site):
    return [frame for frame in site["frames"] if frame.get("language") == "python"]


class PythonTest(CommandTest):
    def setUp(self):
        super().setUp()
        packages = self.folder / "site-packages"
        (packages / "depot").mkdir(parents=True)
        shutil.copy(PROGRAMS / "depot.py", packages / "depot/__init__.py")
        (packages / "the_depot-1.2.3.dist-info").mkdir()
        (packages / "the_depot-1.2.3.dist-info/RECORD").write_text("depot/__init__.py,,\n")
        self.environment.update(PYTHON_ENVIRONMENT)
        self.environment["PYTHONPATH"] += f":{packages}"
        self.environment.pop("PYTHONMALLOC", None)

    def write_loop(self, setup, step):
        """The step is on line 4."""
        text = f"import memslope\n{setup}\nfor _ in range(memslope.begin(100)):\n"
        (self.folder / "loop.py").write_text(f"{text}    {step}\n    memslope.tick()\n")

    def run_script(self, script, *options, status=1, python=PYTHON):
        return self.measure("--iterations", 64, *options, "--", python, script, status=status)

    def site_of_size(self, run, size):
        [site] = [site for site in run.result["sites"] if abs(site["slope"] - size) < 2000]
        return site

    def parties(self, run):
        return {(one["party"], one["library"], one.get("held_by")) for one in run.result["blame"]}


class Frames(PythonTest):
    def test_they_agree_with_traceback(self):
        run = self.run_script(PROGRAMS / "frames.py", "--no-holders")
        expected = json.loads((self.folder / "expected.json").read_text())
        found = [
            [[one["function"].split(".")[-1], one["file"], one["line"]] for one in python_frames(s)]
            for s in run.result["sites"]
            if s["slope"] > 9000
        ]
        self.assertEqual(len(expected), 11)
        shown = [[one for one in stack if "importlib" not in one[1]] for stack in expected.values()]
        self.assertCountEqual(found, shown)

        # Native frames lie between them, and the interpreter's are gone.
        frames = self.site_of_size(run, 60_000)["frames"]
        names = [frame["function"] for frame in frames]
        libc = [index for index, frame in enumerate(frames) if frame["module"].startswith("libc.")]
        self.assertLess(names.index("compare"), libc[0])
        self.assertLess(libc[-1], names.index("sort"))
        self.assertNotRegex(" ".join(frame["module"] for frame in frames), r"(^| |lib)python")

    def test_a_dictionary_from_a_free_list_is_at_the_line_that_keeps_it(self):
        step = "kept.append({'pair': (_, _)})\n    dropped = {'pair': (_, 0)}"
        self.write_loop("kept = []", step)
        run = self.measure("--iterations", 1000, "--no-holders", "--", PYTHON, "loop.py", status=1)
        at_line = sum(site["slope"] for site in run.result["sites"] if site["caller"]["line"] == 4)
        # Before 3.11, the table of keys is still recycled.
        is_old = succeed(PYTHON, "-c", "import sys; print(sys.version_info < (3, 11))") == "True\n"
        self.assertGreater(at_line, (0.25 if is_old else 0.85) * run.metric("heap")["slope"])

    def test_small_objects_are_seen_though_python_ignores_its_environment(self):
        self.write_loop("kept = []", "kept.append(bytes(200))")
        shutil.copy(BINDINGS / "memslope.py", self.folder)
        run = self.measure("--iterations", 64, "--", PYTHON, "-E", "loop.py", status=1)
        self.assertGreater(run.result["sites"][0]["slope"], 200)

    def test_by_the_clock_in_a_worker_that_was_forked(self):
        (self.folder / "pool.py").write_text(
            "import multiprocessing, time\nkept = []\n"
            "def work(): kept.append(bytearray(500_000))\n"
            "with multiprocessing.get_context('fork').Pool(1) as pool:\n"
            "    for _ in range(100): pool.apply(work); time.sleep(0.01)\n"
        )
        run = self.memslope("job", "--", PYTHON, "pool.py", status=None)  # the peak has it anyway
        self.assertIn("in the program, at work (pool.py:3)", run.text)

    def test_a_jobs_tear_down_makes_neither_a_growing_line_nor_a_cache(self):
        (self.folder / "rows.py").write_text(
            "import time\n"
            "time.sleep(0.05); *spare, rows = [[] for _ in range(100)]\n"
            "time.sleep(0.05); del spare\n"
            "for _ in range(200):\n"
            "    row = bytes(50_000); time.sleep(0.005)\n"
            "    rows.append(row)\n"
            "del rows; time.sleep(0.05)\n"
        )
        command = (self.stepped(PYTHON), "-S", "rows.py")
        run = self.measure("--tick-every", "5ms", "--", *command, status=1)
        self.assertIn("held by rows in rows.py, which grows at rows.py:6", run.text)
        self.assertNotIn("--capacity", run.text)

    def test_daemon_threads_that_allocate_while_python_ends(self):
        setup = "import ctypes, threading; libc = ctypes.CDLL(None)"
        setup += "; work = lambda: [libc.getpwnam(b'root') for _ in iter(int, 1)]"
        setup += "; [threading.Thread(target=work, daemon=True).start() for _ in range(1)]"
        self.write_loop(setup, "pass")
        run = self.run_script("loop.py", "--no-holders", status=None)
        self.assertNotEqual(run.result["verdict"], "failed", run.text)

    def test_an_unknown_version_has_native_stacks_and_a_note(self):
        source = '#include <stdlib.h>\n#include "memslope.h"\nvoid *volatile kept;\n'
        source += 'const char *Py_GetVersion(void) { return "3.99.0 (main)"; }\n'
        source += "int main(void) { for (long n = memslope_begin(64); n--; memslope_tick())\n"
        (self.folder / "future.c").write_text(source + "kept = malloc(100); }\n")
        include = f"-I{SOURCE}/harness/include"
        succeed(tool("cc", "gcc"), "-rdynamic", include, "future.c", cwd=self.folder)
        run = self.measure("--iterations", 64, "--", "./a.out", status=1)
        self.assertIn("no lines of Python: Python 3.99.0 is not a release", run.text)
        self.assertEqual(run.result["sites"][0]["caller"]["function"], "main")

    def test_an_extension_has_its_own_lines(self):
        ask = "import sysconfig as s; print(s.get_path('include'), s.get_config_var('EXT_SUFFIX'))"
        include, suffix = succeed(PYTHON, "-c", ask).split()
        if not (Path(include) / "Python.h").exists():
            raise unittest.SkipTest("Python.h is not installed (apt: python3-dev)")
        source = PROGRAMS / "extension.c"
        flags = ["-g", "-shared", "-fPIC", f"-I{include}", "-o", self.folder / f"extension{suffix}"]
        succeed(tool("cc", "gcc"), source, *flags)
        step = "extension.smooth(values)\n    extension.plan()"
        self.write_loop("import extension; values = bytearray(8000)", step)

        run = self.run_script("loop.py")
        for function, call, line in ("smooth", '"copy"', 4), ("plan", "calloc(", 5):
            self.assertIn(f"in extension, under {function}, called from loop.py:{line}", run.text)
            self.assertIn(f"in {function} (extension.c:{line_of(source, call)})", run.text)
        self.assertIn("The fault is in extension", run.text)

    def test_a_flame_graph_and_suppressions_have_the_lines(self):
        self.write_loop("import depot", "depot.remember(5000)")
        run = self.run_script("loop.py", "--no-holders")
        (self.folder / "case.json").write_text(json.dumps(run.result))
        self.memslope("report", "--folded", "folded.txt", "case.json", status=None)
        self.assertRegex(
            (self.folder / "folded.txt").read_text(),
            r"<module> \(loop.py:4\);remember \(__init__.py:\d+\);make \(__init__.py:\d+\) 5\d\d\d",
        )
        valgrind = "{\nname\nMemcheck:Leak\n...\n%s\n}\n"
        for text in "leak:remember", valgrind % "src:loop.py:4\n...\nfun:PyEval_EvalCode":
            (self.folder / "known.supp").write_text(text)
            # Long enough that what one late collection frees could hide no growth.
            options = ("--iterations", 2048, "--no-holders", "--suppress", "known.supp")
            run = self.run_script("loop.py", *options, status=0)
            self.assertEqual(run.result["suppressed"][0]["caller"]["line"], 4)

    def test_what_suppressions_leave_may_be_as_noisy_as_any_script(self):
        setup = "import depot, random; random.seed(1)"
        self.write_loop(setup, "depot.remember(5000); last = bytes(random.randrange(20000, 30000))")
        (self.folder / "known.supp").write_text("leak:remember")
        self.run_script("loop.py", "--iterations", 128, "--suppress", "known.supp", status=0)


class Blame(PythonTest, BundleTest):
    def test_each_kind_of_variable_is_named(self):
        shutil.copy(PROGRAMS / "holders.py", self.folder)
        run = self.run_script("holders.py")
        for size, symbol, function, module in (
            (10_000, "rows", None, "holders.py"),
            (20_000, "Monitor.shared", None, "holders.py"),
            (30_000, "Monitor.history", None, "holders.py"),
            (40_000, "Gauge.readings", None, "holders.py"),
            (50_000, "pending", "main", "holders.py"),
            (60_000, "_registry", None, "__init__.py"),
            (70_000, "store._items", "main", "holders.py"),
            (80_000, "records", "main", "holders.py"),
        ):
            holder = self.site_of_size(run, size)["holders"][0]
            found = holder["symbol"], holder["function"], holder["module"]
            self.assertEqual(found, (symbol, function, module))
            self.assertGreater(holder["share"], 0.9)

        parties = self.parties(run)
        self.assertIn(("caller", "depot", "pending"), parties)
        self.assertIn(("library", "depot", "_registry"), parties)
        self.assertIn(("unknown", "depot", "store._items"), parties)

    def test_a_package_that_lists_its_live_objects_is_not_blamed_for_them(self):
        self.write_loop("import depot; kept = []", "kept.append(depot.Listed())")
        run = self.run_script("loop.py")
        self.assertEqual(run.result["sites"][0]["holders"][0]["symbol"], "_live")
        expected = {("caller", "depot", "kept"), ("unknown", "depot", "_live")}
        self.assertEqual(self.parties(run), expected)
        self.assertIn("keeps most of the memory, in _live", " ".join(run.stdout.split()))

    def test_a_package_is_named_with_its_version_everywhere(self):
        self.write_loop("import depot", "depot.remember(5000)")
        self.run_script("loop.py", "--baseline", "base.json", "--update-baseline", status=0)
        baseline = json.loads((self.folder / "base.json").read_text())
        libraries = baseline["entries"][0]["libraries"]
        self.assertEqual((sorted(libraries), libraries["depot"]), (["depot", "python"], "1.2.3"))

        run = self.run_script("loop.py")
        self.assertIn("in depot, under remember, called from loop.py:4", run.text)
        self.assertIn("held by _cache in depot/__init__.py", run.text)
        self.assertIn("depot 1.2.3 keeps the objects, in _cache.", run.text)
        (self.folder / "case.json").write_text(json.dumps(run.result))
        report = (self.unpack("case.json") / "REPORT.md").read_text()
        self.assertRegex(report, r"^# depot 1.2.3: heap grows 5(\.\d)? kB per iteration")
        self.assertIn("For the maintainers of depot 1.2.3", report)
        self.assertNotIn(str(self.folder), report)

        # An entry from before packages were recorded is still for this very platform.
        baseline["entries"][0].update(libraries={}, builds={})
        (self.folder / "base.json").write_text(json.dumps(baseline))
        run = self.run_script("loop.py", "--no-holders", "--baseline", "base.json", status=0)
        self.assertEqual(run.result["baseline"]["match"], "exact")

    def test_handles_are_put_down_to_the_scripts_line(self):
        self.write_loop("from h5py import h5s; kept = []", "kept.append(h5s.create(h5s.SCALAR))")
        run = self.run_script("loop.py", python=python_with("h5py"))
        self.assertIn("created by H5Screate at loop.py:4", run.text)
        self.assertIn("h5py", [library["name"] for library in run.result["libraries"]])


if __name__ == "__main__":
    main()
