"""Child processes count at the ticks of the process that started them."""

import sys

from languages import PYTHON_ENVIRONMENT
from support import SOURCE, CommandTest, main, program

KEPT = 1000


class WorkerTest(CommandTest):
    def workers(self, words, *options, status, count=400, **more):
        length = ("--iterations", count) if count else ()
        command = (program("workers"), *words.split())
        return self.measure(*length, *options, "--", *command, status=status, **more)

    def assert_worker_leaks(self, run, slope=KEPT, share=0):
        heap = run.metric("heap")
        self.assert_close(heap["slope"], slope, share)
        names = [
            f"{rank['program']} (process {rank['pid']})"
            for rank in run.result["ranks"]
            if rank.get("worker_of") and rank["verdict"] == "growing"
        ]
        self.assertIn(heap["worker"], names)
        self.assertIn(f"in the worker {heap['worker']}", run.stdout.splitlines()[0])


class Growth(WorkerTest):
    def test_however_the_worker_starts(self):
        for start in ("fork", "exec", "popen", "early", "grandchild", "daemon"):
            with self.subTest(start=start):
                run = self.workers(f"{start} heap eof", status=1)
                self.assert_worker_leaks(run)
                self.assertEqual(run.result["sites"][0]["caller"]["function"], "keep_in_worker")
                self.workers(f"{start} clean eof", status=0)

    def test_however_the_parent_ends_it(self):
        for end in ("term", "kill", "left", "sulks"):
            with self.subTest(end=end):
                self.assert_worker_leaks(self.workers(f"fork heap {end}", status=1))
                run = self.workers(f"fork clean {end}", status=0)
                self.assertEqual(len(run.result["ranks"]), 2)
                self.assertNotIn("died", run.text)

    def test_a_worker_that_never_allocates(self):
        self.assertEqual(self.workers("exec fds eof", status=1).metric("fds")["slope"], 1)
        self.assertEqual(self.workers("exec mapped eof", status=1).metric("mapped")["slope"], 8192)

    def test_many_workers_are_one_rank(self):
        run = self.workers("fork heap term 32", status=1, count=100)
        self.assert_worker_leaks(run)
        self.assertEqual(len(run.result["ranks"]), 33)
        self.assertEqual(run.metric("heap")["growing_ranks"], 1)

    def test_a_long_loop(self):
        self.assert_worker_leaks(self.workers("fork heap eof", status=1, count=10000))

    def test_a_short_loop_does_not_pass_a_worker_that_rises(self):
        self.workers("fork uneven eof", status=3, count=16)
        self.workers("fork clean eof", status=0, count=16)

    def test_without_stacks(self):
        self.assert_worker_leaks(self.workers("fork heap eof", "--no-stacks", status=1))

    def test_a_cache_is_bounded(self):
        self.assertEqual(self.workers("fork cache eof", status=0).result["verdict"], "bounded")

    def test_so_is_a_worker_that_starts_up_and_then_idles(self):
        self.assertEqual(self.workers("fork warms_up eof", status=0).result["verdict"], "bounded")

    def test_a_runaway_stops_its_parents_loop(self):
        run = self.workers("fork huge eof", "--max-growth", "50MB", status=1)
        self.assert_worker_leaks(run, 1 << 20)
        self.assertLess(run.result["iterations"], 60)

    def test_a_baseline_holds_a_worker_too(self):
        baseline = ("--baseline", "b.json", "--launches", 1)
        self.workers("fork clean eof", *baseline, "--update-baseline", status=0)
        run = self.workers("fork heap eof", *baseline, status=1)
        self.assertEqual(run.result["baseline"]["outcome"], "worse")
        self.workers("fork heap eof", *baseline, "--update-baseline", status=0)
        run = self.workers("fork heap eof", *baseline, status=0)
        self.assertEqual(run.result["baseline"]["outcome"], "same")

    def test_the_worker_notices_nothing(self):
        for start in ("fork", "exec"):
            self.assertEqual(len(self.workers(f"{start} alone eof", status=0).result["ranks"]), 2)

    def test_a_wrappers_other_child_is_no_worker(self):
        workers = program("workers")
        wrapper = self.script("job", f"yes | {workers} serve heap eof >/dev/null &\n{workers} $@")
        run = self.measure("--iterations", 400, wrapper, "fork", "clean", "eof", status=0)
        self.assertEqual(len(run.result["ranks"]), 2)


class Recycling(WorkerTest):
    def test_workers_that_are_replaced_are_bounded(self):
        for life in (30, 180, 300):
            with self.subTest(life=life):
                run = self.workers(f"fork heap term 2 {life}", status=0)
                self.assertEqual(run.result["verdict"], "bounded")
                self.assertIn("grew by up to 1 kB per iteration", " ".join(run.result["notes"]))

    def test_a_child_in_each_iteration_leaves_no_trace(self):
        run = self.workers("fork heap eof 1 1", status=0, count=200)
        self.assertEqual((run.result["verdict"], len(run.result["ranks"])), ("flat", 1))

    def test_growth_in_a_launch_shorter_than_a_life_does_not_stand(self):
        run = self.workers("fork heap eof 1 600", "--budget", "3", status=None, count=0)
        self.assertEqual(run.status, int(run.result["iterations"] < 700), run.text)


class Crashes(WorkerTest):
    def test_a_parent_cannot_hide_one(self):
        for words, how in (
            ("fork crashes eof", "was killed by SIGSEGV"),
            ("fork crashes term", "was killed by SIGSEGV"),
            ("popen crashes eof", "was killed by SIGSEGV"),
            ("grandchild crashes eof", "was killed by SIGSEGV"),
            ("exec crashes unreaped", "was killed by SIGSEGV"),
            ("fork is_killed eof", "was killed by SIGKILL"),
            ("fork exits eof", "exited with status 3"),
        ):
            with self.subTest(words=words):
                run = self.workers(words, status=4)
                self.assertRegex(run.result["reason"], rf"^workers \(process \d+, a worker .*{how}")


class OtherTicks(WorkerTest):
    def test_by_calls(self):
        for task in ("heap", "calls_once"):
            with self.subTest(task=task):
                run = self.workers(f"exec {task} term", "--tick-on", "access", status=1)
                self.assert_worker_leaks(run)

    def test_a_wrapped_function_ticks_once_a_call(self):
        run = self.workers("exec fds eof", "--tick-on", "open", status=1)
        self.assertEqual(run.result["iterations"], 400)

    def test_a_worker_with_marks_of_its_own_may_be_ended(self):
        self.assert_worker_leaks(self.workers("fork ticks kill", status=1))

    def test_by_the_clock(self):
        clock = ("--tick-every", "2ms")
        slowly = {"env": {"PAUSE": "1"}}
        self.workers("fork clean term", *clock, status=0, **slowly)
        run = self.workers("fork heap kill", *clock, status=1, **slowly)
        self.assertIn("workers (process", run.metric("heap")["worker"])
        self.workers("fork crashes eof", *clock, status=4, **slowly)
        run = self.workers("fork heap term 1 330", *clock, status=0, **slowly)
        self.assertEqual(run.result["verdict"], "bounded")


class Python(WorkerTest):
    def pool(self, *words, status):
        command = (sys.executable, SOURCE / "harness/tests/programs/pools.py", *words)
        return self.measure("--iterations", 100, *command, env=PYTHON_ENVIRONMENT, status=status)

    def test_each_way_to_start_one(self):
        for words in (("fork", "pool"), ("spawn", "futures"), ("forkserver", "pool")):
            with self.subTest(words=words):
                run = self.pool(*words, "leak", status=1)
                self.assert_worker_leaks(run, 100_000, 0.01)
                self.assert_close(run.result["sites"][0]["slope"], 100_000)


if __name__ == "__main__":
    main()
