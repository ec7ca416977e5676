"""Files that earlier releases wrote. Never change them: a new format gets new ones."""

import json
import shutil
import subprocess
import tarfile

from bundling import BundleTest
from planted_library import LibraryTest, leaking
from support import SOURCE, main

FIXTURES = SOURCE / "harness/tests/fixtures"
RUN, BISECT = FIXTURES / "result-format-1.json", FIXTURES / "bisect-format-1.json"


class Format1(LibraryTest, BundleTest):
    def test_a_run_is_drawn_whole(self):
        text = self.memslope("report", RUN, status=0).stdout
        self.assertIn("heap grows 1.3 kB per iteration", text)
        self.assertIn("under nc_open, called from netcdf_open.c:51", text)

        for option, expected in (
            ("--html", "H5Fget_create_plist"),
            ("--markdown", "hdf5.ids"),
            ("--csv", "2048"),
            ("--folded", "main;nc_open"),
        ):
            self.memslope("report", RUN, option, "drawn", status=0)
            self.assertIn(expected, (self.folder / "drawn").read_text())

    def test_every_other_kind_of_result_is_drawn(self):
        for kind, expected in (
            ("bisect", "fixed in 4.9.3"),
            ("scan", "introduced after pool-1.0, by pool-1.2 at the latest: heap grows 100 B"),
            ("fit", "rss_kb grows 4 kB per iteration"),
            ("killed", "Measured until then: heap grows 100 B per iteration"),
            ("ranks", "leaves 1 MPI_Info per iteration, created by MPI_Info_create at ranks.c:13"),
        ):
            text = self.memslope("report", FIXTURES / f"{kind}-format-1.json", status=0).stdout
            self.assertIn(expected, text)

    def test_both_can_be_bundled(self):
        self.memslope("bundle", RUN, BISECT, "-o", "bug.tar.gz", status=0)
        with tarfile.open(self.folder / "bug.tar.gz") as bundle:
            self.assertIn(b"4.9.3", bundle.extractfile("bug/REPORT.md").read())
            self.assertIn(b"nc_open(", bundle.extractfile("bug/netcdf_open.c").read())

    def test_a_bundle_is_drawn_measured_again_and_packed_again(self):
        archive = FIXTURES / "bundle-format-1.tar.gz"
        subprocess.run(["tar", "xzf", archive], cwd=self.folder, check=True)
        old = self.folder / "bundle-format-1"
        text = self.memslope("report", old, "--each", "--markdown", "-", status=0).stdout
        self.assertRegex(text, r"\| result \| growing \| heap grows 100 B .* \| same \|")

        # Its source has the header of its own release beside it.
        prefix = self.install("pool", leaking(100))
        words = ("--iterations=256", f"--prefix={prefix}", f"--cflags=-I{old.name}", old / "loop.c")
        self.assertEqual(self.measure(*words, status=1).metric("heap")["slope"], 100)

        new = self.unpack(old / "result.json", old / "control.json", old / "scan.json")
        self.assertIn("Last good version: pool-1.0.", (new / "REPORT.md").read_text())
        self.run_script(new, status=1, env={"PREFIX": str(self.folder / prefix)})

    def test_a_cache_serves_its_list_of_releases(self):
        shutil.copytree(FIXTURES / "cache-format-1", self.cache / "memslope")
        offline = {"PATH": str(self.folder / "tmp"), "MAMBA_EXE": "", "CONDA_EXE": ""}
        run = self.memslope("scan", "--conda=mpich", "--list", "--to=4.0", status=0, env=offline)
        self.assertEqual(run.stdout.split(), "3.2.1 3.3.2 3.4.1 3.4.3 4.0.2 4.0.3".split())

    def test_a_newer_format_is_refused_by_name(self):
        for path in RUN, BISECT:
            self.write("new.json", json.dumps({**json.loads(path.read_text()), "format": 2}))
            for words in ["report"], ["bundle", "-o", "bug.tar.gz"]:
                run = self.memslope(*words, "new.json", status=2)
                self.assertIn("new.json: format 2 is newer than format 1", run.stderr)


if __name__ == "__main__":
    main()
