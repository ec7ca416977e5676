"""What holds the memory that grows, and that looking for it does the program no harm."""

import ctypes
import os
import subprocess
import tarfile
import unittest

from support import MEMSLOPE, SOURCE, CommandTest, main, program

PR_CAPBSET_DROP, CAP_SYS_PTRACE, NOBODY = 24, 19, 65534
NO_POINTER = "no pointer to it was found"


class HolderTest(CommandTest):
    def case(self, *case, options=(), iterations=1024, status=1, name="holders", **more):
        count = ("--iterations", iterations) if iterations else ()
        run = self.measure(*count, *options, "--", program(name), *case, status=status, **more)
        if "ptrace was refused" in run.text and case != ("undumpable",):
            raise unittest.SkipTest("this machine does not allow ptrace")
        return run

    def only_holder(self, *case, **options):
        run = self.case(*case, **options)
        site = run.result["sites"][0]
        self.assertEqual(site["lost"], 0)
        self.assertEqual([holder["share"] for holder in site["holders"]], [1])
        return site["holders"][0], run.stdout

    def assert_all_lost(self, run):
        site = run.result["sites"][0]
        self.assertEqual((site["lost"], site["holders"]), (site["slope"], []))
        self.assertIn(NO_POINTER, run.stdout)

    def assert_not_looked_for(self, run):
        site = run.result["sites"][0]
        self.assertEqual((site["lost"], site["holders"]), (None, []))
        self.assertEqual(site["slope"], 4096)


class Holders(HolderTest):
    def test_a_global_is_named(self):
        holder, text = self.only_holder("in_a_global")
        self.assertEqual((holder["symbol"], holder["module"]), ("first_list", "holders"))
        self.assertIn("held by first_list in holders\n", text)

    def test_a_stripped_program_gives_the_offset(self):
        named, _ = self.only_holder("in_a_global")
        holder, text = self.only_holder("in_a_global", name="holders_stripped")
        self.assertEqual((holder["symbol"], holder["offset"]), (None, named["offset"]))
        self.assertIn(f"holders_stripped+{named['offset']}", text)

    def test_an_array_is_one_holder(self):
        self.assertEqual(self.only_holder("in_an_array")[0]["symbol"], "slot_table")
        self.only_holder("in_an_array", name="holders_stripped")

    def test_a_local_gives_its_function(self):
        holder, text = self.only_holder("in_a_local")
        self.assertEqual((holder["symbol"], holder["function"]), (None, "in_a_local"))
        self.assertIn("held by a local variable of in_a_local", text)

    def test_so_does_another_threads(self):
        holder, _ = self.only_holder("in_another_thread", iterations=128)
        self.assertEqual((holder["kind"], holder["function"]), ("local", "make_on_request"))

    def test_other_roots_count(self):
        self.assertEqual(self.only_holder("in_a_thread_local")[0]["kind"], "thread_local")
        self.assertEqual(self.only_holder("in_a_mapping")[0]["kind"], "mapping")
        self.assertEqual(self.only_holder("in_shared_memory")[0]["kind"], "shared")

    def test_the_path_names_its_blocks(self):
        holder, _ = self.only_holder("through_blocks")
        self.assertEqual(holder["symbol"], "registry")
        self.assertEqual(
            [block["function"] for block in holder["path"]], ["open_registry", "enlarge_registry"]
        )

    def test_lost_blocks_have_no_holder(self):
        self.assert_all_lost(self.case("lost"))
        self.assert_all_lost(self.case("lost_list"))
        self.assert_all_lost(self.case("lost_list", options=["--quarantine"]))
        self.assert_all_lost(self.case("after_the_main_thread"))

    def test_one_site_is_shared_out(self):
        site = self.case("in_shares").result["sites"][0]
        self.assert_close(site["lost"], site["slope"] / 4, share=0.02)
        self.assertEqual([one["symbol"] for one in site["holders"]], ["first_list", "second_list"])
        self.assert_close(site["holders"][0]["share"], 0.5, share=0.02)

    def test_random_graphs_lose_what_they_say(self):
        for seed in range(5):
            run = self.case("in_a_random_graph", seed, iterations=4096)
            site, lost = run.result["sites"][0], float(run.text.split()[0])
            self.assert_close(site["lost"] / site["slope"], lost, share=0.1)
            shares = sum(holder["share"] for holder in site["holders"])
            self.assert_close(shares + site["lost"] / site["slope"], 1)

    def test_a_loop_that_is_stopped_is_looked_at_first(self):
        options = ["--max-growth", "8MiB"]
        self.assert_all_lost(self.case("lost", options=options, iterations=1000000))

    def test_every_report_and_the_bundle_have_it(self):
        source = SOURCE / "harness/tests/programs/holders.c"
        words = ("--iterations", 256, "--cflags=-D_GNU_SOURCE", source, "--", "in_a_global")
        self.memslope("run", "--json", "run.json", *words, status=1)
        pages = ("--html", "page.html", "--markdown", "page.md")
        self.memslope("report", *pages, "run.json", status=None)
        self.memslope("bundle", "-o", "bug.tar.gz", "run.json", status=0)
        with tarfile.open(self.folder / "bug.tar.gz") as bundle:
            name = next(name for name in bundle.getnames() if name.endswith("REPORT.md"))
            texts = [bundle.extractfile(name).read().decode()]
        texts += [(self.folder / page).read_text() for page in pages[1::2]]
        for text in texts:
            self.assertIn("held by first_list", text.replace("\\", ""))


class Verdicts(HolderTest):
    def search(self, *case, options=()):
        return self.case(*case, options=("--budget", "10m", *options), iterations=None)

    def test_a_steady_loss_ends_the_search_early(self):
        run = self.search("lost")
        self.assertEqual(run.result["search"]["ended_by"], "lost")
        self.assertLessEqual(run.result["iterations"], 1024)

    def test_a_rare_loss_is_found_behind_a_cache(self):
        for entries in (5000, 10**9):
            run = self.search("rarely_lost", entries)
            self.assertEqual(run.result["search"]["ended_by"], "lost")
            self.assert_close(run.result["sites"][-1]["lost"], 0.024)
            self.assertIn(NO_POINTER, run.stdout)

    def test_held_growth_goes_on_to_a_limit_and_fails(self):
        run = self.search("in_a_global", options=("--max-growth", "1MiB"))
        self.assertEqual(run.result["search"]["ended_by"], "max-growth")
        self.assertNotIn("--capacity", run.stdout)

    def test_an_unknown_cache_fails_with_a_hint(self):
        self.assertIn("--capacity", self.case("in_a_cache").stdout)
        self.case("in_a_cache", options=("--capacity", "1MiB"), status=0)


class Harmless(HolderTest):
    def test_threads_that_resize_and_wait_are_not_disturbed(self):
        holder, _ = self.only_holder("beside_threads", 1000)
        self.assertEqual(holder["symbol"], "first_list")

    def test_a_run_in_which_nothing_grows_asks_for_no_look(self):
        self.case("never_asking", 0, iterations=None, status=0)
        self.assertIn("SIGSYS", self.case("never_asking", 1, status=4).text)

    def test_untouched_memory_stays_untouched(self):
        for case in ("in_a_mapping", "in_shared_memory"):
            looked = self.case(case).metric("rss")["retained"]
            left_alone = self.case(case, options=["--no-holders"]).metric("rss")["retained"]
            self.assertLess(abs(looked - left_alone), 512 << 10)

    def test_no_holders_turns_it_off(self):
        self.assert_not_looked_for(self.case("lost", options=["--no-holders"]))
        self.case("never_asking", 1, options=["--no-holders"])

    def test_a_debugger_is_told_of_once(self):
        run = self.case("debugged")
        self.assert_not_looked_for(run)
        self.assertEqual(run.text.count("a debugger"), 1)

    def test_a_refusal_is_told_of_once(self):
        def without_privilege():
            ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_SYS_PTRACE, 0, 0, 0)

        run = self.case("undumpable", preexec_fn=without_privilege)
        self.assert_not_looked_for(run)
        self.assertEqual(run.text.count("ptrace was refused"), 1)

    def test_the_cap_on_time_is_told_of(self):
        run = self.case("lost", options=["--budget", "0.01ms"])
        self.assert_not_looked_for(run)
        self.assertIn("cap on time", run.stdout)

    def test_it_needs_no_privilege(self):
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        if subprocess.run(["test", "-x", MEMSLOPE], check=False, **user).returncode != 0:
            raise unittest.SkipTest("an ordinary user cannot reach the build folder")
        for folder in (self.folder, self.folder / "tmp"):
            folder.chmod(0o777)
        self.assertEqual(self.only_holder("in_a_global", **user)[0]["symbol"], "first_list")


if __name__ == "__main__":
    main()
