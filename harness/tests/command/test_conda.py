"""--conda, with a stand-in for the client: the tests have no network."""

import json
import os
import shutil

from planted_library import LibraryTest, boundaries, column, leaking
from support import main

BUILDS = [
    {"name": "pool", "version": version, "build": build}
    for version in ("1.10.0", "1.9.2", "1.9.1", "1.8", "2.0")
    for build in ("mpi_mpich_h1_0", "nompi_h2_100")
]

# Its words: ACTION --override-channels -c conda-forge, then -y -q -p PREFIX "pool ==VERSION BUILD".
CLIENT = """\
echo "$*" >> calls
[ "$1" = search ] && echo 'a warning' >&2 && exec cat index.json
mkdir -p "$8/conda-meta"
version=${9#*==}
cp -r "release-${version% *}"/* "$8" 2>/dev/null || { echo 'nothing provides libold'; exit 1; }
"""


class Conda(LibraryTest):
    def setUp(self):
        super().setUp()
        (self.folder / "bin").mkdir()
        self.script("bin/micromamba", CLIENT)
        self.environment["PATH"] = f"{self.folder / 'bin'}:{os.environ['PATH']}"
        self.write("index.json", json.dumps({"result": {"pkgs": BUILDS}}))

    def calls(self):
        return (self.folder / "calls").read_text().splitlines()

    def test_releases_are_ordered_installed_once_and_skipped_if_they_fail(self):
        for version, size in (("1.9.1", 0), ("1.9.2", 0), ("1.10.0", 64), ("2.0", 64)):
            self.install(f"release-{version}", leaking(size))
        run = self.hunt("scan", "--conda=pool")
        self.assertEqual(column(run, "version"), ["1.8", "1.9.1", "1.9.2", "1.10.0", "2.0"])
        self.assertEqual(boundaries(run), [("introduced", "1.9.2", "1.10.0")])
        self.assertIn("1.8 was skipped: micromamba create failed: nothing provides", run.stdout)
        for call in self.calls():
            self.assertIn(" --override-channels -c conda-forge ", call)
        self.assertTrue(self.calls()[-1].endswith("pool ==2.0 nompi*"))

        before = self.calls()
        run = self.hunt("bisect", "--conda=pool", "--versions=2.0,1.9.1,1.9.5", "--libs=-lpool")
        self.assertEqual(boundaries(run), [("introduced", "1.9.1", "2.0")])
        self.assertIn("conda-forge has no pool 1.9.5", run.stdout)
        run = self.measure("--conda=pool=1.10", "--iterations=512", "case.c", status=1)
        self.assertEqual(run.metric("heap")["slope"], 64)
        self.assertEqual(self.calls(), before)

    def test_ranges_and_condas_own_format(self):
        self.write("index.json", json.dumps({"pool": BUILDS}, indent=2))
        for bounds, versions in (
            (["--to=1.9"], "1.8 1.9.1 1.9.2"),
            (["--from=1.9.2", "--to=1.99"], "1.9.2 1.10.0"),
            (["--from=2.0", "--to=1.10.0"], "1.10.0 2.0"),
        ):
            run = self.memslope("scan", "--conda=pool", "--list", *bounds, status=0)
            self.assertEqual(run.stdout.split(), versions.split())

    def test_an_old_list_serves_offline(self):
        self.memslope("scan", "--conda=pool", "--list", status=0)
        os.utime(self.cache / "memslope/conda/pool.json", (0, 0))
        (self.folder / "index.json").unlink()
        self.assertIn("2.0", self.memslope("scan", "--conda=pool", "--list", status=0).stdout)
        self.assertEqual(len(self.calls()), 2)

    def test_an_mpi_case_gets_an_mpi_build(self):
        self.write("case.c", "#include <mpi.h>\n#include <hdf5.h>\n")
        self.measure("--conda=pool=2.0", "case.c", status=2)
        self.assertTrue(self.calls()[-1].endswith("==2.0 mpi_mpich_* hdf5 * mpi_mpich_* mpich"))

    def test_mistakes_are_named(self):
        for words, message in (
            (["--conda=../pool"], "is not a conda package"),
            (["--conda=other"], "has no package named other"),
            (["--conda=pool", "--from=3"], "they run from 1.8 to 2.0"),
        ):
            self.assertIn(message, self.hunt("scan", *words, status=2).stderr)

        shutil.rmtree(self.cache)
        env = {"PATH": str(self.folder / "tmp"), "MAMBA_EXE": "", "CONDA_EXE": ""}
        run = self.hunt("scan", "--conda=pool", status=2, env=env)
        self.assertIn("needs micromamba, mamba or conda", run.stderr)


if __name__ == "__main__":
    main()
