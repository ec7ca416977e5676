"""Bundles of a case on two ranks, for each MPI, where both are installed."""

from bundling import BundleTest
from support import SOURCE, main, mpi_environment


class MpiBundleTest(BundleTest):
    def check(self, mpi, *expected):
        env = mpi_environment(mpi)
        case = ("-n", 2, "--mpi", mpi, "--iterations", 8192)
        self.keep("case.json", *case, SOURCE / "reproducers/mpi/pml_free_list.c", status=1, env=env)
        bundle = self.unpack("case.json")
        shown = self.run_script(bundle, status=1, env=env)
        self.assertIn("on rank 0", shown)
        self.assertIn("on rank 1", shown)
        self.run_script(bundle, "control", status=0, env=env)

        report = (bundle / "REPORT.md").read_text()
        self.assertIn("points at the caller", report.splitlines()[2])
        for pattern in (r"messages that are not received", r"\| Network \| 2 ranks", *expected):
            self.assertRegex(report, pattern)

    def test_mpich(self):
        self.check("mpich", r"^# MPICH \d", r"device ch\d", r"MPICH configure:")

    def test_open_mpi(self):
        self.check("openmpi", r"^# Open MPI \d", r"MCA btl:.* self", r"Configure command line")


if __name__ == "__main__":
    main()
