"""Cyclic garbage and the interpreter's caches are no growth, and a leak beside them still is."""

import os
import sys
import textwrap
import unittest

from languages import python_with
from support import CommandTest, main

# PYTHON names another version to try.
PYTHON = os.environ.get("PYTHON", sys.executable)

START = """\
import functools, gc, os, sys, threading, time
import memslope

class Node:
    def __init__(self, size=100):
        self.itself, self.data = self, bytes(size)

def fill_type_cache(i):
    getattr(Node, "name" + str(i), None)

kept = []
"""

# Each iteration's Node is alive during a collection, so it waits in the oldest generation.
UNTIDY = "fill_type_cache(i); node = Node(); gc.collect(1)"


class Garbage(CommandTest):
    def python(self, text, *options, status):
        (self.folder / "loop.py").write_text(START + textwrap.dedent(text))
        return self.measure(*options, "--", PYTHON, "-S", "loop.py", status=status)

    def marked(self, body, count, *options, status, before=""):
        text = f"{before}\nfor i in range(memslope.begin(9)):\n {body}\n memslope.tick()"
        return self.python(text, "--iterations", count, *options, status=status)

    def unmarked(self, body, count, status, before=""):
        text = f"{before}\nfor i in range({count}):\n {body}\n os.getppid(); time.sleep(0.001)"
        return self.python(text, "--tick-on", "getppid", status=status)

    def notes(self, run):
        return " ".join(run.result["notes"])

    def test_sixteen_slow_steps_pass(self):
        run = self.marked(UNTIDY + "; time.sleep(0.01)", 16, status=0)
        self.assertNotIn("garbage", run.text)

    def test_many_fast_steps_pass(self):
        self.marked("fill_type_cache(i); node = Node()", 100_000, status=0)

    def test_ticks_on_calls_pass(self):
        self.unmarked(UNTIDY, 200, status=0)

    def test_the_clock_passes(self):
        text = f"for i in range(300):\n {UNTIDY}; node.data = bytes(1000); time.sleep(0.002)"
        run = self.python(text, "--tick-every", "10ms", status=None)
        self.assertNotEqual(run.metric("heap")["verdict"], "growing", run.text)

    def test_a_worker_passes(self):
        before = f"def work(i):\n {UNTIDY}; time.sleep(0.002)\nimport multiprocessing\n"
        before += "pool = multiprocessing.get_context('fork').Pool(1)"
        run = self.marked("pool.apply(work, [i])", 200, before=before, status=None)
        self.assertNotEqual(run.metric("heap")["verdict"], "growing", run.text)

    def test_a_leak_beside_them_has_its_own_slope(self):
        body = UNTIDY + "; kept = (kept, bytes(1000))"
        size = sys.getsizeof((0, 0)) + sys.getsizeof(bytes(1000))
        for run in (
            self.marked(body + "; time.sleep(0.001)", 200, status=1),
            self.unmarked(body, 200, status=1),
        ):
            self.assert_close(run.metric("heap")["slope"], size, 0.05)
            self.assertNotIn("garbage", run.text)

    def test_a_dictionary_that_changes_size_passes_and_hides_little(self):
        body = "table = bytes(9000 * (i * i // 7 // 100 % 3)); time.sleep(0.001)"
        run = self.marked(body, 100, status=0)
        self.assertLess(run.metric("heap")["floor"], 1311)
        self.marked(body + "; kept = (kept, bytes(1311))", 100, status=1)

    def test_objects_from_before_the_loop_may_become_garbage(self):
        before = "kept = [Node(2000) for _ in range(1000)]"
        run = self.marked(
            "kept[i] = Node(2000); time.sleep(0.003)", 300, before=before, status=None
        )
        self.assertNotEqual(run.metric("heap")["verdict"], "growing", run.text)

    def test_large_garbage_is_told_with_its_cure(self):
        run = self.marked("Node(500_000); time.sleep(0.002)", 256, status=0)
        garbage = run.result["garbage"]
        self.assert_close(garbage["slope"], 500_000, 0.1)
        self.assertGreater(garbage["peak"], 60 * 500_000)
        self.assertEqual(garbage["classes"], ["Node"])
        self.assertRegex(self.notes(run), r"cyclic garbage .* MB of it piles up.*gc\.collect\(\)")

    def test_a_leak_behind_large_garbage(self):
        run = self.unmarked("Node(2_000_000); kept = (kept, bytes(1000))", 200, status=1)
        self.assert_close(run.metric("heap")["slope"], 1100, 0.1)
        self.assertGreater(run.result["garbage"]["peak"], 16e6)

    def test_a_collector_that_is_off_stays_off(self):
        run = self.marked("Node()", 300, before="gc.disable()", status=1)
        self.assertIn("has turned Python's collector off", self.notes(run))

    def test_a_loop_in_a_thread_passes_or_says_why_not(self):
        text = f"""
            def work():
                for i in range(200):
                    {UNTIDY}; os.getppid(); time.sleep(0.001)
            thread = threading.Thread(target=work)
            thread.start(); print(sys.version_info >= (3, 12)); thread.join()
        """
        run = self.python(text, "--tick-on", "getppid", status=None)
        if run.stdout.startswith("True"):
            self.assertEqual(run.status, 0, run.text)
        else:
            self.assertIn("could not collect cyclic garbage", self.notes(run))

    def test_collections_pass_over_what_was_there_before(self):
        before = "kept = [[] for _ in range(50_000)]\nseen = []\n"
        before += "def note(phase, _):\n seen[:] = [max([len(gc.get_objects()), *seen])]"
        body = "gc.callbacks += [note] * (i == 0); time.sleep(0.005); i == 15 and print(*seen)"
        run = self.marked(body, 16, before=before, status=None)
        self.assertLess(int(run.stdout.split()[0]), 1000)

    def test_the_programs_own_collection_and_exit_see_every_object(self):
        text = """
            class Noisy(Node):
                def __del__(self, write=os.write):
                    write(1, b"freed ")
            first, second = Noisy(), Noisy()
            for i in range(memslope.begin(9)):
                memslope.tick()
            del first
            gc.collect()
            os.write(1, b"collected ")
            gc.disable()
        """
        run = self.python(text, "--iterations", 16, status=None)
        self.assertTrue(run.stdout.startswith("freed collected freed "), run.text)

    def test_only_an_lru_cache_with_a_limit_is_bounded(self):
        cache = "@functools.lru_cache({})\ndef square(name, i):\n return {}"
        body = "square('key' * 9 + str(i), i + 1000){}"
        nested = "(name + 'x', (i * i,))"

        run = self.marked(body.format(""), 500, before=cache.format(9999, nested), status=None)
        if any("pointers" in note for note in run.result["notes"]):
            raise unittest.SkipTest("the search for pointers is not allowed here")
        self.assertEqual(run.status, 0, run.text)
        self.assertEqual(run.result["caches"][0]["name"], "lru_cache")
        for limit, result, use in (
            (None, "i * i", ""),
            (10**8, "i * i", ""),
            (9999, "[]", ".append(bytes(100))"),
        ):
            run = self.marked(body.format(use), 500, before=cache.format(limit, result), status=1)
            self.assertFalse(run.result["sites"][0]["lost"], run.text)

    def test_the_caches_of_numpy_and_pandas_are_bounded(self):
        for module, before, body, name in (
            ("numpy", "", "numpy.empty(i + 1, 'u1')", "cache of small NumPy arrays"),
            ("pandas", "index = pandas.Index([1.0])", "index[:]", "dead references in pandas"),
        ):
            with self.subTest(module):
                python = os.environ.get("PYTHON") or python_with(module)
                text = f"import memslope, {module}\n{before}\n"
                if module == "pandas":
                    text += "if not hasattr(getattr(index, '_references', 0), 'clear_counter'):\n"
                    text += " memslope.skip('this pandas is older than 2.1.2')\n"
                text += f"for i in range(memslope.begin(9)):\n {body}\n memslope.tick()"
                run = self.measure("--iterations", 400, python, "-c", text, status=None)
                if run.status == 77:
                    raise unittest.SkipTest(run.result["reason"])
                self.assertEqual(run.status, 0, run.text)
                self.assertEqual(run.result["caches"][0]["name"], name)


if __name__ == "__main__":
    main()
