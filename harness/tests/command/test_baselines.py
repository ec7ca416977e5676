"""Recording a baseline, and what a run makes of one."""

import json
import os
import shutil

from support import SOURCE, CommandTest, main, program

FIXTURE = SOURCE / "harness/tests/fixtures/baseline-format-1.json"


class BaselineTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.file = self.folder / "my baseline.json"

    def against(self, *words, status, **options):
        return self.measure("--baseline", self.file, *words, status=status, **options)

    def record(self, *words, iterations=500, status=0, **options):
        update = ("--update-baseline", "--iterations", iterations)
        return self.against(*update, *words, status=status, **options)

    def outcome(self, *words, status, **options):
        return self.against(*words, status=status, **options).result["baseline"]["outcome"]

    def entries(self):
        return json.loads(self.file.read_text())["entries"]

    def edit(self, change):
        document = json.loads(self.file.read_text())
        change(document["entries"][0])
        self.file.write_text(json.dumps(document))


def leak(amount, scenario="heap"):
    return ("--", program("leak"), scenario, amount)


def steady(*scenario):
    return ("--", program("steady"), *(scenario or ["idle"]))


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

    def test_a_metric_that_the_entry_lacks_is_only_reported(self):
        self.record(*steady())
        run = self.against(*leak(1, "gauge"), status=0)
        self.assertEqual(run.result["baseline"]["not_recorded"], ["open widgets"])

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
    """The program loads a stand-in that says it is the version of HDF5 that the test asks for."""

    def with_hdf5(self, version):
        return {"env": {"LD_PRELOAD": str(program("libhdf5_stand_in.so")), "HDF5_VERSION": version}}

    def test_the_nearest_older_entry_else_the_nearest_newer(self):
        for version, amount in (("1.12.2", 200), ("1.8.16", 100), ("1.10.8", 150)):
            self.record(*leak(amount), iterations=amount, **self.with_hdf5(version))
        versions = [entry["libraries"]["hdf5"] for entry in self.entries()]
        self.assertEqual(versions, ["1.8.16", "1.10.8", "1.12.2"])

        for version, taken, amount in (
            ("1.10.11", "1.10.8", 150),
            ("2.0.0", "1.12.2", 200),
            ("1.6.0", "1.8.16", 100),
        ):
            run = self.against(*leak(amount), status=0, **self.with_hdf5(version))
            self.assertIn(f"against hdf5 {taken}", run.stdout)
            self.assertEqual(run.result["iterations"], amount)

    def test_another_version_has_the_wider_tolerance_and_no_strictness(self):
        self.record(*leak(1000), **self.with_hdf5("1.10.8"))
        newer = self.with_hdf5("1.14.3")
        self.assertEqual(self.outcome(*leak(1200), status=0, **newer), "same")
        self.assertEqual(self.outcome(*leak(1300), status=1, **newer), "worse")
        self.assertEqual(self.outcome("--strict", *steady(), status=0, **newer), "better")

    def test_so_has_another_build(self):
        same = self.with_hdf5("1.10.8")
        self.record(*leak(1000), **same)
        self.against(*leak(1200), status=1, **same)
        self.edit(lambda entry: entry["builds"].update(hdf5="0123456789ab"))
        self.assertEqual(self.outcome(*leak(1200), status=0, **same), "same")

    def test_no_entry_for_the_rank_count(self):
        self.record(*leak(1000))
        self.edit(lambda entry: entry.update(ranks=4))
        run = self.against("--iterations", 100, *leak(1000), status=1)
        self.assertEqual(run.result["baseline"]["outcome"], "none")
        self.assertIn("as if there were no baseline", run.stdout)

    def test_concurrent_updates_lose_no_entry(self):
        update = ("run", "--baseline", self.file, "--update-baseline", "--iterations", 16)
        running = [self.start(*update, *steady(), **self.with_hdf5(f"1.{i}")) for i in range(12)]
        for process in running:
            self.finish(process, status=0)
        self.assertEqual(len(self.entries()), 12)


class Files(BaselineTest):
    def test_an_update_keeps_hand_edits(self):
        shutil.copy(FIXTURE, self.file)
        self.file.chmod(0o640)
        before = self.entries()
        self.against("--update-baseline", *leak(300), status=0)
        after = self.entries()
        self.assertEqual(after[1:], before[1:])
        for kept in ("reason", "link", "tolerances", "iterations", "options"):
            self.assertEqual(after[0][kept], before[0][kept])
        self.assertEqual(after[0]["metrics"]["heap"]["slope"], 300)
        self.assertEqual(self.file.stat().st_mode & 0o777, 0o640)

    def test_comments_are_accepted_and_kept(self):
        def annotate(entry):
            entry["Note"] = "seen since March"
            entry["metrics"]["heap"]["_why"] = ["one", "two"]

        self.record(*leak(100))
        self.edit(annotate)
        self.assertEqual(self.outcome(*leak(100), status=0), "same")
        self.record(*leak(200))
        [entry] = self.entries()
        self.assertEqual(entry["Note"], "seen since March")
        self.assertEqual(entry["metrics"]["heap"]["_why"], ["one", "two"])

    def test_an_unchanged_run_rewrites_the_same_bytes(self):
        self.record(*leak(100))
        first = self.file.read_bytes()
        self.record(*leak(100))
        self.assertEqual(self.file.read_bytes(), first)

    def test_an_update_refuses_a_bad_run(self):
        self.record("--", program("misbehave"), "exit_3", 400, status=4)
        self.record("--", program("misbehave"), "skip", status=77)
        self.record(*steady(), iterations=4, status=3)
        self.assertEqual(sorted(os.listdir(self.folder)), ["result.json", "tmp"])

    def test_an_update_that_cannot_be_stored_does_not_blame_the_run(self):
        spoil = self.script("spoil", f"echo '[' > '{self.file}'; exec {program('steady')} idle")
        run = self.record("--", spoil, status=2)
        self.assertIn("is unchanged", run.stdout)
        self.assertNotIn("never recorded", run.stdout)

    def test_format_1_however_it_was_saved(self):
        text = FIXTURE.read_text()
        shouting = text.replace('"slope"', '"SLOPE"').replace('"growing"', '"Growing"')
        for saved in (text, "\ufeff" + text.replace("\n", "\r\n"), shouting):
            self.file.write_bytes(saved.encode())
            self.assertEqual(self.outcome(*leak(119), status=0), "same")
            self.assertEqual(self.outcome(*leak(121), status=1), "worse")

    def test_a_metric_name_is_never_silently_unknown(self):
        self.record("--gate", "retained", *leak(100))
        text = self.file.read_text()
        self.file.write_text(text.replace('"heap"', '"HEAP"'))
        self.assertEqual(self.outcome(*leak(200), status=1), "worse")
        for right, wrong in (('"heap"', '"heep"'), ('"retained"\n', '"retaind"\n')):
            self.assertIn(right, text)
            self.file.write_text(text.replace(right, wrong))
            run = self.against(*leak(200), status=2)
            self.assertRegex(run.stderr, f"baseline.json: .*did you mean .?{right[1:5]}")

    def test_mistakes_are_named(self):
        text = FIXTURE.read_text()
        for broken, cause in (
            (text.replace('"tolerances"', '"tolerences"'), 'tolerences; did you mean "tolerances"'),
            (text.replace(": 400,", ': "400",'), "entries[0].iterations must be a whole number"),
            (text.replace('"growing"', '"leaky"'), "entries[0].metrics.heap.verdict must be"),
            (text.replace('"ranks": 1,', ""), 'entries[0] lacks "ranks"'),
            (text.replace('"format": 1', '"format": 2, "x": 0'), "baseline format 2"),
            (text[:300], "cut off"),
            (text.replace('"format": 1,', '"format": 1'), "baseline.json:3:"),
            ("", "is empty"),
        ):
            self.file.write_text(broken)
            for update in ([], ["--update-baseline"]):
                run = self.against(*update, *steady(), status=2)
                self.assertIn(cause, run.stderr)
                self.assertIn(self.file.name, run.stderr)
            self.assertEqual(self.file.read_text(), broken)


if __name__ == "__main__":
    main()
