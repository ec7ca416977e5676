"""The marks from Fortran, C++ and Python, and the examples that use them."""

import os
import subprocess
import sys

from languages import BINDINGS, EXAMPLES, PYTHON_ENVIRONMENT, UNMARKED, python_with, succeed, tool
from support import SOURCE, CommandTest, main


class Compiled(CommandTest):
    def fortran(self, source):
        flags = ["-std=f2008", "-Wall", "-Wextra", "-Werror", "-g"]
        compiler = tool("gfortran", "gfortran")
        succeed(compiler, *flags, BINDINGS / "memslope.f90", source, "-o", "loop", cwd=self.folder)
        return self.folder / "loop"

    def test_a_fortran_loop(self):
        loop = self.fortran(EXAMPLES / "history.f90")
        run = self.measure("--iterations", 2000, loop, status=1)
        self.assertEqual((run.result["iterations"], run.metric("heap")["slope"]), (2000, 256))
        self.assertEqual(run.phase("solve"), 2000 * 256)
        self.assertIn("history.f90", run.text)
        self.measure(loop, "clean", status=0)

    def test_every_fortran_mark(self):
        loop = self.fortran(UNMARKED / "marks.f90")
        run = self.measure("--iterations", 300, loop, status=1)
        self.assertEqual(run.metric("padded")["slope"], 1)
        self.assert_close(run.metric("wide")["slope"], 2**33, 1e-5)
        self.assertEqual({phase["name"] for phase in run.result["phases"]}, {"padded"})
        self.assertEqual(self.measure(loop, "skip", status=77).result["reason"], "no such device")

        self.assertEqual(succeed(loop, env={**os.environ, "MEMSLOPE_HOOKS_V1": "x"}), "20\n")
        alone = subprocess.run([loop, "skip"], capture_output=True, text=True, check=False)
        self.assertEqual(alone.returncode, 77)
        self.assertIn("skipped: no such device\n", alone.stderr)

    def test_a_cxx_loop(self):
        flags = ["-std=c++11", "-Wall", "-Wextra", "-Werror", "-I", SOURCE / "harness/include"]
        succeed(tool("c++", "g++"), *flags, EXAMPLES / "registry.cpp", "-o", self.folder / "loop")
        run = self.measure("--iterations", 1000, "./loop", status=1)
        self.assertEqual(run.metric("listeners")["slope"], 1)
        self.assertEqual(run.verdicts()["heap"], "growing")
        self.measure("./loop", "clean", status=0)


class Python(CommandTest):
    def setUp(self):
        super().setUp()
        self.environment.update(PYTHON_ENVIRONMENT)
        self.environment.pop("PYTHONMALLOC", None)

    def loop(self, body, *options, status):
        text = f"import memslope\nkept = []\nfor i in range(memslope.begin(9)):\n {body}\n"
        return self.measure(
            *options, sys.executable, "-c", text + " memslope.tick()", status=status
        )

    def h5py(self, *options, mode, status):
        command = [python_with("h5py"), EXAMPLES / "h5py_loop.py", mode]
        return self.measure(*options, *command, status=status)

    def test_small_objects_are_not_hidden(self):
        run = self.loop("kept = (kept, None)", "--iterations", 2000, status=1)
        self.assert_close(run.metric("heap")["slope"], sys.getsizeof((None, None)), 0.15)

    def test_the_users_allocator_setting_stands(self):
        self.environment["PYTHONMALLOC"] = "pymalloc"
        run = self.measure("sh", "-c", "echo $PYTHONMALLOC", status=4)
        self.assertEqual(run.stdout.splitlines()[0], "pymalloc")

    def test_phases_gauges_and_skip(self):
        body = "memslope.phase('é'); memslope.gauge('wide', i << 33)"
        run = self.loop(body, "--iterations", 300, status=1)
        self.assert_close(run.metric("wide")["slope"], 2**33, 1e-5)
        self.assertEqual({phase["name"] for phase in run.result["phases"]}, {"é"})
        self.assertEqual(self.loop("memslope.skip('no GPU')", status=77).result["reason"], "no GPU")

    def test_does_nothing_without_memslope(self):
        text = "import memslope as m; m.tick(); m.phase('a'); m.gauge('b', 1); print(m.begin(7))"
        environment = {**self.environment, "MEMSLOPE_HOOKS_V1": "x"}
        self.assertEqual(succeed(sys.executable, "-c", text, env=environment), "7\n")

    def test_an_h5py_loop_that_keeps_its_objects(self):
        marked = self.h5py("--iterations", 500, mode="keep", status=1)
        self.assertIn("libhdf5", marked.result["sites"][0]["library"])
        self.assertGreaterEqual(marked.metric("hdf5.ids")["slope"], 1)

        options = ["--iterations", 500, "--no-stacks", "--tick-on", "H5Dwrite"]
        called = self.h5py(*options, mode="keep", status=1)
        self.assertEqual(called.result["iterations"], 500)
        self.assert_close(called.metric("heap")["slope"], marked.metric("heap")["slope"], 0.05)

    def test_handles_from_several_calls_are_totalled(self):
        text = "from h5py import h5s\nkept = []\nfor _ in range(200):\n"
        text += " kept += h5s.create(h5s.SCALAR), h5s.create_simple((1,))"
        command = [python_with("h5py"), "-c", text]
        run = self.measure("--tick-on", "H5Screate_simple", *command, status=1)
        self.assertIn("leaves 1 HDF5 identifier per iteration", run.text)
        total = run.metric("hdf5.ids")["slope"]
        self.assertGreaterEqual(total, 2)
        self.assertIn(f"In all, hdf5.ids grows {total:g} per iteration.", run.text)

    def test_an_h5py_loop_that_does_not(self):
        self.h5py("--iterations", 4000, "--tick-on", "H5Dwrite", mode="clean", status=0)

    def test_says_that_h5py_never_calls_h5fclose(self):
        command = [python_with("h5py"), "-c", "import h5py; h5py.File('a.h5', 'w').close()"]
        run = self.measure("--tick-on", "H5Fclose", *command, status=4)
        self.assertIn("h5py closes files in another way", run.result["reason"])


if __name__ == "__main__":
    main()
