"""Recording a baseline, and what a run makes of one."""

from support import main, program

from baselines import BaselineTest, leak, steady, with_hdf5


class Outcomes(BaselineTest):
    def test_same_worse_and_better(self):
        self.record(*leak(1000))
        for amount, outcome, status in (
            (1000, "same", 0),
            (1040, "same", 0),
            (1100, "worse", 1),
            (500, "better", 0),
        ):
            self.assertEqual(self.outcome(*leak(amount), status=status), outcome)

    def test_a_fixed_leak_is_better_and_fails_strict(self):
        self.record(*leak(1000))
        self.assertIn("--update-baseline", self.against(*steady(), status=0).stdout)
        self.assertEqual(self.outcome("--strict", *steady(), status=1), "better")

    def test_new_growth_is_worse_beside_known_growth(self):
        self.record(*leak(1000))
        run = self.against(*leak(1, "descriptor"), status=1)
        self.assertEqual(run.result["baseline"]["metrics"]["fds"]["outcome"], "worse")

    def test_flat_and_bounded_are_equal(self):
        self.record(*steady())
        self.assertEqual(self.outcome("--strict", *steady("cache", 50), status=0), "same")

    def test_a_metric_that_the_entry_lacks_was_flat(self):
        self.record(*steady())
        self.assertEqual(self.outcome(*leak(1, "gauge"), status=1), "worse")

    def test_one_that_it_could_not_know_of_is_only_reported(self):
        self.record(*steady())
        run = self.against("--gate", "rss", *steady("first_touch", 4096), status=0)
        self.assertEqual(run.result["baseline"]["not_recorded"], ["rss"])
        self.edit(lambda entry: entry.update(flat=["heap"]))
        run = self.against(*leak(1, "gauge"), status=0)
        self.assertIn("open widgets", run.result["baseline"]["not_recorded"])

    def test_worse_must_be_confirmed(self):
        self.record(*steady())
        for tokens, outcome, status in (("yn", "same", 0), ("yy", "worse", 1), ("yny", "worse", 1)):
            (self.folder / "tokens").write_text(tokens)
            self.assertEqual(self.outcome(*leak(100, "by_token"), status=status), outcome)

    def test_growth_in_some_launches(self):
        tokens = self.folder / "tokens"
        tokens.write_text("nynyn")
        run = self.record("--launches", 5, *leak(64, "by_token"))
        self.assertIn("grows in 2 of 5 launches", run.stdout)
        for token, amount, outcome in (("n", 64, "same"), ("y", 64, "same"), ("y", 80, "worse")):
            tokens.write_text(token)
            status = int(outcome == "worse")
            self.assertEqual(
                self.outcome("--strict", *leak(amount, "by_token"), status=status), outcome
            )

    def test_inconclusive_runs_are_made_longer(self):
        self.record(*steady())
        for iterations, lengths, status in ((2, [2, 8, 32], 0), (5, [5, 20], 0)):
            self.edit(lambda entry, n=iterations: entry.update(iterations=n))
            launches = self.against(*steady(), status=status).result["search"]["launches"]
            self.assertEqual([launch["iterations"] for launch in launches], lengths)

    def test_inconclusive_for_good(self):
        self.record(*steady())
        self.assertEqual(
            self.outcome("--", program("marks"), "ticks_only", 3, status=3), "inconclusive"
        )

    def test_one_time_memory_counts_only_when_gated(self):
        self.record(*steady("once", 10 << 20))
        self.assertEqual(self.outcome(*steady("once", 20 << 20), status=0), "same")
        gate = ("--gate", "retained")
        self.assertEqual(self.outcome(*gate, *steady("once", 11 << 20), status=0), "same")
        self.assertEqual(self.outcome(*gate, *steady("once", 13 << 20), status=1), "worse")

    def test_a_phase_outside_the_loop_is_gated_too(self):
        phases = ("--", program("marks"), "phases")
        self.record("--gate", "retained", *phases, 10 << 20)
        self.assertIn("phase 'set-up'", self.against(*phases, 20 << 20, status=1).stdout)
        self.assertEqual(self.outcome(*phases, 1 << 20, status=0), "better")

    def test_freeing_what_no_phase_allocated_is_not_gated(self):
        phases = ("--", program("marks"), "phases", 1 << 20)
        self.record("--gate", "retained", *phases)
        self.edit(lambda entry: entry["phases"]["tear-down"].update(heap=-40 << 20))
        self.assertEqual(self.outcome("--strict", *phases, status=0), "same")

    def test_a_leak_on_one_more_rank_is_worse(self):
        launcher = self.script("launcher", 'for r in 0 1; do PMI_SIZE=2 PMI_RANK=$r "$@"; done')
        big = f"[ $PMI_RANK = 0 ] && exec {program('leak')} heap 1000\n"
        rank = self.script("rank", big + 'exec "$@"')
        self.record("--launcher", launcher, "--", rank, program("steady"), "idle")
        run = self.against("--launcher", launcher, "--", rank, program("leak"), "heap", status=1)
        self.assertIn("grows on 2 ranks", run.stdout)


class Options(BaselineTest):
    def test_the_entry_supplies_count_and_options(self):
        self.record("--quarantine", *leak(100, "unless_reused"), iterations=700)
        run = self.against("--strict", *leak(100, "unless_reused"), status=0)
        self.assertEqual((run.result["iterations"], run.result["verdict"]), (700, "growing"))

    def test_contradictions(self):
        self.record("--ignore", "fds", *steady())
        for option in (["--iterations", 501], ["--quarantine"], ["--gate", "fds"]):
            run = self.against(*option, *steady(), status=2)
            self.assertRegex(run.stderr, f"{option[0]}.* contradicts the baseline")
        self.against("--iterations", 500, "--ignore", "fds", *steady(), status=0)

    def test_options_that_need_a_baseline(self):
        for option in (["--strict"], ["--update-baseline"], ["--gate", "retained"]):
            self.assertIn("--baseline", self.measure(*option, *steady(), status=2).stderr)

    def test_a_missing_file(self):
        self.assertIn("does not exist", self.against(*steady(), status=2).stderr)


class Versions(BaselineTest):
    def test_the_nearest_older_entry_else_the_nearest_newer(self):
        for version, amount in (("1.12.2", 200), ("1.8.16", 100), ("1.10.8", 150)):
            self.record(*leak(amount), iterations=amount, **with_hdf5(version))
        versions = [entry["libraries"]["hdf5"] for entry in self.entries()]
        self.assertEqual(versions, ["1.8.16", "1.10.8", "1.12.2"])

        for version, taken, amount in (
            ("1.10.11", "1.10.8", 150),
            ("2.0.0", "1.12.2", 200),
            ("1.6.0", "1.8.16", 100),
        ):
            run = self.against(*leak(amount), status=0, **with_hdf5(version))
            self.assertIn(f"against hdf5 {taken}", run.stdout)
            self.assertEqual(run.result["iterations"], amount)

    def test_another_version_has_the_wider_tolerance_and_no_strictness(self):
        self.record(*leak(1000), **with_hdf5("1.10.8"))
        newer = with_hdf5("1.14.3")
        self.assertEqual(self.outcome(*leak(1200), status=0, **newer), "same")
        self.assertEqual(self.outcome(*leak(1300), status=1, **newer), "worse")
        self.assertEqual(self.outcome("--strict", *steady(), status=0, **newer), "better")

    def test_so_has_another_build(self):
        same = with_hdf5("1.10.8")
        self.record(*leak(1000), **same)
        self.against(*leak(1200), status=1, **same)
        self.file.write_text(self.file.read_text().upper())
        self.against(*leak(1200), status=1, **same)
        self.file.write_text(self.file.read_text().lower())
        self.edit(lambda entry: entry["builds"].update(hdf5="0123456789ab"))
        self.assertEqual(self.outcome(*leak(1200), status=0, **same), "same")

    def test_no_entry_for_the_rank_count(self):
        self.record(*leak(1000))
        self.edit(lambda entry: entry.update(ranks=4))
        run = self.against("--iterations", 100, *leak(1000), status=1)
        self.assertEqual(run.result["baseline"]["outcome"], "none")
        self.assertIn("as if there were no baseline", run.stdout)


if __name__ == "__main__":
    main()
