"""Each rank's workers count at that rank's ticks."""

from support import MPIS, CommandTest, main, mpi_environment, program


class UnderAnMpi:
    def test_the_rank_and_its_worker_are_named(self):
        task = '$([ "$PMI_RANK$OMPI_COMM_WORLD_RANK" = 1 ] && echo heap || echo clean)'
        rank = self.script("rank", f"exec {program('workers')} fork {task} term 2")
        environment = mpi_environment(self.mpi)
        words = ["--launcher", f"{MPIS[self.mpi]['mpiexec']} -n 2", "--iterations", 200, rank]
        run = self.measure(*words, env=environment, status=1)
        heap = run.metric("heap")
        self.assertEqual((heap["slope"], heap["rank"], heap["growing_ranks"]), (1000, 1, 1))
        self.assertIn(f"in the worker {heap['worker']} on rank 1", run.stdout)
        self.assertEqual([rank["rank"] for rank in run.result["ranks"]], [0, 0, 0, 1, 1, 1])


class Mpich(UnderAnMpi, CommandTest):
    mpi = "mpich"


class OpenMpi(UnderAnMpi, CommandTest):
    mpi = "openmpi"


if __name__ == "__main__":
    main()
