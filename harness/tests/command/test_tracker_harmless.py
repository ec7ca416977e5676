"""The tracker harms no fragile program, and where it cannot measure one it names the real cause."""

import ctypes.util
import re
import subprocess

from languages import succeed, tool
from support import BUILD, CommandTest, main, program

FRAGILE, TROUBLED = program("tracker/fragile"), program("tracker/troubled")
NOBODY = 65534
MOST_STACK = 1024  # bytes, beyond what the program needs alone
MODES = (), ("--tick-on", "copysign", "--log-allocs", 1000000), ("--no-stacks", "--quarantine")


def stack_used(output):
    return int(re.search(r"^used (\d+)$", output, re.MULTILINE)[1])


class Fragile(CommandTest):
    def fragile(self, scenario, options):
        run = self.measure("--iterations", 300, *options, "--", FRAGILE, scenario, status=1)
        self.assertEqual(run.metric("heap")["slope"], 100)
        self.assertEqual(run.metric("mapped")["verdict"], "flat")
        if "--no-stacks" not in options:
            functions = [frame["function"] for frame in run.result["sites"][0]["frames"]]
            self.assertEqual(functions[:3], ["lose", "iterate", "loop"])
        return run

    def test_it_needs_almost_none_of_a_stack(self):
        for scenario in "on_thread", "on_fiber", "in_handler":
            alone = stack_used(subprocess.check_output([FRAGILE, scenario], text=True))
            for options in MODES:
                with self.subTest(scenario, options=options):
                    used = stack_used(self.fragile(scenario, options).stdout)
                    self.assertLess(used - alone, MOST_STACK)

    def test_a_look_from_a_spare_stack_finds_the_loss(self):
        self.assertGreater(self.fragile("on_fiber", ()).result["sites"][0]["lost"], 90)

    def test_it_takes_little_thread_local_storage(self):
        """That comes out of every thread's stack."""
        tracker = BUILD / "lib/memslope/libmemslope-tracker.so"
        headers = succeed(tool("readelf", "binutils"), "-lW", tracker)
        self.assertLess(int(re.search(r"TLS +(?:\S+ +){4}(\S+)", headers)[1], 16), 256)

    def test_it_raises_no_floating_point_exception(self):
        for options in MODES:
            self.fragile("trapping", options)

    def test_nothing_that_is_preloaded_has_floating_point_arithmetic(self):
        arithmetic = r"\t(v?(?:add|sub|mul|div|sqrt|u?comi|min|max)[sp][sd]|v?cvt\w+|f(?:mul|div)) "
        helpers = BUILD / "lib/memslope"
        for module in {*helpers.glob("*.so")} - {helpers / "libmemslope-packer.so"}:
            code = succeed(tool("objdump", "binutils"), "-d", "--no-show-raw-insn", module)
            functions = [text for text in code.split("\n\n") if re.search(arithmetic, text)]
            self.assertEqual([text.split("\n")[0] for text in functions], [], module.name)


class WrapperScript(CommandTest):
    def wrapped(self, line, status=4):
        jemalloc = ctypes.util.find_library("jemalloc") or self.skipTest("no libjemalloc")
        script = self.script("job", f"{line.format(jemalloc)} {TROUBLED} nothing")
        return self.measure("--iterations", 300, "--", script, status=status).result

    def test_an_allocator_ahead_of_the_tracker(self):
        reason = self.wrapped('LD_PRELOAD="{}:$LD_PRELOAD"')["reason"]
        self.assertRegex(reason, r"^/\S+/libjemalloc.so.2 comes before the tracker in LD_PRELOAD")
        self.assertIn('LD_PRELOAD="$LD_PRELOAD:LIBRARY"', reason)

    def test_an_allocator_in_place_of_the_tracker(self):
        for line in "LD_PRELOAD={}", "export LD_PRELOAD={}; exec", "env LD_PRELOAD={}":
            reason = self.wrapped(line)["reason"]
            self.assertRegex(reason, "^troubled was started with LD_PRELOAD=libjemalloc.so.2, ")

    def test_a_cleared_environment(self):
        self.assertRegex(self.wrapped("env -i")["reason"], "^troubled was started without LD_PRE")

    def test_the_advice_works_and_a_helper_may_do_without(self):
        result = self.wrapped('env -i true; LD_PRELOAD="$LD_PRELOAD:{}"', status=1)
        self.assertEqual(result["metrics"]["heap"]["slope"], 100)


class DropsRoot(CommandTest):
    def setUp(self):
        super().setUp()
        if subprocess.run([TROUBLED, "become_user", str(NOBODY)], check=False).returncode != 0:
            self.skipTest("only root can become another user")

    def as_nobody(self, *command, status):
        return self.measure("--iterations", 1000, "--", *command, status=status)

    def test_before_the_record_has_all_its_parts(self):
        for trouble, when in ("become_user", 0), ("become_user_then_add_gauge", 500):
            run = self.as_nobody(TROUBLED, trouble, NOBODY, when, status=4)
            self.assertRegex(run.result["reason"], f"^the program has become user {NOBODY}, ")
            self.assertEqual(run.text.count("has become user"), 1)

    def test_in_the_loop(self):
        run = self.as_nobody(TROUBLED, "become_user", NOBODY, status=1)
        self.assertEqual(run.metric("heap")["slope"], 100)
        self.assertIn("where the program dropped root", run.text)

    def test_in_a_wrapper(self):
        wrapper = tool("setpriv", "util-linux"), f"--reuid={NOBODY}"
        run = self.as_nobody(*wrapper, "true", status=4)
        self.assertRegex(run.result["reason"], f"^true was started as user {NOBODY}, ")

    def test_in_a_worker(self):
        run = self.as_nobody(TROUBLED, "have_child_of_user", NOBODY, 0, status=0)
        self.assertIn("1 child process dropped root", run.text)


if __name__ == "__main__":
    main()
