"""Results that earlier releases wrote. Never change these files: a new format gets new ones."""

import tarfile

from support import SOURCE, CommandTest, main

FIXTURES = SOURCE / "harness/tests/fixtures"
RUN, BISECT = FIXTURES / "result-format-1.json", FIXTURES / "bisect-format-1.json"


class Format1(CommandTest):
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

    def test_a_bisection_is_drawn(self):
        self.assertIn("fixed in 4.9.3", self.memslope("report", BISECT, status=0).stdout)

    def test_both_can_be_bundled(self):
        self.memslope("bundle", RUN, BISECT, "-o", "bug.tar.gz", status=0)
        with tarfile.open(self.folder / "bug.tar.gz") as bundle:
            self.assertIn(b"4.9.3", bundle.extractfile("bug/REPORT.md").read())
            self.assertIn(b"nc_open(", bundle.extractfile("bug/netcdf_open.c").read())


if __name__ == "__main__":
    main()
