"""The MPI handle counters, under each real MPI."""

import re
import shutil
import subprocess

from handles import PROGRAMS, HandleTest, line_of, python_loop
from support import MPIS, SOURCE, main, mpi_environment, program

PML_FREE_LIST = SOURCE / "reproducers/mpi/pml_free_list.c"


class UnderAnMpi:
    def launch(self, ranks, *words, status, iterations=300):
        options = ("-n", ranks, "--iterations", iterations, "--launches", 1)
        return self.measure(*options, *words, env=mpi_environment(self.mpi), status=status)

    def alone(self, *words, status, iterations=300):
        """A job of one rank needs no launcher."""
        options = ("--iterations", iterations, "--launches", 1)
        return self.measure(*options, *words, env=mpi_environment(self.mpi), status=status)

    def scenario(self, *words, name="mpi_handles", **options):
        return self.alone("--", program(f"{name}_{self.mpi}"), *words, **options)

    def test_a_correct_program_leaves_nothing(self):
        for name in ("mpi_handles", "mpi_handles_no_pie"):
            with self.subTest(name):
                run = self.scenario("correct", name=name, status=None, iterations=40)
                self.assert_none_left(run, "mpi")

    def test_every_kind_is_counted(self):
        run = self.scenario("everything", status=1, iterations=40)
        kinds = ("requests", "comms", "groups", "datatypes", "windows", "files", "infos", "ops")
        kinds += ("keyvals", "errhandlers", "messages")
        expected = {f"mpi.{kind}": 1 for kind in kinds} | {"mpi.alloc_mem": 1000}
        self.assertEqual(self.handle_slopes(run), expected)
        creators = {finding["metric"]: finding["created_by"] for finding in run.result["blame"]}
        self.assertEqual(creators["mpi.requests"], "MPI_Send_init")
        self.assertEqual(creators["mpi.datatypes"], "MPI_Type_get_contents")

    def test_a_key_that_is_left_is_the_callers(self):
        run = self.scenario("key", status=1)
        finding = self.assert_blames(run, "caller", "handles")
        self.assertEqual(finding["created_by"], "MPI_Comm_create_keyval")
        self.assertNotIn("library's own", run.text)

    def test_so_is_a_session(self):
        run = self.scenario("session", status=None, iterations=40)
        if run.status == 77:
            self.skipTest(run.result["reason"])
        line = line_of(PROGRAMS / "mpi_handles.c", "/* the session */")
        self.assertEqual(self.handle_slopes(run), {"mpi.sessions": 1})
        self.assertEqual(self.assert_blames(run, "caller", "handles")["created_at"]["line"], line)

    def test_what_is_not_counted_is_not_called_the_librarys(self):
        for scenario, evidence, advice in (
            ("tool", "returned_memory", "must free with MPI_T_pvar_session_free"),
            ("info", "stored_for_caller", "until MPI_Info_delete"),
        ):
            with self.subTest(scenario):
                run = self.scenario(scenario, status=1)
                self.assert_blames(run, "unknown", evidence)
                self.assertIn(advice, run.text)
                self.assertNotIn("library's own", run.text)

    def test_the_count_follows_a_random_program(self):
        run = self.scenario("wander", status=None)
        self.assertGreater(run.metric("expected")["peak"], 200)
        self.assertEqual(run.metric("mpi.requests")["series"], run.metric("expected")["series"])

    def test_threads_and_equal_handles(self):
        run = self.scenario("threads", 2, status=1, iterations=40)
        line = line_of(PROGRAMS / "mpi_handles.c", "/* the twin */")
        self.assertEqual(self.handle_slopes(run), {"mpi.requests": 2})
        self.assertEqual([finding["created_at"]["line"] for finding in run.result["blame"]], [line])

    def profiler(self):
        tool = program(f"libprofiler_{self.mpi}.so")
        return self.script("profile", f'LD_PRELOAD="$LD_PRELOAD:{tool}" exec "$@"')

    def pml_free_list(self, *words, profiled):
        """The profiler also asks for MPI_THREAD_MULTIPLE."""
        command = [program(f"pml_free_list_{self.mpi}"), *words]
        if not profiled:
            return self.launch(2, "--", *command, status=1, iterations=2500)
        wrapper = self.profiler()
        launcher = MPIS[self.mpi]["mpiexec"] + " -n 2"
        run = self.alone("--launcher", launcher, "--", wrapper, *command, status=1, iterations=2500)
        self.assertIn("waits, multiple", run.text)
        return run

    def test_sends_that_are_never_waited_for(self):
        line = line_of(PML_FREE_LIST, "MPI_Isend(")
        for profiled in (False, True):
            with self.subTest(profiled=profiled):
                run = self.pml_free_list("unwaited", profiled=profiled)
                self.assertIn(
                    "growing: your code leaves 1 MPI_Request per iteration, created by MPI_Isend "
                    f"at pml_free_list.c:{line}, on rank 0",
                    run.text,
                )
                self.assertEqual("profiled: 2500 sends" in run.text, profiled)

    def test_sends_that_are_never_received(self):
        for profiled in (False, True):
            with self.subTest(profiled=profiled):
                run = self.pml_free_list(profiled=profiled)
                self.assert_none_left(run, "mpi")
                finding = self.assert_blames(run, "caller", "unreceived_messages")
                self.assertEqual(finding["unmatched"], 2500)

    def test_unreceived_sends_in_a_loop_that_is_stopped(self):
        words = ("--max-growth", "8MiB", "--", program(f"pml_free_list_{self.mpi}"))
        run = self.launch(2, *words, status=None, iterations=200000)
        self.assertIn("The loop was stopped", run.text)
        self.assert_blames(run, "caller", "unreceived_messages")

    def test_a_receive_from_nobody_is_not_unmatched(self):
        finding = self.assert_blames(self.scenario("within", status=1), "library", "handles_flat")
        self.assertEqual(finding["unmatched"], 0)

    def test_nobody_is_blamed_if_messages_cannot_be_counted(self):
        run = self.scenario("cancel", status=1)
        self.assert_blames(run, "unknown", "messages_uncounted")
        self.assertIn("its messages could not be counted", run.text)

    def test_a_tool_that_looks_up_the_next_function(self):
        wrapper = self.profiler()
        run = self.alone("--", wrapper, program(f"mpi_handles_{self.mpi}"), "twin", status=1)
        self.assertEqual(self.handle_slopes(run), {"mpi.requests": 1})
        self.assertIn("profiled: 600 sends, 300 waits", run.text)

    def fortran(self, source):
        compiler = shutil.which(f"mpifort.{self.mpi}")
        if not compiler or not shutil.which("gfortran"):
            self.skipTest("there is no Fortran compiler (apt: gfortran)")
        tick = program("libtick.so")
        build = [compiler, "-g", PROGRAMS / source, tick, f"-Wl,-rpath,{tick.parent}"]
        subprocess.run(build, cwd=self.folder, check=True)
        return self.alone("--", "./a.out", status=1)

    def test_a_key_from_fortran_is_not_called_the_librarys(self):
        [finding] = self.fortran("keys.f90").result["blame"]
        self.assertIn(finding["evidence"], ("handles", "returned_memory"))
        self.assertEqual(finding["created_by"], "MPI_Comm_create_keyval")

    def test_the_three_fortran_bindings(self):
        run = self.fortran("bindings.f90")
        self.assertEqual(self.handle_slopes(run), {"mpi.requests": 3, "mpi.groups": 3})
        self.assertRegex(run.text, r"(?i)1 MPI_Group .* by MPI_Comm_group\w* at bindings.f90")

    def library(self):
        links = subprocess.check_output(["ldd", program(f"mpi_handles_{self.mpi}")], text=True)
        return re.search(r"=> (\S+/libmpi(ch)?\.so\S*)", links)[1]

    def test_a_library_that_is_loaded_late(self):
        run = self.alone("--", program("lookups"), self.library(), "dlsym", status=1)
        self.assertEqual(self.handle_slopes(run), {"mpi.infos": 2})

    def test_a_caller_that_was_not_watched_is_not_cleared(self):
        words = ("--", program("lookups"), self.library(), "hidden")
        run = self.alone(*words, status=1, iterations=5000)
        self.assert_off(run, "mpi", "MPI was initialised")
        self.assert_blames(run, "unknown", "counters_off")


class Mpich(UnderAnMpi, HandleTest):
    mpi = "mpich"

    def test_queues_are_not_published(self):
        run = self.alone("--mpi-queues", "--", program("mpi_handles_mpich"), "twin", status=1)
        self.assertEqual(self.probe(run, "mpi-queues")["state"], "off")
        self.assertEqual(self.handle_slopes(run), {"mpi.requests": 1})


class OpenMpi(UnderAnMpi, HandleTest):
    mpi = "openmpi"

    def test_posted_receives_on_a_new_communicator(self):
        words = ("--mpi-queues", "--", program("mpi_handles_openmpi"), "abandon")
        run = self.alone(*words, status=1, iterations=3000)
        self.assert_blames(run, "caller", "unmatched_receives")
        self.assertEqual(run.metric("mpi.posted_receives")["slope"], 1)

    def test_unexpected_messages(self):
        run = self.launch(2, "--mpi-queues", "--", program("pml_free_list_openmpi"), status=1)
        self.assert_close(run.metric("mpi.unexpected_messages")["slope"], 1)
        self.assertEqual(run.metric("mpi.unexpected_messages")["rank"], 1)

    def test_mpi4py(self):
        step = "MPI.COMM_WORLD.Dup().Free(); kept.append(MPI.INT.Create_contiguous(2))"
        command = python_loop("mpi4py", "from mpi4py import MPI; kept = []", step)
        run = self.alone("--", *command, status=1)
        self.assertEqual(self.handle_slopes(run), {"mpi.datatypes": 1})
        self.assertEqual(run.result["blame"][0]["created_by"], "MPI_Type_contiguous")


class WithoutAKnownMpi(HandleTest):
    def test_a_program_that_looks_for_mpi_finds_none(self):
        run = self.measure("--iterations", 300, "--", program("lookups"), status=0)
        self.assertEqual((run.result["probes"], run.result["blame"]), ([], []))

    def test_another_abi(self):
        command = (program("lookups"), program("libforeign_mpi.so"), "dlsym")
        run = self.measure("--iterations", 300, "--", *command, status=1)
        self.assert_off(run, "mpi", "ABI")
        self.assertEqual(run.metric("heap")["slope"], 200)


if __name__ == "__main__":
    main()
