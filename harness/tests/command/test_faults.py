"""Faults of the program, of the machine and of memslope itself, without a real MPI."""

import json
import os
import resource
import signal
import stat
import subprocess

from faults import FaultTest
from hindrances import obey_permissions
from support import MEMSLOPE, SOURCE, main, program

AMPLE = ("--budget", "10min", "--no-holders")  # lost blocks would end the search at once
MISBEHAVE = program("misbehave")
MISBEHAVE_C = SOURCE / "harness/tests/programs/misbehave.c"
IDLE = ("--", program("steady"), "idle")


def lengths(run):
    return [launch["iterations"] for launch in run.result["search"]["launches"]]


class OfTheProgram(FaultTest):
    def test_the_stacks_survive_however_it_is_measured(self):
        for way in (
            ("--", MISBEHAVE),
            ("--tick-on", "getppid", "--", MISBEHAVE),
            (MISBEHAVE_C, "--"),
        ):
            with self.subTest(way):
                run = self.measure("--iterations", 1000, *way, "be_killed", 501, status=4)
                self.assert_cause(run, "^the program was killed by SIGKILL .* after 500 iter")
                self.assert_growth(run)

    def test_exit_at_once_with_status_0_is_no_pass(self):
        run = self.measure("--iterations", 1000, "--", MISBEHAVE, "quit_0", 501, 0, status=4)
        self.assert_cause(run, r"called _exit\(0\) after 500 iterations")

    def test_a_second_program_dies_before_its_first_tick(self):
        script = self.script("both", f"{program('steady')} idle; {MISBEHAVE} quit_3 1; exit 0")
        self.assert_cause(self.measure("--", script, status=4), "^misbehave began its loop, but")

    def test_what_ran_out_is_named(self):
        for what, limit, amount, scenario in (
            ("descriptors", resource.RLIMIT_NOFILE, 300, ["descriptor"]),
            ("memory", resource.RLIMIT_AS, 1 << 30, ["heap", 4 << 20]),
        ):
            with self.subTest(what):
                run = self.measure(
                    *("--iterations", 1000, "--", program("leak"), *scenario),
                    preexec_fn=lambda key=limit, n=amount: resource.setrlimit(key, (n, n)),
                    status=4,
                )
                self.assert_cause(run, f"run out of {what}")

    def test_a_late_runaway_that_kills_it_is_shown_and_not_the_small_leak_before(self):
        run = self.measure(*AMPLE, "--", MISBEHAVE, "run_out_of_memory", 10000, status=4)
        self.assert_cause(run, "killed by SIGKILL .* after 10,079")
        self.assert_growth(run, 10e6)

    def test_a_hang_is_not_silent(self):
        process = self.start_hanging("--iterations=99", "--budget=1", "--", MISBEHAVE, "hang", 51)
        for line in process.stderr:  # a busy machine may have been slow to start it
            self.assertRegex(line, "^memslope: no tick seen for .*--timeout")
            if "at iteration 50;" in line:
                break
        process.terminate()
        self.assert_growth(self.finish(process, status=4))


class Runaways(FaultTest):
    def test_a_late_one_is_stopped_and_has_stacks(self):
        for earlier_leak in (0, 100):
            run = self.measure(*AMPLE, "--", MISBEHAVE, "run_away", 10000, earlier_leak, status=1)
            self.assert_growth(run, 10e6)
            self.assertLess(run.metric("heap")["peak"], 1.1e9)
            self.assertIn("heap took off after about 9,9", run.stdout)

    def test_a_suppressed_one_is_not_called_fragmentation(self):
        (self.folder / "known.supp").write_text("leak:lose_block\n")
        options = ("--iterations", 5000, "--suppress", "known.supp")
        run = self.measure(*options, "--", MISBEHAVE, "crash", 0, 2000, status=0)
        self.assertGreater(run.metric("rss")["retained"], 5e6)
        self.assertNotIn("fragmentation", run.stdout)

    def test_a_late_one_of_threads(self):
        limits = ("--iterations", 16384, "--max-growth", "20MB")
        run = self.measure(*limits, "--", MISBEHAVE, "run_away_in_threads", 10000, 0, status=1)
        self.assertEqual(run.metric("threads")["verdict"], "growing")
        self.assertRegex(run.stdout, "threads took off after about (9,[89]|10,0)")

    def test_a_late_one_of_descriptors(self):
        limited = self.script("limited", f'ulimit -n 1000; exec {MISBEHAVE} "$@"')
        late = ("run_out_of_descriptors", 14000, 0)
        run = self.measure("--iterations", 16384, "--", limited, *late, status=4)
        self.assert_cause(run, "all but run out of descriptors")
        self.assert_close(run.metric("fds")["slope"], 1)

    def test_one_of_descriptors_that_is_over_between_two_surveys(self):
        limited = self.script("limited", f'ulimit -n 64; exec {MISBEHAVE} "$@"')
        late = ("run_out_of_descriptors", 900_000, 0)
        run = self.measure("--iterations", 1_000_000, "--", limited, *late, status=4)
        self.assert_cause(run, "run out of descriptors")

    def test_the_clock_does_not_take_it_for_the_tear_down(self):
        clock = ("--tick-every", "2ms", "--max-growth", "100MB")
        run = self.measure(*clock, "--", MISBEHAVE, "run_away_later", 1, 0, status=None)
        # On a busy machine the clock may see it all as one step, and one more.
        self.assertIn(run.status, (1, 3), run.text)
        self.assertGreater(run.metric("heap")["retained"], 100e6)

    def test_the_search_keeps_within_the_memory_of_its_control_group(self):
        limit = "mount -t tmpfs none /sys/fs/cgroup && echo 20000000 > /sys/fs/cgroup/memory.max"
        leak = f"run --budget 10min --no-holders --json result.json -- {program('leak')} heap 1000"
        done = self.on_small_disk("16k", f"{limit} || exit 77; {MEMSLOPE} {leak}")
        if done.returncode == 77:
            self.skipTest("no limit can be staged in /sys/fs/cgroup")
        result = json.loads((self.folder / "result.json").read_text())
        self.assertEqual(result["search"]["ended_by"], "memory")
        self.assertLessEqual(result["metrics"]["heap"]["peak"], 10e6)

    def test_one_that_is_new_to_a_baseline_is_stopped(self):
        baseline = ("--baseline", "known.json", "--", MISBEHAVE, "run_away")
        self.measure("--update-baseline", "--iterations", 1000, *baseline, 0, 0, status=0)
        run = self.measure(*baseline, 2, 0, status=1)
        self.assertEqual(run.result["baseline"]["outcome"], "worse")
        self.assertLess(run.metric("heap")["peak"], 1.1e9)

    def test_a_program_that_takes_its_count_as_an_argument_is_stopped(self):
        huge = self.script("huge", f'exec {program("marks")} ticks_of_50_mb "$(($1 * 4))"')
        self.assertEqual(lengths(self.measure("--", huge, "{n}", status=1)), [24])

    def test_writes_that_take_no_room_have_no_cap(self):
        (self.folder / "written").symlink_to("/dev/null")
        run = self.measure("--budget", 4, "--", program("paced"), "writes", 1 << 20, status=0)
        self.assertIn(run.result["search"]["ended_by"], ("verdict", "budget"))

    def test_writes_to_tmpfs_have_the_cap(self):
        loop = f"run --max-growth 4MiB --json ../result.json -- {program('paced')} writes 65536"
        done = self.on_small_disk("64m", f"cd disk && {MEMSLOPE} {loop}")
        self.assertEqual(done.returncode, 0, done.stderr)
        result = json.loads((self.folder / "result.json").read_text())
        self.assertEqual(result["search"]["ended_by"], "writes")


class Counts(FaultTest):
    """A program that is taken to ignore the count would pass on the first, short launch."""

    def test_extra_ticks_do_not_end_the_search(self):
        marks = (*AMPLE, "--max-growth", "4MB", "--", program("marks"))
        for scenario in (("off_by", 10), ("off_by", 1000), ("loops", 10), ("warms_up", 10)):
            with self.subTest(scenario):
                run = self.measure(*marks, *scenario, status=1)
                self.assertEqual(run.result["search"]["ended_by"], "max-growth")
                self.assertGreater(run.result["iterations"], 16384)

    def test_a_doubt_costs_one_launch(self):
        for count, launches in ((26, 2), (50, 1), (777, 1)):
            run = self.measure(*AMPLE, "--", program("marks"), "ignores_count", count, status=1)
            self.assertEqual(lengths(run), [count] * launches)
            self.assertEqual(run.result["search"]["ended_by"], "program")

    def test_one_that_cannot_run_twice_is_judged_on_its_one_launch(self):
        once = self.script("once", f"mkdir done && exec {program('marks')} ignores_count 40")
        run = self.measure(*AMPLE, "--ignore", "heap", "--", once, status=0)
        self.assertEqual(run.result["iterations"], 40)
        self.assertIn("A second launch, to see if the program takes the count, failed", run.stdout)

    def test_one_that_fails_at_a_higher_count_does_not_pass(self):
        in_loop = f"[ -d done ] && exec {MISBEHAVE} crash 1"
        for refusal, words in (("[ $1 = 16 ] || exit 3", ["{n}"]), (in_loop, [])):
            first = f"{refusal}; mkdir -p done; exec {program('marks')} off_by 10"
            self.measure(
                *AMPLE, "--ignore", "heap", "--", self.script("fussy", first), *words, status=4
            )
            (self.folder / "done").rmdir()


class Ranks(FaultTest):
    def launch(self, first, last, *options, status):
        """Two ranks, under a launcher that ends neither of them and always exits 0."""
        rank = self.script("rank", f"[ $PMI_RANK = 0 ] && exec {first}\nexec {last}")
        starts = 'for r in 0 1; do PMI_SIZE=2 PMI_RANK=$r "$@" & done; wait'
        launcher = self.script("launcher", starts)
        return self.measure(*options, "--launcher", launcher, "--", rank, status=status)

    def test_a_rank_does_not_wait_for_ever_for_a_dead_one(self):
        run = self.launch(
            "sleep 1000", f"{MISBEHAVE} quit_3 51", "--iterations=99", "--budget=1", status=4
        )
        self.assertRegex(run.result["reason"], "^rank 1 exited with status 3 after 50 iter")
        self.assert_growth(run)

    def test_a_runaway_is_judged_though_another_rank_has_yet_to_tick(self):
        run = self.launch("true", f"{program('leak')} heap 600000000", status=1)
        self.assertEqual((run.metric("heap")["rank"], run.metric("heap")["slope"]), (1, 6e8))

    def test_a_stop_hides_no_earlier_failure(self):
        rank = self.script(
            "rank",
            f"[ $PMI_RANK = 0 ] && exec {MISBEHAVE} quit_3 51 0\n"
            f"sleep 0.3; exec {program('leak')} heap 1000000",
        )
        launcher = self.script("launcher", 'PMI_RANK=0 "$@"; PMI_RANK=1 "$@"; exit 0')
        limits = ("--iterations", 1000, "--max-growth", "50MB")
        run = self.measure(*limits, "--launcher", launcher, "--", rank, status=4)
        self.assert_cause(run, "^rank 0 exited with status 3")

    def test_too_many_are_refused(self):
        alone = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"}
        self.environment = {k: v for k, v in self.environment.items() if k not in alone}
        self.environment["PATH"] = "/nonexistent"  # so that a broken limit starts nothing
        for words, status, cause in (
            (("-n", 2000000), 2, "1,?048,?576"),
            (("-n", 1000000), 2, "over 256 ranks for each processor"),
            (("--launcher", "/usr/bin/env PMI_RANK=0 PMI_SIZE=2000000"), 4, "at most 1,048,576"),
        ):
            self.assertRegex(self.measure(*words, *IDLE, status=status).stderr, cause)

    def test_a_host_file_lifts_that_limit(self):
        self.environment["PATH"] = str(self.folder)
        self.script("mpiexec", 'echo "asked for $2"')
        for variable in ("HYDRA_HOST_FILE", "OMPI_MCA_orte_default_hostfile", "PE_HOSTFILE"):
            self.environment[variable] = "hosts"
            self.assertIn("asked for 1000000", self.measure("-n", 1000000, *IDLE, status=4).stdout)
            del self.environment[variable]


class OfMemslope(FaultTest):
    HANGING = ("--iterations", 1000, "--", MISBEHAVE, "hang", 501)

    def test_control_c_at_a_terminal(self):
        run = self.press_control_c(*self.HANGING)
        self.assert_cause(run, r"^memslope was interrupted \(SIGINT\)")
        self.assert_growth(run)

    def test_an_interrupt_early_in_a_later_launch_keeps_the_one_before(self):
        late = self.script("late", f'exec {MISBEHAVE} hang "$(($1 > 512))"')
        process = self.start_hanging(*AMPLE, "--", late, "{n}")
        process.terminate()
        run = self.finish(process, status=4)
        self.assert_cause(run, "interrupted .* before its first tick")
        self.assertEqual(lengths(run), [16, 512, 0])
        self.assert_growth(run)

    def test_a_failed_rerun_keeps_what_was_worse_than_the_baseline(self):
        baseline = ("--baseline", "known.json", "--")
        self.measure("--update-baseline", "--iterations", 200, *baseline, *IDLE[1:], status=0)
        once = self.script("once", f"mkdir ran || exit 9\nexec {MISBEHAVE} hang 0")
        run = self.measure(*baseline, once, status=4)
        self.assert_cause(run, "exited with status 9")
        self.assert_growth(run)

    def test_sigkill_leaves_nothing(self):
        self.kill_group(self.start_hanging("--iterations=9", MISBEHAVE_C, "--", "hang"))

    def test_scratch_folders_are_private(self):
        process = self.start_hanging(*self.HANGING, preexec_fn=lambda: os.umask(0))
        [folder] = set(self.scratch.iterdir()) - {self.scratch / "memslope.others"}
        mode = stat.S_IMODE(folder.stat().st_mode)
        process.terminate()
        self.finish(process, status=4)
        self.assertEqual(mode, 0o700)

    def test_closed_standard_streams(self):
        def close_all():
            os.closerange(0, 3)

        loop = ("--iterations", 100, MISBEHAVE_C, "--", "hang", 0)
        run = self.measure(*loop, preexec_fn=close_all, status=1)
        self.assertEqual(run.metric("heap")["slope"], 100)


class OfTheOutput(FaultTest):
    def test_a_read_only_folder_is_refused_before_the_run(self):
        (self.folder / "locked").mkdir(mode=0o555)
        options = {"cwd": self.folder, "preexec_fn": obey_permissions, "capture_output": True}
        if subprocess.run(["touch", "locked/file"], check=False, **options).returncode == 0:
            self.skipTest("this user can write to a read-only folder")
        for words in (
            ("--json", "locked/result.json"),
            ("--baseline", "locked/known.json", "--update-baseline"),
            ("--scratch", "locked"),
        ):
            run = self.memslope(
                "run", *words, "--", "touch", "started", preexec_fn=obey_permissions, status=2
            )
            self.assertRegex(run.stderr, "^memslope: cannot .*locked.*: Permission denied\n$")
            self.assertFalse((self.folder / "started").exists())

    def test_the_result_replaces_no_input(self):
        for name in ("kept", "case.c"):
            (self.folder / name).write_text("precious")
        for words in (
            ("--json", "./kept", "--baseline", "kept", *IDLE),
            ("--json", "tmp/../new", "--baseline", "new", "--update-baseline", *IDLE),
            ("--json", "kept", "--suppress", "kept", *IDLE),
            ("--json", "case.c", "case.c"),
        ):
            self.assertIn("would replace", self.memslope("run", *words, status=2).stderr)
        for name in ("kept", "case.c"):
            self.assertEqual((self.folder / name).read_text(), "precious")

    def test_a_report_that_is_lost_is_no_pass(self):
        with open("/dev/full", "w") as full:
            run = self.measure(*IDLE, stdout=full, status=2)
        self.assertRegex(run.stderr, "^memslope: cannot write to standard output: No space.*\n$")
        self.assertEqual(run.result["verdict"], "flat")

    def test_a_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        run = self.measure(*IDLE, stdout=writer, status=0)
        self.assertRegex(run.stderr, "^memslope: .*has closed the pipe\n$")

        talking = ("--iterations", 1000, "--", MISBEHAVE, "hang", 501)
        run = self.measure(*talking, stdout=writer, status=4)
        self.assertIn("killed by SIGPIPE", run.result["reason"])
        self.assertEqual(run.result["sites"][0]["slope"], 100)

    def test_a_full_scratch_disk_starts_nothing(self):
        done = self.on_small_disk("16k", f"{MEMSLOPE} run --scratch disk touch started; ls disk")
        self.assertRegex(done.stderr, "^failed: cannot write the record .*No space left.*\n$")
        self.assertEqual(done.stdout, "")
        self.assertFalse((self.folder / "started").exists())

    def test_a_disk_that_the_program_fills(self):
        loop = f"{MISBEHAVE} hang 0 && exec {program('paced')} writes 65536"
        done = self.on_small_disk(
            "1m",
            f"cd disk; {MEMSLOPE} run --iterations 100 --json result.json -- sh -c '{loop}'\n"
            "echo status $?; ls",
        )
        self.assertRegex(done.stderr, "failed: .*; the disk that holds the current folder is full")
        self.assertRegex(done.stderr, "memslope: cannot write result.json: No space left.*\n$")
        self.assertIn("called from lose_block", done.stdout)
        self.assertRegex(done.stdout, "status 2\nwritten\n$")


class BeforeALaunch(FaultTest):
    def test_a_file_that_does_not_compile_replaces_an_old_result(self):
        (self.folder / "bad.c").write_text("nonsense;;(\n")
        (self.folder / "result.json").write_text('{"verdict": "flat"}')
        run = self.finish(self.start("run", "--json", "result.json", "bad.c"), status=2)
        self.assertEqual((run.result["verdict"], run.result["status"]), ("failed", 2))
        self.assertIn("bad.c does not compile", run.result["reason"])
        self.assertEqual(run.text.count("does not compile"), 1)
        report = self.finish(self.start("report", "result.json"), status=0)
        self.assertIn("does not compile", report.text)

    def test_a_capital_suffix_is_a_source_file_too(self):
        (self.folder / "case.C").write_text("int main() {}\n")
        self.assertIn(
            "does not compile", self.measure("case.C", env={"CXX": "false"}, status=2).text
        )

    def test_an_interrupted_compiler(self):
        slow = self.script("cc", "echo > compiling; exec sleep 1000")
        os.mkfifo(self.folder / "compiling")
        process = self.start("run", "--json=result.json", MISBEHAVE_C, env={"CC": str(slow)})
        (self.folder / "compiling").read_text()
        process.send_signal(signal.SIGTERM)
        self.assert_cause(self.finish(process, status=4), "interrupted while .* compiled")

    def test_an_option_that_contradicts_the_baseline(self):
        baseline = ("--baseline", "known.json")
        self.measure("--update-baseline", "--iterations", 200, *baseline, *IDLE, status=0)
        run = self.measure("--iterations", 300, *baseline, "--", "touch", "started", status=2)
        self.assertIn("--iterations 300 contradicts the baseline", run.stderr)
        self.assertFalse((self.folder / "started").exists())

    def test_an_unknown_watch(self):
        run = self.measure("--watch", "bytes_per_iteraton:size", MISBEHAVE, "hang", 0, status=2)
        self.assertIn("the nearest name is bytes_per_iteration", run.stderr)
        self.assertNotIn("vdso", run.stderr)
        self.assertIsNone(run.result)

        process = self.start("run", "--watch", "nothing:i32", "--", "env", MISBEHAVE, "hang")
        self.assertIn("in case it is loaded later", process.stderr.readline())
        process.terminate()
        self.finish(process, status=4)

    def test_a_misspelt_gate_loses_no_measurement(self):
        run = self.measure("--iterations", 100, "--gate", "rsss", MISBEHAVE, "hang", 0, status=2)
        self.assertIn("did you mean rss?", run.stderr)
        self.assert_growth(run)

    def test_it_is_refused_before_a_longer_launch(self):
        script = self.script("counted", 'echo >> launches; exec "$@"')
        run = self.measure("--gate", "rsss", "--", script, *IDLE[1:], status=2)
        self.assertIn("did you mean rss?", run.stderr)
        self.assertEqual((self.folder / "launches").read_text(), "\n")
        self.measure("--gate", "rows", "--", script, *IDLE[1:], status=2)  # a late gauge, maybe
        self.assertGreater(len((self.folder / "launches").read_text()), 2)


if __name__ == "__main__":
    main()
