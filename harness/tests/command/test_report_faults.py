"""report and bundle, given damaged results, results of failed runs, and nowhere to write."""

import json
import os
import resource

from bundling import BundleTest
from hindrances import contents, file_size_limit, read_only
from support import SOURCE, main, program

FIXTURES = SOURCE / "harness/tests/fixtures"
RUN, SCAN = FIXTURES / "result-format-1.json", FIXTURES / "scan-format-1.json"
WRITERS = [["report", f"--{name}"] for name in ("html", "markdown", "csv", "folded")]
WRITERS.append(["bundle", "-o"])


class Output(BundleTest):
    def assert_nothing_is_lost(self, cause, **options):
        before = contents(self.folder)
        for words in WRITERS:
            for name in "out/old", "out/new":
                run = self.memslope(*words, name, RUN, status=2, **options)
                self.assertRegex(run.stderr, rf"\Amemslope: .*cannot write {name}: {cause}\n\Z")
                self.assertEqual(contents(self.folder), before)

    def setUp(self):
        super().setUp()
        (self.folder / "out").mkdir()
        (self.folder / "out/old").write_text("the last report")

    def test_a_full_disk(self):
        self.assert_nothing_is_lost("File too large", **file_size_limit(20))
        with open("/dev/full", "w") as full:
            run = self.memslope("report", RUN, status=2, stdout=full)
        self.assertRegex(run.stderr, r"\Amemslope: .*No space left on device\n\Z")

    def test_a_read_only_folder(self):
        self.assert_nothing_is_lost("Permission denied", **read_only(self, self.folder / "out"))

    def test_no_locale_changes_a_file(self):
        for words in WRITERS[:-1]:
            written = {
                self.memslope(*words, "-", RUN, SCAN, status=0, env={"LC_ALL": name}).stdout
                for name in ("C", "C.UTF-8", "de_DE.UTF-8", "tr_TR.ISO-8859-9")
            }
            self.assertEqual(len(written), 1)


class Input(BundleTest):
    def refused(self, text, message):
        (self.folder / "in.json").write_text(text)
        for words in ["report"], ["bundle", "-o", "bug.tar.gz"]:
            run = self.memslope(*words, "in.json", status=2)
            self.assertRegex(run.stderr, rf"\Amemslope: in.json.*{message}.*\n\Z")
            self.assertEqual(run.stdout, "")
        self.assertFalse((self.folder / "bug.tar.gz").exists())

    def test_a_misspelt_word_is_never_taken_for_a_pass(self):
        run, scan = (json.dumps(json.loads(path.read_text())) for path in (RUN, SCAN))
        self.refused(run.replace('"growing"', '"grwoing"', 1), r"\.verdict is 'grwoing', and")
        self.refused(scan.replace('"flat"', '"Flat"', 1), r"\.versions\[0\].verdict is 'Flat'")
        self.refused(scan.replace('"introduced"', '"broke"'), "one of: introduced, fixed")
        self.refused(run.replace('"slope"', '"slop"'), r"\.metrics.heap.slope is missing")

    def test_limits_are_refused_by_name(self):
        self.refused('{"format": 1, "notes": ' + "[" * 100_000, "depth")
        metrics = {f"gauge {i}": {"verdict": "flat"} for i in range(8193)}
        many = {"format": 1, "verdict": "flat", "metrics": metrics}
        self.refused(json.dumps(many), r"\.metrics has 8,193 entries, over the limit of 8,192")
        scan = json.loads(SCAN.read_text())
        nested = {**scan, "result": {**scan, "verdict": "flat"}}
        self.refused(json.dumps(nested), r"\.result.versions is an array")

        os.truncate(self.folder / "in.json", 1 << 30)
        self.assertIn("over the limit", self.memslope("report", "in.json", status=2).stderr)

    def test_a_lack_of_memory_is_not_blamed_on_the_file(self):
        (self.folder / "in.json").write_text('{"format": 1, "notes": [' + "{}," * 1000000 + "{}]}")
        limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (30 << 20,) * 2)}
        run = self.memslope("report", "in.json", status=4, **limit)
        self.assertEqual(run.stderr, "memslope: out of memory, under ulimit -d 30720\n")

    def test_a_bundle_is_not_mistaken_for_a_result(self):
        run = self.memslope("report", FIXTURES / "bundle-format-1.tar.gz", status=2)
        self.assertIn("unpack it and give its folder", run.stderr)

    def test_a_failed_run_needs_attention_whatever_its_status_says(self):
        failed = {"format": 1, "verdict": "failed", "reason": "it crashed", "status": 0}
        (self.folder / "in.json").write_text(json.dumps({**failed, "baseline": None}))
        self.assertEqual(
            self.memslope("report", "in.json", status=0).stdout, "failed: it crashed\n"
        )
        run = self.memslope("report", "in.json", "in.json", "in.json", "--markdown=-", status=0)
        self.assertIn("3 of 3 results need attention", run.stdout)
        self.assertIn("| in (3) |", run.stdout)


class FailedRuns(BundleTest):
    def fail_at(self, how, iteration):
        source = (
            "--source",
            SOURCE / "harness/tests/programs/misbehave.c",
            "--cflags=-D_GNU_SOURCE",
        )
        words = ("--iterations", 512, *source, "--", program("misbehave"), how, iteration)
        return self.keep("case.json", *words, status=4)

    def test_every_format_has_the_cause_and_the_growth(self):
        reason = self.fail_at("be_killed", 401)["reason"]
        for options in [], ["--html=-"], ["--markdown=-"]:
            text = self.memslope("report", "case.json", *options, status=0).stdout
            for words in reason, "Measured until then: heap grows 100 B", "misbehave.c:":
                self.assertIn(words, text)
        rows = self.memslope("report", "case.json", "--csv=-", status=0).stdout
        self.assertIn("case,heap,0,400,40000,bytes,iteration\n", rows)
        stacks = self.memslope("report", "case.json", "--folded=-", status=0).stdout
        self.assertRegex(stacks, r"\Amain\b.* 100\n\Z")

    def test_growth_that_ended_in_a_kill_is_bundled(self):
        reason = self.fail_at("be_killed", 401)["reason"]
        bundle = self.unpack("case.json")
        report = (bundle / "REPORT.md").read_text()
        self.assertIn("heap grows 100 B per iteration", report.splitlines()[0])
        self.assertIn(reason, report)
        self.assertIn("run.sh stops at half its iterations", self.packing.stdout)
        self.assertIn("heap changes by 100 B", self.run_script(bundle, status=1))

    def test_a_failure_before_any_growth_is_drawn_but_not_bundled(self):
        reason = self.fail_at("crash", 2)["reason"]
        for options in [], ["--html=-"], ["--markdown=-"]:
            self.assertIn(reason, self.memslope("report", "case.json", *options, status=0).stdout)
        run = self.memslope("bundle", "case.json", "-o", "bug.tar.gz", status=2)
        self.assertIn("before any growth showed", run.stderr)


if __name__ == "__main__":
    main()
