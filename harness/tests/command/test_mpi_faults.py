"""Faults under each real MPI: the last of two ranks goes wrong while the other waits for it."""

import os
import signal

from faults import FaultTest
from support import MPIS, main, mpi_environment, program


class UnderAnMpi:
    def setUp(self):
        self.program = program(f"misbehave_{self.mpi}")
        environment = mpi_environment(self.mpi)
        super().setUp()
        self.environment.update(environment)

    def words(self, scenario, *options):
        return ("-n", 2, "--iterations", 1000, *options, "--", self.program, scenario, 501)

    def assert_reported(self, run, cause):
        self.assertRegex(run.result["reason"], cause)
        self.assertEqual(run.stderr.count(f"failed: {run.result['reason']}\n"), 1)
        self.assert_growth(run)

    def test_a_rank_is_killed(self):
        run = self.measure(*self.words("be_killed", "--tick-on", "getppid"), status=4)
        self.assert_reported(run, "^rank 1 was killed by SIGKILL")

    def test_a_rank_leaves_with_status_0(self):
        run = self.measure(*self.words("quit_0"), status=4)
        self.assert_reported(run, "^rank 1 .*after 500 iterations|MPI_Abort")

    def test_mpi_abort(self):
        self.assert_reported(self.measure(*self.words("aborts"), status=4), "status 5|MPI_Abort")

    def test_a_runaway_on_one_rank(self):
        run = self.measure(*self.words("run_away", "--max-growth", "200MB"), status=1)
        self.assertEqual(run.metric("heap")["rank"], 1)
        self.assert_growth(run, 10e6)
        self.assertIn("The loop was stopped after 521 iterations", run.stdout)
        self.assertIn("memslope: stopped that launch", run.stderr)

    def test_the_launcher_of_the_other_mpi(self):
        self.environment.update(mpi_environment(self.other))
        launcher = f"{MPIS[self.other]['mpiexec']} -n 2"
        words = ("--iterations", 20, "--launcher", launcher, "--", self.program, "hang", 0, 0)
        self.assertEqual(self.measure(*words, status=4).result["verdict"], "failed")

    def test_control_c(self):
        self.assert_reported(self.press_control_c(*self.words("hang")), "interrupted")

    def test_sigterm_to_the_group(self):
        process = self.start_hanging(*self.words("hang"))
        os.killpg(process.pid, signal.SIGTERM)
        self.assert_reported(self.finish(process, status=4), "interrupted")

    def test_sigkill_to_the_group(self):
        self.kill_group(self.start_hanging(*self.words("hang")))


class Mpich(UnderAnMpi, FaultTest):
    mpi, other = "mpich", "openmpi"


class OpenMpi(UnderAnMpi, FaultTest):
    mpi, other = "openmpi", "mpich"

    def test_the_session_folder_of_a_launcher_that_dies(self):
        mpiexec = MPIS["openmpi"]["mpiexec"]
        if os.path.basename(os.path.realpath(mpiexec)) != "orterun":
            self.skipTest("only Open MPI 4's session folder is known")
        rank = self.script("rank", 'ls "$TMPDIR" > seen; kill -9 $(cut -d" " -f4 /proc/$PPID/stat)')
        run = self.measure("--launcher", f"{mpiexec} -n 1", "--", rank, status=4)
        self.assertEqual(run.result["verdict"], "failed")
        self.assertIn("ompi.", (self.folder / "seen").read_text())


if __name__ == "__main__":
    main()
