"""scan and bisect through prefixes, and the cache of their steps."""

import signal

from faults import default_interrupt
from planted_library import CASE, LibraryTest, boundaries, column, leaking
from support import main

CLEAN, LEAKY = leaking(0), leaking(100)

# Leaks in its first launch only.
FICKLE = """\
#include <stdlib.h>
#include <sys/stat.h>
void pool_step(void)
{
    static int leaks = -1;
    if (leaks < 0)
        leaks = mkdir("launched", 0700) == 0;
    if (leaks)
        malloc(100);
}
"""

# Says when it has started, and runs until it is let go.
STALLING = """\
#include <stdio.h>
#include <unistd.h>
void pool_step(void)
{
    while (access("go", F_OK) != 0)
        dprintf(1, "stalled\\n"), sleep(1);
}
"""


class Scan(LibraryTest):
    def test_every_boundary_is_found_and_skips_widen_it(self):
        run = self.hunt("scan", *self.prefixes(CLEAN, LEAKY, leaking(400), CLEAN, None, LEAKY))

        expected = [("introduced", "v0", "v1"), ("fixed", "v2", "v3"), ("introduced", "v3", "v5")]
        self.assertEqual(boundaries(run), expected)
        self.assertEqual(column(run, "slope"), [0, 100, 400, 0, None, 100])
        self.assertEqual(run.result["boundaries"][2]["between"], ["v4"])
        self.assertEqual(run.result["result"]["source"]["text"], CASE)
        self.assertRegex(run.stdout, r"v4 was skipped: .*undefined reference")
        self.assertIn("It grows from v1 to v2, and in v5.", run.stdout)
        self.assertIn("between v1 and v2, from 100 B to 400 B", run.stdout)
        self.assertRegex(run.stdout, r"v1 +growing +100 B +[#█]{5} ")
        self.assertEqual(self.memslope_report(), run.stdout)

    def test_slopes_by_the_clock_are_per_second(self):
        paced = "#include <unistd.h>\n" + LEAKY.replace("malloc", "usleep(3000); malloc")
        idle = "#include <unistd.h>\nvoid pool_step(void) { usleep(3000); }\n"
        by_clock = ("--tick-every", "2ms", "--no-stacks")
        run = self.hunt("scan", *self.prefixes(idle, paced), length=by_clock, status=None)

        self.assertRegex(run.stdout, "heap per second +ticks")
        self.assertNotIn("per iteration", run.stdout)

    def memslope_report(self):
        (self.folder / "result.json").rename(self.folder / "scan.json")
        return self.memslope("report", "scan.json", status=0).stdout

    def test_from_and_to_narrow_it(self):
        prefixes = self.prefixes(None, CLEAN, LEAKY, None)
        run = self.hunt("scan", *prefixes, "--from", "v2", "--to", self.folder / "v1")
        self.assertEqual(column(run, "version"), ["v1", "v2"])

    def test_no_answer_when_nothing_is_decided(self):
        run = self.hunt("scan", *self.prefixes(None, None), status=3)
        self.assertEqual(column(run, "verdict"), ["skipped", "skipped"])

    def test_build_options_that_change_are_a_warning(self):
        prefixes = self.prefixes(CLEAN)
        self.install("v1", LEAKY, flags=["-Wl,--no-as-needed", "-lresolv"])
        self.write("v0/lib/libpool.settings", " Free lists: yes\nThreads: no\nFortran: no\n")
        self.write("v1/lib/libpool.settings", "Free lists: OFF\nThreads: OFF\nFortran: ON\n")
        run = self.hunt("scan", *prefixes, "--prefix=v1")
        self.assertIn("may be the cause: Free lists (yes, then no).", run.stdout)
        self.assertIn("libresolv (absent, then", run.stdout)

    def test_a_cache_between_two_leaks_is_not_called_one(self):
        cache = LEAKY.replace("malloc", "static int n; n++ < 20000 && malloc")
        prefixes = self.prefixes(LEAKY, LEAKY, cache, LEAKY)
        run = self.hunt("scan", *prefixes, "--max-growth=20MB", length=["--no-stacks"])
        self.assertEqual(column(run, "verdict"), ["growing", "growing", "bounded", "growing"])
        self.assertEqual(column(run, "brief"), [None] * 4)

    def test_mistakes_are_named(self):
        prefixes = self.prefixes(CLEAN, CLEAN)
        for words, message in (
            ([], "give the versions with one of"),
            ([*prefixes, "--conda=hdf5"], "only one of"),
            ([*prefixes, "--prefix=absent"], "cannot use the folder absent"),
            ([*prefixes, "--from=v7"], "'v7' is not one of the prefixes"),
            ([*prefixes, "--suppress=absent"], "absent"),
            ([*prefixes, "--json=./case.c"], "would replace the program"),
            (["--git=."], "--git needs --build"),
            (["--git=.", "--build=make"], "must install into {prefix}"),
        ):
            self.assertIn(message, self.hunt("scan", *words, status=2).stderr)


class Bisect(LibraryTest):
    def test_both_directions(self):
        prefixes = self.prefixes(CLEAN, CLEAN, CLEAN, None, CLEAN, LEAKY, LEAKY, LEAKY)
        run = self.hunt("bisect", *prefixes, "--from=v0", "--to=v7")
        self.assertEqual(boundaries(run), [("introduced", "v4", "v5")])
        confirmed = [one["version"] for one in run.result["versions"] if one.get("confirmed")]
        self.assertEqual(confirmed, ["v4", "v5"])
        self.assertLess(len(run.result["versions"]), 8)
        self.assertEqual(boundaries(self.hunt("bisect", *prefixes[::-1])), [("fixed", "v5", "v4")])

    def test_ends_that_agree(self):
        run = self.hunt("bisect", *self.prefixes(CLEAN, LEAKY, CLEAN), status=3)
        self.assertEqual(boundaries(run), [])
        self.assertIn("memslope scan", run.stdout)

    def test_a_slope_that_got_worse(self):
        prefixes = self.prefixes(LEAKY, leaking(110), leaking(900), leaking(1000))
        run = self.hunt("bisect", *prefixes)
        self.assertEqual(boundaries(run), [("introduced", "v1", "v2")])
        self.assertIn("worse in v2, after v1: heap goes from 110 B to 900 B", run.stdout)
        run = self.hunt("bisect", *prefixes, "--slope-above=950")
        self.assertEqual(boundaries(run), [("introduced", "v2", "v3")])
        self.hunt("bisect", *prefixes, "--to=v1", status=3)

    def test_a_verdict_that_does_not_repeat_is_not_trusted(self):
        run = self.hunt("bisect", *self.prefixes(CLEAN, FICKLE, LEAKY))
        self.assertEqual(boundaries(run), [("introduced", "v0", "v2")])
        self.assertEqual(column(run, "verdict"), ["flat", "inconclusive", "growing"])


class Cache(LibraryTest):
    def test_any_change_is_measured_anew(self):
        prefixes = self.prefixes(LEAKY)
        self.write("case.c", '#include "local.h"\n' + CASE)
        self.write("local.h", "")
        self.write("input", "1")
        self.write("rules", "leak:nothing\n")
        words = [*prefixes, "--suppress=rules", "--", "input"]

        def is_cached(*more, **options):
            run = self.hunt("scan", *more, *words, length=["--iterations=512"], **options)
            return column(run, "cached") == [True]

        self.assertFalse(is_cached())
        self.assertTrue(is_cached(env={"SSH_TTY": "another login"}))
        for name, text in (
            ("local.h", "/* a comment */\n"),
            ("input", "2"),
            ("rules", "leak:other\n"),
            ("v0/include/pool.h", "void pool_step(void);\nint added = 1;\n"),
        ):
            self.write(name, text)
            self.assertFalse(is_cached(), name)
        self.install("v0", leaking(101))
        self.assertFalse(is_cached())
        for option in ("--quarantine", "--cflags=-DX", "--fresh"):
            self.assertFalse(is_cached(option), option)
        self.assertFalse(is_cached(env={"POOL_MODE": "1"}))
        self.assertTrue(is_cached())

        self.assertRegex(self.memslope("cache", status=0).stdout, r"steps +9 ")
        self.assertRegex(self.memslope("cache", "clear", status=0).stdout, r"steps +0 ")
        self.assertFalse(is_cached())

    def test_an_interrupted_scan_resumes(self):
        words = ("scan", "--json=result.json", "--iterations=512", "case.c")
        words += tuple(self.prefixes(LEAKY, STALLING))
        process = self.start(*words, preexec_fn=default_interrupt)
        self.assertEqual(process.stdout.readline(), "stalled\n")
        refusal = self.memslope("cache", "clear", status=2)
        process.send_signal(signal.SIGINT)
        self.assertEqual(column(self.finish(process, 3), "version"), ["v0"])
        self.assertIn("another memslope is using", refusal.stderr)

        self.write("go", "")
        run = self.memslope(*words, status=0)
        self.assertEqual(column(run, "cached"), [True, False])
        self.assertEqual(boundaries(run), [("fixed", "v0", "v1")])


if __name__ == "__main__":
    main()
