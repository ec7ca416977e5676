"""Without --iterations, memslope chooses the length. No test depends on the machine's speed."""

import resource

from support import CommandTest, main, program

# Not for a pass, which would take a tenth of it. Lost blocks would end the search at once.
AMPLE = ("--budget", "10min", "--no-holders")
SHORT_PASS = (*AMPLE, "--max-growth", "24MB")  # for work_list, which sets aside 1 kB an iteration


def lengths(run):
    return [launch["iterations"] for launch in run.result["search"]["launches"]]


class Search(CommandTest):
    def assert_ended_by(self, run, limit):
        self.assertEqual(run.result["search"]["ended_by"], limit, run.text)
        self.assertNotIn("failed", [each["verdict"] for each in run.result["search"]["launches"]])

    def test_a_pass_needs_16384_iterations(self):
        run = self.measure(*SHORT_PASS, "--", program("hidden"), "work_list", 0, status=0)
        self.assertEqual(lengths(run), [16, 512, 16384])

    def test_a_pass_takes_a_tenth_of_the_budget(self):
        run = self.measure("--", program("steady"), "idle", status=0)
        self.assertGreater(sum(each["seconds"] for each in run.result["search"]["launches"]), 0.999)
        self.assertIn("Detection floor", run.stdout)

    def test_a_cache_is_followed_until_it_is_full(self):
        run = self.measure("--", program("steady"), "cache", 47000, status=0)
        self.assertEqual(run.result["verdict"], "bounded")
        self.assertEqual(run.metric("heap")["retained"], 4_700_000)
        self.assert_close(run.metric("heap")["settled_at"], 47000)

    def test_a_leak_is_followed_up_to_max_growth(self):
        limit = ("--max-growth", "50MB")
        run = self.measure(*AMPLE, *limit, "--", program("leak"), "heap", 1000, status=1)
        self.assert_ended_by(run, "max-growth")
        self.assertTrue(25e6 < run.metric("heap")["peak"] < 50e6, run.text)

    def test_a_leak_is_followed_past_the_capacity(self):
        leak = ("--max-growth", "50MB", "--", program("leak"), "heap", 100)
        self.measure(*AMPLE, "--capacity", "5MB", *leak, status=1)
        self.assert_ended_by(
            self.measure(*AMPLE, "--capacity", "1GB", *leak, status=0), "max-growth"
        )

    def test_a_tiny_leak_is_held_to_what_it_really_takes(self):
        limit = ("--max-growth", "32MB")
        run = self.measure(*AMPLE, *limit, "--", program("leak"), "heap", 1, status=1)
        self.assertLess(run.metric("rss")["peak"], 32e6)

    def test_a_one_time_2_gib_passes(self):
        for scenario in ("once", "once_later"):
            run = self.measure("--budget", 4, "--", program("steady"), scenario, 2 << 30, status=0)
            self.assertIn(run.result["search"]["ended_by"], ("verdict", "budget"))

    def test_a_runaway_is_stopped_and_judged(self):
        limit = ("--max-growth", "100MB")
        run = self.measure(*AMPLE, *limit, "--", program("paced"), "runs_away", 20000, status=1)
        self.assert_ended_by(run, "max-growth")
        self.assertLess(run.metric("heap")["peak"], 101e6)
        self.assertIn("The loop was stopped", run.stdout)

    def test_so_is_one_that_lasts_a_few_iterations(self):
        run = self.measure("--", program("leak"), "heap", 600_000_000, status=1)
        self.assertEqual((lengths(run), run.metric("heap")["slope"]), ([4], 600_000_000))

    def test_descriptors_are_not_exhausted(self):
        def few_descriptors():
            resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

        leak = (program("leak"), "descriptor")
        run = self.measure(*AMPLE, "--", *leak, status=1, preexec_fn=few_descriptors)
        self.assert_ended_by(run, "descriptors")

    def test_threads_and_segments_are_not_exhausted(self):
        for scenario, limit in (("thread", "threads"), ("system_v", "mappings")):
            run = self.measure(*AMPLE, "--", program("leak"), scenario, 4096, status=1)
            self.assert_ended_by(run, limit)

    def test_writes_have_the_same_cap(self):
        limit = ("--max-growth", "8MiB")
        run = self.measure(*AMPLE, *limit, "--", program("paced"), "writes", 65536, status=0)
        self.assert_ended_by(run, "writes")
        self.assertLessEqual((self.folder / "written").stat().st_size, 8 << 20)

    def test_a_slow_loop_is_judged_on_what_fits(self):
        run = self.measure("--budget", "0.5", "--", program("paced"), "sleeps", 10000, status=0)
        self.assert_ended_by(run, "budget")
        self.assertTrue(16 <= run.result["iterations"] <= 50, run.text)
        self.assertIn(f"rests on only {run.result['iterations']} iterations", run.stdout)

    def test_a_loop_that_turns_slow_is_stopped_between_surveys(self):
        run = self.measure(
            "--budget", 1, "--no-holders", "--", program("paced"), "turns_slow", 100000, status=1
        )
        self.assert_ended_by(run, "budget")
        self.assertLess(run.result["iterations"], 100000 + 130)  # 1.75 s, and 33 ticks

    def test_a_program_that_chooses_its_count_is_launched_once(self):
        for scenario in ("ticks_only", "ignores_count"):
            run = self.measure("--budget", "1us", "--", program("marks"), scenario, 3000, status=1)
            self.assertEqual(lengths(run), [3000])

    def test_a_program_whose_ticks_follow_the_count_is_searched(self):
        marks = (*AMPLE, "--max-growth", "4MB", "--", program("marks"))
        for scenario, first in ((("off_by", 1), 17), (("off_by", -1), 15), (("loops", 2), 32)):
            run = self.measure(*marks, *scenario, status=1)
            self.assertEqual(lengths(run)[0], first)
            self.assertIn(16384, lengths(run))
            self.assert_ended_by(run, "max-growth")

    def test_only_a_given_max_growth_stops_such_a_program(self):
        big = ("--", program("marks"), "ticks_of_50_mb", 40)
        self.assertEqual(lengths(self.measure(*big, status=1)), [40])
        self.assertEqual(lengths(self.measure("--max-growth", "1GB", *big, status=1)), [23])

    def test_the_count_can_be_an_argument(self):
        limit = ("--max-growth", "1MB")
        run = self.measure(*AMPLE, *limit, "--", program("marks"), "ticks_only", "{n}", status=1)
        self.assertEqual(lengths(run)[:2], [16, 512])

    def test_growth_stands_when_a_longer_launch_fails(self):
        run = self.measure(*AMPLE, "--", program("misbehave"), "exit_3", 1000, status=1)
        self.assertEqual((run.result["verdict"], run.result["iterations"]), ("growing", 512))
        self.assertIn("exited with status 3", run.stdout)

    def test_a_pass_does_not(self):
        run = self.measure(*AMPLE, "--", program("paced"), "fails_late", 1000, status=4)
        self.assertIn("exited with status 3 after 999 iterations", run.stderr)

    def test_a_flat_launch_does_not_erase_growth_in_an_earlier_one(self):
        limit = ("--max-growth", "4MB")
        for tokens in ("yyn", "yynnyn"):
            (self.folder / "tokens").write_text(tokens)
            run = self.measure(*AMPLE, *limit, "--", program("leak"), "by_token", 100, status=1)
            self.assertRegex(run.stdout, r"grows in 1 of \d+ launches")

    def test_the_default_max_growth_guards_repeated_launches(self):
        (self.folder / "tokens").write_text("nnny")
        leak = (program("leak"), "by_token", 1 << 20)
        run = self.measure(*AMPLE, "--launches", 2, "--", *leak, status=1)
        self.assertLess(run.metric("heap")["peak"], 1.1e9)

    def test_launches_are_made_at_the_final_count(self):
        run = self.measure(*SHORT_PASS, "--launches=3", program("hidden"), "work_list", 0, status=0)
        self.assertEqual(lengths(run), [16, 512, 16384, 16384, 16384])
        self.assertEqual(run.result["launches"], {"total": 3, "growing": 0})

    def test_inconclusive_names_the_option(self):
        run = self.measure("--iterations", 5, "--", program("steady"), "idle", status=3)
        self.assertIn("--iterations 64", run.stdout)

    def test_every_launch_reads_an_input_file_from_its_start(self):
        reader = self.script("reader", f"read -r word && exec {program('hidden')} $word 0")
        (self.folder / "input").write_text("work_list\n")
        with (self.folder / "input").open() as stdin:
            run = self.measure(*SHORT_PASS, "--", reader, stdin=stdin, status=0)
        self.assertGreater(len(lengths(run)), 1)


if __name__ == "__main__":
    main()
