"""-n under each real MPI."""

import os

from support import CommandTest, main, mpi_environment, program


class UnderAnMpi:
    def on_ranks(self, ranks, options, *scenario, status):
        return self.measure(
            *("-n", ranks, *options, "--", program(f"ranks_{self.mpi}"), *scenario),
            env=mpi_environment(self.mpi),
            status=status,
        )

    def test_the_right_mpiexec_and_the_rank_that_grows(self):
        run = self.on_ranks(3, ["--iterations", 2000], "heap", 48, status=1)
        verdicts = [rank["metrics"]["heap"]["verdict"] == "growing" for rank in run.result["ranks"]]
        self.assertEqual(verdicts, [False, False, True])
        self.assertEqual((run.metric("heap")["rank"], run.metric("heap")["slope"]), (2, 48))
        [library] = run.result["libraries"]
        self.assertEqual(library["name"], self.mpi)
        self.assertRegex(library["version"], r"^\d+\.\d+")

    def hidden_on_the_last_rank(self, *scenario, status):
        words = (
            "-n",
            3,
            "--no-holders",
            "--iterations",
            500,
            "--",
            program(f"hidden_{self.mpi}"),
            *scenario,
        )
        return self.measure(*words, env=mpi_environment(self.mpi), status=status)

    def test_a_level_count_of_handles_hides_no_leak(self):
        comms = self.hidden_on_the_last_rank("communicator_list", 1, status=1).metric("mpi.comms")
        self.assertEqual((comms["rank"], comms["slope"], comms["growing_ranks"]), (2, 1, 1))

    def test_the_floor_holds_for_every_rank(self):
        heap = self.hidden_on_the_last_rank("fixed_list", 500, status=0).metric("heap")
        self.assertEqual(heap["floor"], 500)

    def test_eight_ranks_on_two_cores(self):
        cores = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, sorted(cores)[:2])
        run = self.on_ranks(8, ["--iterations", 2000], "heap", 48, status=1)
        groups = [(group["ranks"], group["verdict"]) for group in run.result["rank_groups"]]
        self.assertEqual(groups[0], ("7", "growing"))
        self.assertEqual([rank["iterations"] for rank in run.result["ranks"]], [2000] * 8)

    def test_mappings_after_the_mpi_has_patched_libc(self):
        run = self.on_ranks(2, ["--iterations", 500], "mappings", 65536, status=1)
        self.assert_close(run.metric("mapped")["slope"], 65536)
        self.assert_close(run.metric("shared")["slope"], 131072)
        sites = {site["metric"]: site["slope"] for site in run.result["sites"]}
        self.assertEqual((sites["mapped"], sites["shared"]), (65536, 131072))
        names = [group["name"] for group in run.metric("shared")["by_name"]]
        self.assertRegex(" ".join(names), r"^anonymous .*(ucx_shm_posix_|(vader|sm)_segment\.)\*")

    def test_a_killed_rank_is_named(self):
        run = self.on_ranks(2, ["--iterations", 100], "be_killed", 50, status=4)
        self.assertRegex(run.result["reason"], "^rank 1 was killed by SIGKILL.* after 49 iter")

    def test_an_abort_with_code_0_is_no_pass(self):
        run = self.on_ranks(2, ["--iterations", 100], "aborts", 0, status=4)
        self.assertRegex(run.result["reason"], "MPI_Abort|never finished")

    def test_a_hanging_rank_times_out(self):
        run = self.on_ranks(2, ["--iterations", 100, "--timeout", 1], "hang", status=4)
        self.assertIn("timed out", run.result["reason"])

    def test_one_rank_skips(self):
        run = self.on_ranks(2, ["--iterations", 100], "skip", status=77)
        self.assertEqual(run.result["reason"], "one rank cannot run")


class Mpich(UnderAnMpi, CommandTest):
    mpi = "mpich"


class OpenMpi(UnderAnMpi, CommandTest):
    mpi = "openmpi"


if __name__ == "__main__":
    main()
