"""Baselines know growth by its cause. unit/test_causes.c has the rules, as a table."""

import difflib
import json
import shutil

from support import main

from baselines import FIXTURE, BaselineTest, leak, steady, with_hdf5

TWO_LEAKS = """#include <memslope.h>
void *volatile sink;
static void known(long size) { if (size) sink = malloc(size); }
static void fresh(long size) { if (size) sink = malloc(size); }
int main(int argc, char **argv)
{
    const int is_second_rank = getenv("PMI_RANK") && atoi(getenv("PMI_RANK"));
    for (long i = 0, n = memslope_begin(1000); i < n && argc > 2; i++) {
        known(atol(argv[1]) / (1 + is_second_rank));
        fresh(!getenv("PMI_RANK") || is_second_rank ? atol(argv[2]) : 0);
        memslope_tick();
    }
}
"""


class Causes(BaselineTest):
    def setUp(self):
        super().setUp()
        self.source = self.folder / "two_leaks.c"
        self.source.write_text(TWO_LEAKS)

    def test_a_new_cause_is_worse_and_named_first(self):
        self.record(self.source, "--", 8000, 0)
        for sizes in (8000, 300), (8000, 1), (0, 8000):
            run = self.against(self.source, "--", *sizes, status=1)
            [cause] = run.result["baseline"]["new_causes"]
            self.assertEqual((cause["function"], cause["slope"]), ("fresh", sizes[1]))
            self.assertIn("in fresh (two_leaks.c:4)", run.stdout.splitlines()[0])

    def test_a_helper_that_allocates_for_all_is_no_cause(self):
        helper = "static void *checked_malloc(long size) { return sink = malloc(size); } "
        source = TWO_LEAKS.replace("malloc(", "checked_malloc(")
        self.source.write_text(source.replace("static void known", helper + "static void known"))
        self.record(self.source, "--", 8000, 0)
        run = self.against(self.source, "--", 8000, 100, status=1)
        self.assertIn("in fresh (two_leaks.c:4)", run.stdout.splitlines()[0])

    def test_lines_may_move(self):
        self.record(self.source, "--", 8000, 300)
        self.source.write_text("\n\n" + TWO_LEAKS)
        self.assertEqual(self.outcome("--strict", self.source, "--", 8000, 300, status=0), "same")

    def test_a_new_cause_on_a_rank_that_is_not_the_worst(self):
        launcher = self.script("launcher", 'for r in 0 1; do PMI_SIZE=2 PMI_RANK=$r "$@"; done')
        words = ("--launcher", launcher, self.source, "--", 8000)
        self.record(*words, 0)
        self.assertIn("in fresh", self.against(*words, 24, status=1).stdout.splitlines()[0])

    def test_a_comment_stays_with_its_cause(self):
        self.record(self.source, "--", 8000, 0)
        self.edit(lambda entry: entry["causes"][0].update(note="reported"))
        self.record(self.source, "--", 100, 200)
        causes = self.entries()[0]["causes"]
        self.assertEqual([cause.get("note") for cause in causes], [None, "reported"])


class ShortFiles(BaselineTest):
    def lines(self):
        return self.file.read_text().splitlines()

    def test_defaults_and_flat_metrics_take_no_lines(self):
        self.record(*steady())
        self.assertEqual(self.entries(), [{"iterations": 500}])

    def test_an_upgrade_that_changes_nothing_adds_one_line(self):
        self.record(*leak(100), **with_hdf5("1.10.8"))
        for version in "1.12.2", "1.14.3":
            before = self.lines()
            self.against("--update-baseline", *leak(101), status=0, **with_hdf5(version))
            changed = [line for line in difflib.ndiff(before, self.lines()) if line[0] == "+"]
            self.assertEqual(len(self.lines()), len(before) + 1)
            self.assertLessEqual(len(changed), 2)
            run = self.against(*leak(110), status=1, **with_hdf5(version))
            self.assertEqual(run.result["baseline"]["match"], "exact")

    def test_format_1_is_migrated_whole(self):
        def verdicts():
            runs = (leak(100), leak(200), leak(1, "descriptor"), leak(1, "gauge"), steady())
            found = [self.against(*words, status=None).result["baseline"] for words in runs]
            return [(one["outcome"], one["not_recorded"], one["entry"]) for one in found]

        shutil.copy(FIXTURE, self.file)
        before = verdicts()
        self.assertEqual({outcome for outcome, *_ in before}, {"same", "worse", "better"})
        self.against("--update-baseline", *leak(300), status=0, **with_hdf5("9.9"))
        self.assertEqual(json.loads(self.file.read_text())["format"], 2)
        self.assertEqual(verdicts(), before)

    def test_the_environment_asks_for_an_update_and_its_folders(self):
        self.file = self.folder / "not/yet/there.json"
        words = ("--strict", "--iterations", 64, *leak(100))
        self.against(*words, status=2, env={"MEMSLOPE_UPDATE_BASELINES": "0"})
        asked = {"MEMSLOPE_UPDATE_BASELINES": "1"}
        self.assertEqual(self.outcome(*words, status=0, env=asked), "recorded")
        self.assertEqual(self.outcome(*words, status=0), "same")
        self.measure(*words[1:], status=1, env=asked)


if __name__ == "__main__":
    main()
