"""scan and bisect when versions fail, the cache is damaged or read-only, or they are stopped."""

import json
import os
import signal
import stat

from faults import default_interrupt
from hindrances import closed_pipe, contents, file_size_limit, read_only
from planted_library import LibraryTest, boundaries, column, leaking
from support import is_running, main

CLEAN, LEAKY = leaking(0), leaking(100)


def library(body):
    headers = "".join(f"#include <{name}.h>\n" for name in ("stdio", "stdlib", "unistd", "signal"))
    return f"{headers}void pool_step(void) {{ static int n; n++; {body} }}\n"


KILLED = library("malloc(100); if (n > 400) raise(SIGKILL);")
HANGING = library('malloc(100); if (n > 400) { dprintf(1, "%d\\n", getpid()); for (;;) pause(); }')


class Versions(LibraryTest):
    def test_one_that_is_killed_is_not_good_and_its_growth_is_shown(self):
        run = self.hunt("scan", *self.prefixes(CLEAN, KILLED), length=["--iterations=512"])
        self.assertEqual(column(run, "verdict"), ["flat", "skipped"])
        self.assertIn("0 of the 1 version decided grow; 1 more could not be decided", run.stdout)
        self.assertRegex(run.stdout, "SIGKILL.* Measured until then: heap grows 100 B")
        self.assertIn("100 B per iteration, in libpool, under pool_step", run.stdout)
        self.assertEqual(run.result["result_version"], "v1")
        self.assertEqual(
            boundaries(self.hunt("bisect", "--prefix=v0", "--prefix=v1", status=3)), []
        )

    def test_a_second_run_that_fails_is_named(self):
        once = library('if (n == 1 && mkdir("launched", 0700)) exit(9);')
        run = self.hunt("bisect", *self.prefixes("#include <sys/stat.h>\n" + once, LEAKY), status=3)
        self.assertRegex(run.stdout, "one run was flat, and the next had no verdict: .* status 9")

    def test_slight_growth_does_not_make_a_doubt_good(self):
        late = "#include <sys/mman.h>\n" + library(
            "malloc(1); if (n == 400 || n == 500)"
            "    mmap(0, 1 << 24, PROT_READ, MAP_PRIVATE | MAP_ANON, -1, 0);"
        )
        run = self.hunt("scan", *self.prefixes(LEAKY, late), "--slope-above=50")
        self.assertEqual(column(run, "verdict"), ["growing", "inconclusive"])
        self.assertEqual(boundaries(run), [])
        self.assertIn(
            "1 of the 1 version decided grows by more than 50 B per iteration", run.stdout
        )


class Stopping(LibraryTest):
    def stop(self, command, number, *words):
        words = (command, "--json=result.json", "--iterations=512", "case.c", *words)
        process = self.start(*words, preexec_fn=default_interrupt)
        program = int(process.stdout.readline())
        process.send_signal(number)
        run = self.finish(process, 3)
        self.assertFalse(is_running(program))
        self.assertEqual(run.text.count("It was interrupted"), 1)
        return run

    def test_a_scan_keeps_what_it_saw_and_claims_no_answer(self):
        run = self.stop("scan", signal.SIGTERM, *self.prefixes(CLEAN, HANGING, LEAKY))
        self.assertEqual(column(run, "verdict"), ["flat", "skipped"])
        self.assertRegex(run.stdout, r"\Ano answer\n")
        self.assertIn("Measured until then: heap grows 100 B", run.stdout)
        self.assertEqual(len(list(self.cache.glob("memslope/steps/*"))), 1)

    def test_a_bisection_says_how_far_it_got(self):
        run = self.stop("bisect", signal.SIGINT, *self.prefixes(CLEAN, HANGING, LEAKY))
        self.assertEqual(boundaries(run), [])
        self.assertIn("So far, the change is after v0, and by v2 at the latest.", run.stdout)

    def test_before_any_version_is_tried(self):
        (self.folder / "bin").mkdir()
        os.mkfifo(self.folder / "asked")
        self.script("bin/micromamba", "echo $$ > asked; exec sleep 600")
        env = {"PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}"}
        process = self.start(
            "scan", "--conda=pool", "case.c", env=env, preexec_fn=default_interrupt
        )
        client = int((self.folder / "asked").read_text())
        process.send_signal(signal.SIGINT)
        self.assertIn("interrupted before any version was tried", self.finish(process, 3).stderr)
        self.assertFalse(is_running(client))

    def test_a_closed_pipe_loses_no_result(self):
        pipe = closed_pipe(self)
        run = self.hunt("scan", *self.prefixes(CLEAN, LEAKY), stdout=pipe, stderr=pipe)
        self.assertEqual(boundaries(run), [("introduced", "v0", "v1")])

    def test_a_full_disk_decides_nothing(self):
        prefixes = self.prefixes(CLEAN, LEAKY)
        run = self.hunt("scan", *prefixes, status=3, **file_size_limit(50_000))
        self.assertEqual((run.result["versions"], run.text.count("File too large")), ([], 1))
        self.assertEqual(column(self.hunt("scan", *prefixes), "cached"), [False, False])

    def test_a_full_disk_stops_a_search_that_keeps_what_it_has(self):
        prefixes = self.prefixes(CLEAN, LEAKY, LEAKY)
        self.hunt("scan", *prefixes, "--to=v0")
        for command in "scan", "bisect":
            run = self.hunt(command, *prefixes, status=3, **file_size_limit(50_000))
            self.assertEqual(column(run, "verdict"), ["flat"])
            self.assertRegex(run.stdout, r"\Ano answer\n  It had to stop: .*File too large")
            self.assertEqual(run.text.count("File too large"), 1)

    def test_no_scratch_folder_is_one_message(self):
        hindrance = read_only(self, self.folder / "tmp")
        run = self.hunt("bisect", *self.prefixes(CLEAN, LEAKY), status=2, **hindrance)
        self.assertRegex(run.stderr, r"\Amemslope: .*scratch folder.*Permission denied.*\n\Z")


class Cache(LibraryTest):
    def test_it_is_private_and_has_a_format(self):
        self.hunt("scan", *self.prefixes(LEAKY))
        self.assertEqual(stat.S_IMODE((self.cache / "memslope").stat().st_mode), 0o700)
        self.assertEqual((self.cache / "memslope/format").read_text(), "1\n")

    def test_a_newer_one_is_refused_and_left_alone(self):
        self.write(self.cache / "memslope/steps/later", "")
        self.write(self.cache / "memslope/format", "2\n")
        before, refusal = contents(self.cache), "memslope/format: format 2 is newer than format 1"
        for words in (
            ["cache"],
            ["cache", "clear"],
            ["scan", "--conda=pool", "--list"],
            ["bisect", "--git=.", "--build=make PREFIX={prefix}", "case.c"],
        ):
            self.assertIn(refusal, self.memslope(*words, status=2).stderr)

        run = self.hunt("scan", *self.prefixes(CLEAN, LEAKY))  # which needs no cache
        self.assertEqual(run.stderr.count(refusal), 1)
        self.assertEqual(contents(self.cache), before)

    def test_a_damaged_entry_is_measured_again(self):
        prefixes = self.prefixes(LEAKY)
        self.hunt("scan", *prefixes)
        (entry,) = self.cache.glob("memslope/steps/*")
        saved = json.loads(entry.read_text())
        for text, cause in (
            (json.dumps(saved)[:-1], "cut off"),
            (json.dumps({**saved, "format": 2}), "format 2 is newer"),
            (json.dumps({**saved, "verdict": "flat"}), "is damaged"),
            (json.dumps({**saved, "metrics": {}}), "is damaged"),
        ):
            entry.write_text(text)
            run = self.hunt("scan", *prefixes)
            self.assertEqual((column(run, "slope"), column(run, "cached")), ([100], [False]))
            self.assertRegex(run.stderr, f"measuring again: .*{entry.name}.*{cause}")

    def test_a_damaged_list_of_releases_is_not_used(self):
        offline = {"PATH": str(self.folder / "tmp"), "MAMBA_EXE": "", "CONDA_EXE": ""}
        for text in "{}", '{"../1.0": []}', '{"1.0": 1}', '{"1.0": [':
            self.write(self.cache / "memslope/conda/pool.json", text)
            run = self.memslope("scan", "--conda=pool", "--list", status=2, env=offline)
            self.assertIn("needs micromamba", run.stderr)

    def test_a_read_only_one_still_answers(self):
        prefixes = self.prefixes(CLEAN, LEAKY, LEAKY)
        self.hunt("scan", *prefixes, "--to=v0")
        hindrance = read_only(self, self.cache)
        run = self.hunt("scan", *prefixes, **hindrance)
        self.assertEqual(column(run, "cached"), [True, False, False])
        self.assertEqual(run.stderr.count("not kept for next time"), 1)
        refusal = self.memslope("cache", "clear", status=2, **hindrance)
        self.assertIn("Permission denied", refusal.stderr)

    def test_two_at_once_agree(self):
        words = ("bisect", "--json=-", "--iterations=512", "case.c", *self.prefixes(CLEAN, LEAKY))
        for process in [self.start(*words) for _ in range(2)]:
            (found,) = json.loads(self.finish(process, 0).stdout)["boundaries"]
            self.assertEqual(found["after"], "v1")
        entries = [json.loads(path.read_text()) for path in self.cache.glob("memslope/steps/*")]
        self.assertEqual(sorted(one["verdict"] for one in entries), 2 * ["flat"] + 2 * ["growing"])


if __name__ == "__main__":
    main()
