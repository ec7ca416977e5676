"""run --repeat: each run of main is an iteration."""

import os

from bundling import BundleTest
from languages import succeed, tool
from support import SOURCE, CommandTest, main, program

SOURCES = SOURCE / "harness/tests/programs/repeat"
LOOP = """#include <memslope.h>
#include <string.h>
char *volatile lost;
int main(void)
{
    for (long left = memslope_begin(1); left > 0; left--, memslope_tick())
        lost = strdup("a name");
}
"""


class RepeatTest(CommandTest):
    def repeat(self, *words, status, options=(), **how):
        options = ("--repeat", "--iterations", 100, *options)
        return self.measure(*options, "--", *words, status=status, **how)

    def once(self, *words, status, **how):
        return self.repeat(program("repeat/once"), *words, status=status, **how)


class NewProcess(RepeatTest):
    def assert_flat(self, run):
        self.assertEqual((run.result["verdict"], run.result["iterations"]), ("flat", 100))

    def slope_with_three_lines(self, *words):
        (self.folder / "input").write_text("1\n2\n3\n")
        with (self.folder / "input").open() as file:
            return self.repeat(*words, stdin=file, status=1).metric("heap")["slope"]

    def test_variables_and_surroundings_are_put_back(self):
        for name in "once", "once_no_pie":
            with self.subTest(name):
                words = program(f"repeat/{name}"), "state", "-v", "a,b"
                self.assert_flat(self.repeat(*words, status=0))

    def test_cxx_objects_are_destroyed_and_made_again(self):
        for name in "objects", "objects_no_pie":
            with self.subTest(name):
                self.assert_flat(self.repeat(program(f"repeat/{name}"), status=0))
                run = self.repeat(program(f"repeat/{name}"), "leak", status=1)
                self.assertEqual(run.metric("heap")["slope"], 64)

    def test_fortran(self):
        succeed(tool("gfortran", "gfortran"), SOURCES / "saved.F90", "-o", self.folder / "saved")
        self.assertEqual(self.repeat("./saved", status=0).stdout.count("done"), 1)
        self.assertEqual(self.repeat("./saved", "leak", status=1).metric("heap")["slope"], 80)
        self.assertEqual(self.slope_with_three_lines("./saved", "read", "twice"), 2 * 3 * 80)
        self.assertEqual(list(self.folder.glob("fort.*")), [])

    def test_cxx_reads_its_input_in_each_pass(self):
        for how in "read", "read_unsynced":
            with self.subTest(how):
                slope = self.slope_with_three_lines(program("repeat/objects"), how)
                self.assertEqual(slope, 3 * 64)

    def test_a_file_is_read_again_and_a_pipe_is_refused(self):
        (self.folder / "input").write_text("x")
        with (self.folder / "input").open() as file:
            self.assert_flat(self.once("input", stdin=file, status=0))
        reader, writer = os.pipe()
        os.write(writer, b"x")
        os.close(writer)
        run = self.once("input", stdin=reader, status=4)
        os.close(reader)
        self.assertEqual(run.result["failed_pass"], 2)
        self.assertIn("standard input", run.result["reason"])

    def test_only_the_first_pass_is_shown(self):
        run = self.once("nothing", status=0)
        self.assertEqual(run.text.count("this is pass"), 1)
        self.assertIn("this is pass 1\n", run.stdout)
        self.assertNotIn("failed_pass", run.result)


class Growth(RepeatTest):
    def test_the_slope_is_that_of_the_marked_loop(self):
        (self.folder / "loop.c").write_text(LOOP)
        marked = self.measure("--iterations", 100, "loop.c", status=1)
        repeated = self.measure("--repeat", "--iterations", 100, "loop.c", status=1)
        self.assertEqual(repeated.result["iterations"], 100)  # its own marks do not count
        self.assertEqual(repeated.metric("heap")["slope"], marked.metric("heap")["slope"])

    def test_a_leak_has_its_site_and_no_frame_of_the_repeater(self):
        site = self.once("leak", status=1).result["sites"][0]
        self.assertEqual((site["slope"], site["entry"]), (48, "store_leak"))
        self.assertEqual(site["caller"]["function"], "main")
        self.assertNotIn("repeater", str(site["frames"]))

    def test_a_block_in_a_variable_is_the_programs(self):
        self.assertIn("100 B per iteration, in the program", self.once("keep", status=1).stdout)

    def test_a_librarys_object_in_a_variable_is_told_from_the_librarys_leak(self):
        unclosed, leak = self.once("unclosed", status=1).result["sites"]
        self.assertEqual((unclosed["slope"], unclosed["lost"]), (224, 0))
        holder = unclosed["holders"][0]
        self.assertEqual((holder["symbol"], holder["put_back"]), ("kept_store", True))
        self.assertEqual((leak["entry"], leak["lost"]), ("store_leak", 48))

    def test_a_sweep_gives_a_slow_test_the_passes_to_fill_a_cache(self):
        test = self.script("slow", f'exec "{program("repeat/once")}" fill')
        run = self.memslope("sweep", "--json", "result.json", "--budget", "50ms", test, status=0)
        self.assertEqual(run.result["tests"][0]["iterations"], 128)

    def test_a_baseline_supplies_the_option(self):
        options = "--baseline", "known.json"
        self.once("leak", options=(*options, "--update-baseline"), status=0)
        run = self.measure(*options, program("repeat/once"), "leak", status=0)
        self.assertEqual((run.result["options"]["repeat"], run.metric("heap")["slope"]), (True, 48))


class Choice(RepeatTest):
    def test_a_script_and_its_tools_run_once(self):
        for start in "", "exec", "env A=1 timeout 500":
            with self.subTest(start):
                (self.folder / "log").write_text("")
                text = f'basename /a/b >>log\n{start} "{program("repeat/once")}" leak'
                run = self.repeat(self.script("wrapper", text), status=1)
                self.assertEqual([rank["program"] for rank in run.result["ranks"]], ["once"])
                self.assertEqual((self.folder / "log").read_text(), "b\n")

    def test_a_child_runs_once_in_each_pass(self):
        environment = {"ONCE_ITSELF": str(program("repeat/once"))}
        run = self.once("child", options=("--iterations", 16), env=environment, status=0)
        self.assertEqual(len(run.result["ranks"]), 1)

    def test_nothing_to_repeat_is_no_pass(self):
        run = self.repeat(self.script("wrapper", "basename /a/b"), status=4)
        self.assertIn("nothing was repeated", run.result["reason"])
        self.assertIn("statically", self.repeat(program("leak_static"), "heap", status=4).text)

    def test_other_ticks_are_refused(self):
        run = self.once("leak", options=("--tick-on", "malloc"), status=2)
        self.assertIn("--repeat cannot be used with --tick-on", run.stderr)


class Failures(RepeatTest):
    def assert_fails(self, run, on_pass, words):
        self.assertEqual((run.result["verdict"], run.result["failed_pass"]), ("failed", on_pass))
        self.assertRegex(run.result["reason"], words)

    def test_the_pass_tells_what_kind_of_failure_it_is(self):
        for number, words in (
            (1, "pass 1 failed, before anything was repeated"),
            (2, "cannot be repeated, as pass 2 failed"),
            (85, "pass 85 failed, after all before it went well"),
            (102, "pass 102 failed, the last"),
        ):
            for how, cause in ("fail", "exited with status 3$"), ("crash", r"SIGKILL \(.*\)"):
                with self.subTest(number=number, how=how):
                    run = self.once(how, number, status=4)
                    self.assert_fails(run, number, f"{words}.*{cause}")
                    self.assertIn(f"this is pass {number}\n", run.text)
                    self.assertEqual(run.text.count("this is pass"), min(number, 2))

    def test_a_script_cannot_hide_it(self):
        for how, number in ("fail", 1), ("crash", 1), ("fail", 40), ("crash", 40):
            with self.subTest(how=how, number=number):
                wrapper = self.script("wrapper", f'"{program("repeat/once")}" {how} {number}; true')
                self.assert_fails(self.repeat(wrapper, status=4), number, f"pass {number} failed")

    def test_an_end_that_cannot_be_caught_is_no_pass(self):
        for how in "_exit", "thread":
            for number, on_pass in (1, 2), (50, 50):
                with self.subTest(how=how, number=number):
                    self.assert_fails(self.once(how, number, status=4), on_pass, r"exit\(\)")

    def test_the_timeout_is_for_each_pass(self):
        """The passes before the one that hangs take longer together."""
        run = self.once("hang", 90, options=("--timeout", "2s"), status=4)
        self.assert_fails(run, 90, "pass 90 did not end.*--timeout 2 s")

    def test_only_the_first_pass_may_skip(self):
        self.once("skip", 1, status=77)
        self.assert_fails(self.once("skip", 2, status=4), 2, "cannot be repeated")


class Bundle(BundleTest):
    def test_the_script_repeats_main_without_memslope(self):
        tool("c++", "g++")
        words = "--repeat", "--iterations", 256, SOURCES / "objects.cpp", "--", "leak"
        self.keep("case.json", *words, status=1)
        bundle = self.unpack("case.json")
        output = self.run_script(bundle, status=1)
        self.assertIn("growing: heap changes by 64 B per iteration", output)
        self.assertEqual(output.count("done"), 1)
        self.run_script(bundle, "--", status=0)
        self.assertIn("one run of its main()", (bundle / "REPORT.md").read_text())
        self.assertNotIn("never calls", self.packing.text)


if __name__ == "__main__":
    main()
