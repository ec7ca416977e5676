"""--tick-on, on a library with every kind of signature and on callers linked in every way."""

import json

from support import SOURCE, CommandTest, main, program

SIGNATURES = ["floats", "integers", "variadic", "struct", "errno", "version"]


def unmarked(name):
    return program(f"unmarked/{name}")


class TickOn(CommandTest):
    def tick_on(self, function, *words, status=1):
        return self.measure("--tick-on", function, *words, status=status)

    def assert_ticks(self, run, count, slope):
        self.assertEqual(run.result["iterations"], count)
        self.assert_close(run.metric("heap")["slope"], slope)

    def test_gives_the_slope_of_the_marked_program(self):
        marked = self.measure(unmarked("caller_marked"), 2000, 100, status=1)
        plain = self.tick_on("callee_step", unmarked("caller"), 2000, 100)
        self.assert_ticks(plain, 2000, marked.metric("heap")["slope"])
        self.assertEqual(plain.result["sites"][0]["entry"], "callee_step")

    def test_passes_a_clean_loop(self):
        self.tick_on("callee_step", unmarked("caller"), 500, 0, status=0)

    def test_the_programs_own_ticks_do_not_count(self):
        self.assert_ticks(self.tick_on("callee_step", unmarked("caller_marked"), 300, 8), 300, 8)

    def test_keeps_every_kind_of_argument(self):
        with open("/proc/cpuinfo") as cpus:
            names = SIGNATURES + ["vector"] * ("avx" in cpus.read().split())
        for caller in ("caller", "caller_relro"):
            for name in names:
                with self.subTest(caller=caller, function=name):
                    run = self.tick_on(f"callee_{name}", "--no-stacks", unmarked(caller), 300, 8)
                    self.assert_ticks(run, 300, 8)

    def test_counts_once_however_the_call_is_linked(self):
        for caller in ("caller", "caller_relro", "caller_no_pie"):
            for scenario in ("direct", "pointer"):
                with self.subTest(caller=caller, scenario=scenario):
                    run = self.tick_on("callee_step", unmarked(caller), 300, 8, scenario)
                    self.assert_ticks(run, 300, 8)

    def test_functions_of_libc_and_of_the_tracker(self):
        for name in ("malloc", "calloc", "free", "write", "cos"):
            with self.subTest(function=name):
                self.assert_ticks(self.tick_on(name, unmarked("caller"), 300, 8), 300, 8)

    def test_loses_no_call_from_several_threads(self):
        run = self.tick_on("callee_integers", unmarked("caller"), 2000, 64, "threads")
        self.assertEqual(run.result["iterations"], 8000)

    def test_modules_loaded_later(self):
        host = unmarked("host")
        run = self.tick_on("callee_step", host, host.with_name("libplugin.so"))
        self.assert_ticks(run, 300, 40)
        run = self.tick_on("callee_step", host, host.with_name("libcallee.so"), "callee_step")
        self.assert_ticks(run, 500, 24)

    def test_a_call_after_tear_down_hides_nothing(self):
        run = self.tick_on("callee_step", unmarked("caller"), 1000, 48, "teardown")
        self.assert_ticks(run, 1001, 48)
        self.assert_close(run.result["sites"][0]["slope"], 48)

    def test_skips_the_first_calls(self):
        for skipped in (0, 200):
            run = self.tick_on("callee_step", "--skip-ticks", skipped, unmarked("caller"), 500, 8)
            self.assert_ticks(run, 500 - skipped, 8)

    def test_chooses_the_length(self):
        for scenario, options in (("direct", ["--skip-ticks", 100]), ("twice", []), ("seldom", [])):
            with self.subTest(scenario=scenario):
                limits = ["--budget", "5m", "--max-growth", "4MB", "--no-holders"]
                words = [*options, *limits, unmarked("caller"), "{n}", 8, scenario]
                result = self.tick_on("callee_step", *words, status=1).result
                lengths = [launch["iterations"] for launch in result["search"]["launches"]]
                self.assertTrue(any(16384 <= length < 20000 for length in lengths), lengths)

    def test_stops_searching_when_the_count_changes_nothing(self):
        run = self.tick_on("callee_step", unmarked("caller"), 300, 0, "{n}", status=0)
        self.assertEqual(run.result["search"]["ended_by"], "program")

    def test_a_baseline_keeps_the_function_and_the_programs_count(self):
        words = ["--baseline", "b.json", unmarked("caller"), "{n}"]
        recorded = self.tick_on(
            "callee_step", "--update-baseline", "--budget", 2, *words, 0, "twice", status=0
        )
        entry = json.loads((self.folder / "b.json").read_text())["entries"][0]
        self.assertEqual(entry["options"], {"tick-on": "callee_step"})
        self.assertEqual(2 * entry["iterations"] + 1, recorded.result["iterations"])

        again = self.measure(*words, 0, "twice", status=0)
        self.assertEqual(again.result["iterations"], recorded.result["iterations"])
        self.measure(*words, 8, "twice", status=1)
        self.assertIn("contradicts", self.tick_on("cos", *words, 0, status=2).stderr)

    def test_says_which_process_ticked(self):
        wrapper = self.script("job.sh", f"echo start; {unmarked('caller')} 300 8; echo end")
        run = self.tick_on("write", wrapper)
        (rank,) = run.result["ranks"]
        self.assertIn(f"Measured caller (process {rank['pid']})", run.text)

    def test_a_bundle_has_no_script_that_would_wait_for_marks(self):
        source = SOURCE / "harness/tests/programs/unmarked/caller.c"
        self.tick_on("callee_step", "--source", source, unmarked("caller"), 300, 8)
        (self.folder / "result.json").rename(self.folder / "kept.json")
        run = self.memslope("bundle", "kept.json", "-o", "report.tar.gz", status=0)
        self.assertIn("no marks, so there is no run.sh", " ".join(run.text.split()))

    def test_hints_when_there_is_no_call(self):
        for function, options, hint in (
            ("callee_stepp", [], "did you mean callee_step?"),
            ("iterate", [], "linked statically"),
            ("mkfifo", [], "libc.so.6 has it"),
            ("callee_variable", [], "never called callee_variable"),
            ("callee_step", ["--skip-ticks", 50], "skipped all 20"),
        ):
            with self.subTest(function=function):
                run = self.tick_on(function, *options, unmarked("caller"), 20, 0, status=4)
                self.assertIn(hint, run.result["reason"])
        run = self.tick_on("malloc", program("leak_static"), "heap", status=4)
        self.assertIn("statically linked", run.result["reason"])

    def test_refuses_options_that_do_not_fit(self):
        for words, message in (
            (["--tick-on", "f", "--tick-every", "1s"], "cannot both"),
            (["--skip-ticks", "3"], "needs --tick-on"),
            (["--tick-on", "solver::step()"], "mangled"),
            (["--tick-every", "1us"], "at least"),
        ):
            self.assertIn(message, self.measure(*words, "true", status=2).stderr)


if __name__ == "__main__":
    main()
