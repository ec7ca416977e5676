"""memslope job: its verdict, forecast and stages, on a program whose steps are its clock."""

import shlex
import shutil
import time

from support import AWAIT_TICK, CommandTest, main, program

RATE, CLOSE = 10e6, 0.02
NO_BATCH_JOB = dict.fromkeys(
    ("SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU", "SLURM_JOB_END_TIME", "PBS_WALLTIME"), ""
)


class JobTest(CommandTest):
    def job(self, *words, status, env=None):
        env = {**NO_BATCH_JOB, **(env or {})}
        return self.memslope("job", "--json", "result.json", *words, status=status, env=env)

    def scenario(self, name, *options, status, steps=200, env=None):
        return self.job(*options, "--", program("job"), name, steps, status=status, env=env)

    def assert_says(self, run, text):
        self.assertIn(text, " ".join(run.text.split()))


class Verdict(JobTest):
    def test_a_pass_states_the_most_an_hour(self):
        run = self.scenario("little", status=0)
        self.assertRegex(run.stdout, r"^flat: the job uses [\d.]+ MB, and grows at most .* an hour")
        self.assertGreaterEqual(run.result["job"]["at_most"], 0.9 * 8000)
        self.assertEqual(run.metric("heap")["course"], "slight")
        self.assertIsNone(run.result["forecast"]["seconds"])

    def test_a_small_rise_that_lasts_is_no_pass(self):
        self.assert_close(self.scenario("beside", status=3).metric("heap")["slope"], 4e5, CLOSE)

    def test_a_pass_tells_of_a_rise_at_the_end(self):
        self.assertRegex(self.scenario("late", status=0).stdout, r"^.*but rose .* in its last 0.1")

    def test_garbage_passes(self):
        run = self.scenario("garbage", status=0)
        self.assertNotIn("growing", [stage["verdict"] for stage in run.result["stages"]])

    def test_start_up_passes_however_long_it_takes(self):
        run = self.scenario("start-up", status=0)
        self.assertEqual({run.metric(name)["course"] for name in ("heap", "rss")}, {"one_time"})

    def test_filling_a_buffer_passes(self):
        for name in "fill", "read-fill":
            self.assertEqual(self.scenario(name, status=0).metric("rss")["course"], "first_touch")

    def test_fragmentation_grows(self):
        run = self.scenario("fragment", status=1)
        self.assertEqual(run.metric("rss")["cause"], "fragmentation")
        self.assertRegex(run.stdout, r"^growing: rss grows .* through fragmentation")
        self.scenario("fragment", "--ignore", "rss", status=0, steps=100)

    def test_descriptors_grow(self):
        self.assert_close(self.scenario("fds", status=1).metric("fds")["slope"], 200, CLOSE)

    def test_level_processes_that_pile_up_grow(self):
        run = self.scenario("pile", status=1, steps=240)
        self.assertTrue(run.metric("rss")["of_node"])
        self.assert_says(run, "in the sum of")
        # Each tenth of a second adds 2 MB, in a process that shares 8 MB more.
        self.assertLess(run.metric("rss")["slope"], 90e6)

    def test_a_runtime_is_said_to_hide_its_objects(self):
        java = shutil.copy(program("job"), self.folder / "java")
        run = self.job(java, "fill", 600, status=3)
        self.assertGreater(run.metric("rss")["slope"], 0)
        self.assert_says(run, "the JVM, which keeps its objects in a heap that it has reserved")


class Script(JobTest):
    def test_steps_that_end_are_bounded_and_may_fail(self):
        job = program("job")
        script = self.script("job.sh", f"{job} leak 60; {job} nonsense; {job} level 200")
        self.assertEqual(self.job(script, status=0).result["verdict"], "bounded")

    def test_a_step_that_is_replaced_is_bounded(self):
        script = self.script("job.sh", f"for n in 1 2; do {program('job')} leak 100; done")
        self.assertEqual(self.job(script, status=0).metric("heap")["course"], "ended")

    def test_the_long_step_decides(self):
        job = program("job")
        script = self.script("job.sh", f"{job} level 60; {job} leak 200")
        run = self.job(script, status=1)
        self.assert_close(run.result["forecast"]["slope"], RATE, CLOSE)
        for start in run.result["stages"][-1]["from"], run.metric("heap")["rose"][0]:
            self.assertAlmostEqual(start, 0.3, delta=0.05)

    def test_times_count_from_the_scripts_start(self):
        script = self.script("job.sh", f"sleep 0.5; {program('job')} level 20")
        run = self.job(script, status=None, env={"REAL_CLOCK": "1"})
        self.assertGreater(run.result["forecast"]["at"], 0.5)

    def test_a_filter_is_measured_once_it_holds_much(self):
        script = self.script("job.sh", f"(printf %3000000s; {AWAIT_TICK}) | tail >/dev/null")
        run = self.job("--timeout", "5m", script, status=None)
        self.assertEqual([rank["program"] for rank in run.result["ranks"]], ["tail"])

    def test_a_large_filter_neither_passes_nor_fails_a_job(self):
        (self.folder / "patterns").write_text("".join(f"error {i * 7919}.\n" for i in range(8000)))
        for feed, wrong in ("", 4), (f"{program('job_static')} fill 400; ", 0):
            pipeline = f"({AWAIT_TICK}; {feed}sleep 0.5) | grep -F -f patterns"
            script = self.script("job.sh", f"{pipeline} || echo no errors")
            run = self.job("--timeout", "5m", script, status=None)
            self.assertIn(run.status, {0, 3, 4} - {wrong}, run.text)
            self.assertEqual([rank["program"] for rank in run.result["ranks"]], ["grep"])

    def test_a_first_step_does_not_pass_for_what_was_not_measured(self):
        job = program("job")
        for step, cause in (
            (f"env -i {job} level 60", "job was started without LD_PRELOAD"),
            (f"{program('job_static')} fill 400", "nor its largest process, which used 4"),
        ):
            script = self.script("job.sh", f"{job} level 20; {step}")
            self.assertIn(cause, self.job(script, status=4).result["reason"])

    def test_it_runs_once_just_as_it_was_given(self):
        script = self.script("job.sh", f'echo "$1" >>log; exec {program("job")} level 40')
        self.job(script, "{n}", status=0)
        self.assertEqual((self.folder / "log").read_text(), "{n}\n")

    def test_its_failure_is_dated_in_seconds(self):
        script = self.script("job.sh", f"{program('job')} level 40; exit 3")
        self.assertRegex(self.job(script, status=4).text, r"status 3 after [\d.]+ m?s")

    def test_run_points_to_it(self):
        self.assertIn("memslope job", self.measure(program("job"), "level", 1, status=4).text)

    def test_mistakes_start_nothing(self):
        for words, cause in (
            (["--memory-limit", "lots"], "'lots' is not a size"),
            (["--time-limit", "0"], "above 0"),
            (["--iterations", "5"], "--iterations"),
            (["--json", "started"], "would replace"),
        ):
            run = self.memslope("job", *words, "--", "touch", "started", status=2)
            self.assertIn(cause, run.stderr)
            self.assertFalse((self.folder / "started").exists())


class Forecast(JobTest):
    def test_when_it_reaches_the_limit(self):
        limits = ("--memory-limit", "4GB", "--time-limit", "1h")
        run = self.scenario("leak", *limits, status=1)
        forecast = run.result["forecast"]
        self.assertEqual((forecast["limit"], forecast["wall_time"]), (4e9, 3600))
        self.assert_close(forecast["seconds"], 4e9 / RATE, CLOSE)
        self.assert_says(run, "would reach the 4 GB limit in 6 min")
        self.assert_says(run, "before its wall time of 1 h is up")
        self.assertNotIn("per day", run.text)
        self.assertEqual(run.result["sites"][0]["caller"]["function"], "touched")

        self.assertIn("--tick-on", run.stdout)
        words = shlex.split(next(line for line in run.stdout.splitlines() if "--tick-on" in line))
        self.assertEqual(words[:4], ["memslope", "run", "--tick-on", "clock_nanosleep"])
        self.assertIn("50 kB per iteration", self.memslope(*words[1:], status=1).stdout)

    def test_the_batch_job_gives_both_limits(self):
        env = {"SLURM_MEM_PER_CPU": "100", "SLURM_CPUS_ON_NODE": "2"}
        env["SLURM_JOB_END_TIME"] = str(int(time.time()) + 7200)
        forecast = self.scenario("leak", status=1, env=env).result["forecast"]
        self.assertEqual((forecast["limit"], forecast["limit_from"]), (200 << 20, "batch_job"))
        self.assert_close(forecast["wall_time"], 7200, 0.1)

    def test_the_limit_never_changes_the_verdict(self):
        run = self.scenario("level", "--memory-limit", "100kB", status=0, steps=60)
        self.assert_says(run, "which is over the 100 kB limit")
        run = self.scenario("leak", "--memory-limit", "1000GB", "--time-limit", "1m", status=1)
        self.assert_says(run, "Its wall time of 60 s is up first")


class Stages(JobTest):
    def test_a_stage_that_grew_is_seen_though_it_was_freed(self):
        run = self.scenario("stages", status=1)
        (grown,) = [stage for stage in run.result["stages"] if stage["verdict"] == "growing"]
        self.assert_close(grown["slope"], RATE, 2 * CLOSE)
        self.assertIn("solve", [frame["function"] for frame in grown["site"]["frames"]])
        self.assertEqual(run.result["stages"][0]["verdict"], "bounded")
        self.assertEqual(run.result["stages"][-1]["verdict"], "flat")
        self.assertIn("top site", run.stdout)


if __name__ == "__main__":
    main()
