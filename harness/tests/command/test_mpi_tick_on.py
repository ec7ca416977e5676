"""--tick-on and the Python marks under each real MPI."""

from languages import EXAMPLES, PYTHON_ENVIRONMENT, UNMARKED, python_with, succeed, tool
from support import MPIS, CommandTest, main, mpi_environment, program


class UnderAnMpi:
    def on_two_ranks(self, function, executable, status):
        environment = mpi_environment(self.mpi)
        run = self.measure(
            "-n", 2, "--tick-on", function, executable, env=environment, status=status
        )
        self.assertEqual([rank["iterations"] for rank in run.result["ranks"]], [300, 300])
        return run

    def test_each_call_from_fortran_counts_once(self):
        tool("gfortran", "gfortran")
        compiler = tool(f"mpifort.{self.mpi}", f"lib{self.mpi}-dev")
        for binding in ("-DF90", "-DF08"):
            with self.subTest(binding=binding):
                succeed(compiler, binding, UNMARKED / "reduce.F90", "-o", "reduce", cwd=self.folder)
                run = self.on_two_ranks("MPI_Allreduce", "./reduce", status=1)
                self.assert_close(run.metric("heap")["slope"], 80)

    def test_the_handle_counters_still_see_the_call(self):
        run = self.on_two_ranks("MPI_Comm_free", program(f"unmarked/duplicate_{self.mpi}"), None)
        self.assertEqual(run.metric("mpi.comms")["verdict"], "flat")
        self.assertEqual(run.metric("mpi.comms")["series"]["start"], 1)

    def test_counters_are_missed_only_in_a_program_that_may_have_an_mpi(self):
        loop = '#include <unistd.h>\nint main(void) { for (int i = 99; i--;) access("%s", 0); }'
        words = ["--launcher", f"{MPIS[self.mpi]['mpiexec']} -n 2", "--tick-on", "access", "./loop"]
        for text, probes in ("plain", []), ("MPI_Init failed", [("mpi", "off")]):
            succeed(tool("cc", "gcc"), "-xc", "-", "-o", self.folder / "loop", input=loop % text)
            run = self.measure(*words, env=mpi_environment(self.mpi), status=0)
            self.assertEqual([(one["name"], one["state"]) for one in run.result["probes"]], probes)


class Mpich(UnderAnMpi, CommandTest):
    mpi = "mpich"


class OpenMpi(UnderAnMpi, CommandTest):
    mpi = "openmpi"


class Mpi4py(CommandTest):
    def test_the_example_with_and_without_its_leak(self):
        python = python_with("mpi4py")
        ask = "import mpi4py; mpi4py.rc.initialize = False; from mpi4py import MPI; "
        vendor = succeed(python, "-c", ask + "print(MPI.get_vendor()[0])")
        mpi = "openmpi" if "Open MPI" in vendor else "mpich"
        environment = {**mpi_environment(mpi), **PYTHON_ENVIRONMENT}
        words = ["--launcher", f"{MPIS[mpi]['mpiexec']} -n 2", "--iterations", 2000]
        words += [python, EXAMPLES / "mpi4py_loop.py"]

        run = self.measure(*words, env=environment, status=1)
        self.assertEqual(run.metric("mpi.datatypes")["slope"], 1)
        run = self.measure(*words, "clean", env=environment, status=None)
        self.assertEqual(run.metric("mpi.datatypes")["verdict"], "flat")


if __name__ == "__main__":
    main()
