"""A run that was not measured to its end never passes, and says why."""

import resource
import signal

from support import CommandTest, is_running, main, program


def under(limit, amount):
    return {"preexec_fn": lambda: resource.setrlimit(limit, (amount, amount))}


class Failures(CommandTest):
    def assert_fails(self, cause, *words, **options):
        run = self.measure("--iterations", 1000, *words, status=4, **options)
        self.assertEqual(run.result["verdict"], "failed")
        self.assertIn(cause, run.result["reason"])
        self.assertEqual(run.text.count(cause), 1, run.text)
        return run

    def test_what_was_measured_survives(self):
        for scenario, cause in (
            ("crash", "killed by SIGSEGV"),
            ("be_killed", "killed by SIGKILL"),
            ("exit_3", "exited with status 3"),
            ("quit_3", "exited with status 3"),
        ):
            with self.subTest(scenario):
                run = self.assert_fails(cause, "--", program("misbehave"), scenario, 501)
                self.assertEqual(run.result["iterations"], 500)
                self.assertEqual(run.metric("heap")["slope"], 100)

    def test_a_leak_that_reaches_a_limit_is_no_cache(self):
        for cause, limit, scenario in (
            ("descriptors", under(resource.RLIMIT_NOFILE, 64), ["descriptor_unchecked"]),
            ("memory", under(resource.RLIMIT_AS, 1 << 30), ["heap_unchecked", 10 << 20]),
        ):
            with self.subTest(cause):
                self.assert_fails(f"run out of {cause}", "--", program("leak"), *scenario, **limit)
                self.measure("--iterations", 99, "--", program("steady"), "idle", status=0, **limit)

    def test_the_record_is_too_large_for_ulimit_f(self):
        idle = ("--", program("steady"), "idle")
        self.assert_fails("cannot write the record", *idle, **under(resource.RLIMIT_FSIZE, 50000))

    def test_static_binary(self):
        self.assert_fails("statically linked", "--", program("leak_static"), "heap")

    def test_never_ticks(self):
        self.assert_fails("never ticked", "--", "true")
        self.assert_fails("never ticked", "--", program("marks"), "never_ticks")

    def test_missing_program(self):
        self.assert_fails("No such file", "--", "./nothing-here")

    def test_a_wrapper_cannot_hide_a_failure(self):
        for scenario, cause in (("be_killed", "was killed"), ("quit_3", "exited with status 3")):
            wrapper = self.script("wrapper", f"{program('misbehave')} {scenario} 50; exit 0")
            self.assert_fails(cause, "--", wrapper)

    def test_skip(self):
        run = self.measure("--", program("misbehave"), "skip", status=77)
        self.assertEqual(run.result["verdict"], "skipped")
        self.assertEqual(run.result["reason"], "no flux capacitor here")

    def test_losing_descriptors_folder_and_environment_is_no_failure(self):
        forgetful = (program("misbehave"), "forget_surroundings", 10)
        run = self.measure("--iterations", 1000, "--", *forgetful, status=1)
        self.assertEqual(run.metric("heap")["slope"], 100)
        self.assertEqual(run.metric("late")["verdict"], "flat")

    def test_timeout_leaves_no_process(self):
        hanging = (program("misbehave"), "hang_with_daemon", 1)
        run = self.assert_fails("timed out", "--timeout", "1s", "--", *hanging)
        pids = [line.split()[1] for line in run.stdout.splitlines() if line.startswith("hanging")]
        self.assertEqual([pid for pid in pids if is_running(pid)], [])

    def test_interrupt(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            process = self.start(
                *("run", "--json", "result.json", "--iterations", 1000),
                *("--", program("misbehave"), "hang", 501),
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
            pid = process.stdout.readline().split()[1]
            process.send_signal(number)
            run = self.finish(process, status=4)
            self.assertIn("interrupted", run.result["reason"])
            self.assertEqual(run.result["iterations"], 500)
            self.assertFalse(is_running(pid))


class Launchers(CommandTest):
    def launcher(self, *ranks, size=2):
        """It starts those ranks one after another, and always exits 0."""
        lines = (f'PMI_SIZE={size} PMI_RANK={rank} "$@"' for rank in ranks)
        return f"'{self.script('my launcher', chr(10).join(lines) + '; exit 0')}'"

    def test_each_rank_is_judged_on_its_own(self):
        leak = self.script("leak", f"exec {program('leak')} heap $((PMI_RANK * 8))")
        launcher = self.launcher(0, 1, 2, size=3)
        run = self.measure("--iterations", 500, "--launcher", launcher, "--", leak, status=1)
        slopes = [rank["metrics"]["heap"]["slope"] for rank in run.result["ranks"]]
        self.assertEqual(slopes, [0, 8, 16])
        self.assertIn("heap grows 16 B per iteration on rank 2: 16 MB per million", run.stdout)

    def test_a_missing_rank_is_named(self):
        idle = (program("steady"), "idle")
        run = self.measure("--launcher", self.launcher(0), "--", *idle, status=4)
        self.assertIn("rank 1 of 2 left no record", run.stderr)

    def test_a_dead_rank_is_named_though_the_launcher_exits_0(self):
        script = f"[ $PMI_RANK = 1 ] && exec {program('misbehave')} crash 5\n"
        rank = self.script("rank", script + f"exec {program('steady')} idle")
        run = self.measure("--launcher", self.launcher(0, 1), "--", rank, status=4)
        self.assertIn("rank 1 was killed by SIGSEGV", run.stderr)

    def end_rank_0_unseen(self, rank_1, fatal="TERM"):
        """Its supervisor gets SIGTERM too, but wakes only afterwards, as on a busy machine."""
        script = f"""
            [ $PMI_RANK = 1 ] && exec {rank_1}
            kill -STOP $PPID
            kill -TERM $PPID
            (until grep -q ') Z' /proc/$$/stat; do sleep 0.01; done; kill -CONT $PPID) &
            kill -{fatal} $$"""
        words = ("--iterations", 100, "--launcher", self.launcher(1, 0))
        return self.measure(*words, "--", self.script("rank", script), status=4).result

    def test_a_rank_that_the_launcher_ended_is_not_blamed(self):
        result = self.end_rank_0_unseen(f"{program('misbehave')} quit_0 5")
        self.assertRegex(result["reason"], "^rank 1 exited with status 0 .* MPI_Abort")

    def test_a_rank_that_died_of_another_signal_is_blamed(self):
        rank_1 = f"{program('misbehave')} quit_0 5"
        result = self.end_rank_0_unseen(rank_1, fatal="KILL")
        self.assertRegex(result["reason"], "^rank 0 was killed by SIGKILL[^;]*$")

    def test_a_signal_from_outside_is_said_when_no_rank_failed_by_itself(self):
        result = self.end_rank_0_unseen(f"{program('steady')} idle")
        self.assertRegex(result["reason"], "^rank 0 was killed by SIGTERM.*told to end.*MPI_Abort")

    def test_a_cut_off_record_is_named(self):
        cut = '[ $PMI_RANK = 0 ] || truncate -s 1000 "$MEMSLOPE_FOLDER"/1.*.record'
        rank = self.script("rank", f"{program('steady')} idle\n{cut}")
        run = self.measure("--launcher", self.launcher(0, 1), "--", rank, status=4)
        self.assertIn("rank 1: the record is cut off", run.stderr)

    def test_a_launcher_that_starts_nothing(self):
        for launcher, cause in (
            ("true", "no rank started"),
            ("false", "exited with status 1"),
            ("no-such-launcher", "No such file"),
        ):
            run = self.measure("--launcher", launcher, "--", program("steady"), "idle", status=4)
            self.assertIn(cause, run.stderr)

    def test_no_shell_runs_the_launcher(self):
        show = self.script("show", f'echo "$WORD"; exec {program("steady")} idle')
        launcher = 'env "WORD=$(echo a); b"'
        run = self.measure("--iterations", 16, "--launcher", launcher, "--", show, status=0)
        self.assertIn("$(echo a); b\n", run.stdout)

    def numbered(self, settings, env=None):
        """Three ranks, of which the last never ticks."""
        launcher = self.script(
            "start", f'for r in 0 1 2; do env TRUE_RANK=$r {settings} "$@"; done'
        )
        rank = self.script("rank", f"[ $TRUE_RANK = 2 ] || exec {program('steady')} idle")
        words = ("--iterations", 100, "--launcher", launcher, "--", rank)
        return self.measure(*words, env=env, status=4).result["reason"]

    def test_each_launchers_variables_beat_stale_ones(self):
        stale = {"PMI_RANK": "0", "PMI_SIZE": "9", "OMPI_COMM_WORLD_RANK": "5", "SLURM_PROCID": "0"}
        for settings in (
            "FLUX_TASK_RANK=$r FLUX_JOB_SIZE=3",
            "ALPS_APP_PE=$r",
            "PALS_RANKID=$r",
            "JSM_NAMESPACE_RANK=$r",
            "SLURM_PROCID=$r SLURM_STEP_NUM_TASKS=3",
            "PMI_RANK=$r PMI_SIZE=3 FLUX_TASK_RANK=0 FLUX_JOB_SIZE=7",
        ):
            with self.subTest(settings):
                self.assertRegex(self.numbered(settings, stale), "^rank 2 of 3 never ticked")

    def test_two_processes_may_not_claim_one_rank(self):
        self.assertRegex(self.numbered(""), "claim to be rank 0; set MEMSLOPE_RANK_VARIABLE")
        reason = self.numbered("", {"MEMSLOPE_RANK_VARIABLE": "TRUE_RANK"})
        self.assertRegex(reason, "^rank 2 of 3 never ticked")

    def test_a_rank_inherited_from_a_job_is_not_ours(self):
        job = {"SLURM_PROCID": "3", "SLURM_STEP_NUM_TASKS": "8"}
        run = self.measure("--", program("steady"), "idle", env=job, status=0)
        self.assertEqual([rank["rank"] for rank in run.result["ranks"]], [0])


if __name__ == "__main__":
    main()
