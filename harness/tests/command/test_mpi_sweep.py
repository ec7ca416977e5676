"""sweep, on tests that have a launcher of their own."""

from support import MPIS, main, mpi_environment
from sweeping import SweepTest, causes, fates


class UnderAnMpi:
    def test_a_handle_that_is_left_is_the_tests_own(self):
        environment = mpi_environment(self.mpi)
        self.build_suite(
            f"-DMPI_MODULE={self.module}", f"-DMPI_LAUNCHER={MPIS[self.mpi]['mpiexec']}"
        )
        run = self.sweep("-L", "mpi", env=environment, status=1)
        self.assertIn(fates(run)["mpi_barrier"], ("flat", "bounded"))
        self.assertEqual(fates(run)["mpi_unfreed"], "growing")
        for cause in causes(run, "entry", "party", "tests"):
            self.assertEqual(cause, ("MPI_Comm_group", "caller", ["mpi_unfreed"]))


class Mpich(UnderAnMpi, SweepTest):
    mpi, module = "mpich", "mpich"


class OpenMpi(UnderAnMpi, SweepTest):
    mpi, module = "openmpi", "ompi"


if __name__ == "__main__":
    main()
