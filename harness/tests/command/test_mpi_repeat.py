"""run --repeat under each real MPI."""

from bundling import BundleTest
from languages import succeed, tool
from support import MPIS, SOURCE, main, mpi_environment, program

SOURCES = SOURCE / "harness/tests/programs/repeat"


class UnderAnMpi:
    def repeat(self, *words, status, options=("-n", 2)):
        options = ("--repeat", "--iterations", 32, *options)
        return self.measure(*options, "--", *words, env=mpi_environment(self.mpi), status=status)

    def exchange(self):
        return program(f"repeat/exchange_{self.mpi}")

    def test_a_launcher_in_the_command_runs_once(self):
        words = MPIS[self.mpi]["mpiexec"], "-n", 2, self.exchange(), "leak"
        ranks = self.repeat(*words, options=(), status=1).result["ranks"]
        self.assertEqual([rank["iterations"] for rank in ranks], [32, 32])
        self.assertEqual(ranks[0]["metrics"]["mpi.comms"]["verdict"], "flat")
        self.assert_close(ranks[1]["metrics"]["heap"]["slope"], 300)

    def test_a_handle_that_is_left_open_is_the_programs(self):
        blame = self.repeat(self.exchange(), "comm", status=1).result["blame"]
        self.assertEqual(
            [(one["party"], one["metric"]) for one in blame], [("caller", "mpi.comms")]
        )

    def test_each_finalize_deletes_the_programs_attributes_of_comm_self(self):
        self.repeat(self.exchange(), "attributes", options=("-n", 1), status=0)

    def test_an_abort_on_the_second_pass(self):
        run = self.repeat(self.exchange(), "abort", status=4)
        self.assertEqual(run.result["failed_pass"], 2)
        self.assertIn("it has been renamed", run.stderr)

    def test_fortran(self):
        tool("gfortran", "gfortran")
        compiler = tool(f"mpifort.{self.mpi}", f"lib{self.mpi}-dev")
        succeed(compiler, "-DWITH_MPI", SOURCES / "saved.F90", "-o", "saved", cwd=self.folder)
        self.assert_close(self.repeat("./saved", "leak", status=1).metric("heap")["slope"], 80)


class Mpich(UnderAnMpi, BundleTest):
    mpi = "mpich"

    def test_a_bundle(self):
        environment = mpi_environment(self.mpi)
        options = "--repeat", "--iterations", 64, "-n", 2, "--source", SOURCES / "exchange.c"
        self.keep("case.json", *options, "--", self.exchange(), "leak", env=environment, status=1)
        output = self.run_script(self.unpack("case.json"), env=environment, status=1)
        self.assertIn("growing: heap changes by 300 B per iteration", output)


class OpenMpi(UnderAnMpi, BundleTest):
    mpi = "openmpi"


if __name__ == "__main__":
    main()
