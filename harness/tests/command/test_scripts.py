"""FILE.py and FILE.f90 as cases: run, scanned, installed for, and bundled."""

import json
import os
import shutil
import sys

from bundling import BundleTest
from languages import EXAMPLES, tool
from support import MPIS, main, mpi_environment

LOOP = """\
import sys
import memslope, store
from parts import size
for i in range(memslope.begin(9)):
    store.save(size.BYTES * ("clean" not in sys.argv))
    memslope.tick()
"""

LEAKING = "kept = None\ndef save(size):\n global kept\n if size: kept = (kept, bytes(size))\n"
FIXED = "def save(size):\n cycle = [bytes(size)]; cycle.append(cycle)\n"

HDF5_LOOP = """\
program spaces
    USE HDF5
    use, non_intrinsic :: memslope
    implicit none
    integer(hid_t) :: space
    integer :: i, error
    call h5open_f(error)
    do i = 1, memslope_begin(9)
        call h5screate_f(H5S_SCALAR_F, space, error)
        if (command_argument_count() > 0) call h5sclose_f(space, error)
        CALL MEMSLOPE_TICK()
    end do
end program
"""

CLIENT = """\
echo "$@" >> calls
[ "$1" = search ] && exec cat index.json
exit 1
"""


class Cases(BundleTest):
    def setUp(self):
        super().setUp()
        self.environment.update(XDG_CACHE_HOME=str(self.folder / "cache"), PYTHON=sys.executable)
        self.environment.pop("PYTHONPATH", None)
        self.write("loop.py", LOOP)
        self.write("parts/__init__.py", "")
        self.write("parts/size.py", "BYTES = 1000\n")

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def test_a_script_runs_and_its_bundle_shows_the_growth(self):
        self.write("store.py", LEAKING)
        result = self.keep("leak.json", "loop.py", "--iterations=512", status=1)
        self.assert_close(result["metrics"]["heap"]["slope"], 1090, 0.05)
        self.assertEqual(result["command"], ["loop.py"])
        self.keep("clean.json", "--iterations=512", "loop.py", "clean", status=0)

        bundle = self.unpack("leak.json", "clean.json")
        self.assertNotIn("never calls", self.packing.text)
        self.assertIn("```python\nimport sys", (bundle / "REPORT.md").read_text())
        python = {"PYTHON": sys.executable}
        self.assertIn("=> growing: heap", self.run_script(bundle, status=1, env=python))
        (bundle / "store.py").write_text(FIXED)
        self.run_script(bundle, status=0, env=python)

    def test_an_executable_script_keeps_its_interpreter_and_arguments(self):
        del self.environment["PYTHON"]
        self.script("own.py", 'echo "$@"')
        self.assertIn(
            "--iterations 5\n", self.measure("own.py", "--iterations", 5, status=4).stdout
        )

    def test_mistakes_are_named(self):
        self.assertIn("nothing.py", self.measure("nothing.py", status=2).stderr)
        self.assertIn("is a script", self.measure("--cflags=-O2", "loop.py", status=2).stderr)
        run = self.measure("loop.py", status=2, env={"PYTHON": "python0"})
        self.assertIn("python0 was not found; PYTHON names another", run.stderr)
        run = self.measure("--prefix=parts", "loop.py", status=2)
        self.assertIn("has neither bin/python3 nor a package that loop.py imports", run.stderr)

    def test_a_scan_finds_the_fix_and_notices_an_edit(self):
        self.write("old/store.py", LEAKING)
        self.write("new/lib/python3/site-packages/store.py", FIXED.replace("cycle.append", "id"))
        words = ["scan", "--prefix=old", "--prefix=new", "--iterations=256", "--json=result.json"]
        boundary = self.memslope(*words, "loop.py", status=0).result["boundaries"][0]
        self.assertEqual([boundary[key] for key in ("kind", "before")], ["fixed", "old"])

        self.write("new/lib/python3/site-packages/store.py", LEAKING)
        versions = self.memslope(*words, "loop.py", status=0).result["versions"]
        self.assertEqual(
            [(version["verdict"], version["cached"]) for version in versions],
            [("growing", True), ("growing", False)],
        )

    def test_conda_installs_what_is_imported(self):
        self.write(
            "needs.py",
            '\ufeff"""\r\nimport quoted\r\n"""\r\n'
            "import os, numpy.fft as fft, \\\r\n  h5py # import no\r\n"
            "try:\r\n    import optional\r\nexcept ImportError: pass\r\nimport parts.size\r\n"
            "if __name__ == '__main__':\r\n    from sklearn import svm; import netCDF4\r\n",
        )
        build = {"name": "h5py", "version": "3.1", "build": "nompi_py39"}
        self.write("index.json", json.dumps({"result": {"pkgs": [build]}}))
        (self.folder / "bin").mkdir()
        self.script("bin/micromamba", CLIENT)
        self.environment["PATH"] = f"{self.folder / 'bin'}:{os.environ['PATH']}"

        self.measure("--conda=h5py", "--libs=python=3.9 zarr", "needs.py", status=2)
        wanted = "h5py ==3.1 nompi* python=3.9 zarr numpy scikit-learn netcdf4\n"
        self.assertTrue((self.folder / "calls").read_text().endswith(wanted))
        run = self.measure("--conda=h5py", "--libs=other::zarr", "needs.py", status=2)
        self.assertIn("--libs: 'other::zarr' is not a conda package", run.stderr)

    def test_fortran_runs_and_its_bundle_shows_the_growth(self):
        tool("gfortran", "gfortran")
        shutil.copy(EXAMPLES / "history.f90", self.folder)
        result = self.keep("leak.json", "--iterations=512", "history.f90", status=1)
        self.assertEqual(result["metrics"]["heap"]["slope"], 256)
        self.assertEqual(list(self.folder.glob("*.mod")), [])
        self.assertIn("changes by 256 B", self.run_script(self.unpack("leak.json"), status=1))

    def test_fortran_finds_hdf5(self):
        tool("gfortran", "gfortran")
        tool("h5fc", "hdf5-helpers")
        self.write("spaces.F90", HDF5_LOOP)
        result = self.keep("leak.json", "--iterations=512", "spaces.F90", status=1)
        self.assertEqual(result["metrics"]["hdf5.ids"]["slope"], 1)
        bundle = self.unpack("leak.json")
        self.assertNotIn("never calls", self.packing.text)
        self.run_script(bundle, status=1)

    def test_fortran_finds_each_mpi(self):
        tool("gfortran", "gfortran")
        self.write("rank.f90", "use mpi_f08\ncall MPI_Init()\ncall MPI_Finalize()\nend\n")
        for mpi in MPIS:
            with self.subTest(mpi):
                run = self.measure(f"--mpi={mpi}", "rank.f90", status=4, env=mpi_environment(mpi))
                self.assertIn("never ticked", run.result["reason"])


if __name__ == "__main__":
    main()
