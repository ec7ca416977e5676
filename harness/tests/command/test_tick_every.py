"""--tick-every, on a program that keeps 1 MB a second on a clock of its own."""

import json

from support import CommandTest, main, program

RATE, CLOSE = 1e6, 0.03


class TickEvery(CommandTest):
    def timed(self, *words, status, env=None):
        *options, scenario = words
        command = [program("unmarked/timed"), scenario]
        return self.measure("--tick-every", "5ms", *options, *command, status=status, env=env)

    def test_slopes_are_per_second(self):
        run = self.timed("leak", status=1)
        self.assert_close(run.metric("heap")["slope"], RATE, CLOSE)
        self.assert_close(run.result["sites"][0]["slope"], RATE, CLOSE)
        self.assertEqual(run.result["x"]["unit"], "second")
        self.assertLessEqual(
            run.metric("heap")["series"]["iterations"][-1], run.result["x"]["length"]
        )
        report = self.memslope("report", self.saved(run), "--markdown", "-", status=0)
        for text in (run.text, report.text):
            self.assertIn("per second", text)
            self.assertNotIn("per iteration", text)

    def saved(self, run):
        (self.folder / "saved.json").write_text(json.dumps(run.result))
        return "saved.json"

    def test_its_thread_is_in_no_metric(self):
        run = self.timed("clean", status=0)
        self.assertEqual(run.metric("threads")["series"]["start"], 1)
        self.assertLessEqual(run.metric("mapped")["peak"], 0)

    def test_tear_down_hides_nothing(self):
        run = self.timed("teardown", status=1)
        self.assert_close(run.metric("heap")["slope"], RATE, CLOSE)
        self.assertEqual(run.result["sites"][0]["caller"]["function"], "work")

    def test_a_last_allocation_is_not_growth(self):
        run = self.timed("closing", status=0)
        judged = run.metric("heap")["series"]["iterations"][-1]
        self.assertLess(judged, 0.96 * run.result["x"]["length"])

    def test_follows_a_fork(self):
        run = self.timed("fork", status=1)
        (child,) = [rank for rank in run.result["ranks"] if rank["verdict"] == "growing"]
        self.assertIn(f"timed (process {child['pid']})", " ".join(run.result["notes"]))

    def test_lets_a_program_end_with_its_last_thread(self):
        run = self.timed("--timeout", "5m", "thread-exit", status=None, env={"REAL_CLOCK": "1"})
        self.assertNotEqual(run.result["verdict"], "failed", run.text)

    def test_a_wrapper_is_not_the_program(self):
        wrapper = self.script("job.sh", f"sleep 0.2; {program('unmarked/timed')} leak | cat")
        run = self.measure("--tick-every", "5ms", wrapper, status=1)
        self.assertEqual([rank["program"] for rank in run.result["ranks"]], ["timed"])

        idle = self.script("idle.sh", "sleep 0.2; true")
        self.assertIn("never ticked", self.measure("--tick-every", "2ms", idle, status=4).text)

    def test_a_baseline_is_per_second_too(self):
        path = self.folder / "b.json"
        self.timed("--baseline", path, "--update-baseline", "--launches", 1, "leak", status=0)
        document = json.loads(path.read_text())
        (entry,) = document["entries"]
        self.assertEqual(entry["options"], {"tick-every": 0.005})
        self.assert_close(entry["metrics"]["heap"]["slope"], RATE, CLOSE)

        entry["tolerances"] = {"slope": 2 * CLOSE}
        path.write_text(json.dumps(document))
        run = self.measure("--baseline", path, program("unmarked/timed"), "leak", status=0)
        self.assertEqual(run.result["baseline"]["outcome"], "same")

    def test_cannot_choose_a_count(self):
        self.assertIn("--iterations", self.timed("{n}", status=2).stderr)


if __name__ == "__main__":
    main()
