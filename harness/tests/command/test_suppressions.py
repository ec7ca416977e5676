"""--suppress, with files that were written for valgrind and LeakSanitizer."""

import json
import re
import shutil
import subprocess
from pathlib import Path

from planted import PlantedTest, marked
from support import SOURCE, main, program

FIXTURE = SOURCE / "harness/tests/fixtures/suppressions-1.supp"
SHIPPED = [
    "/usr/share/openmpi/openmpi-valgrind.supp",
    "/usr/libexec/valgrind/default.supp",
    "/usr/lib/valgrind/python3.supp",
    "/usr/lib/valgrind/ncurses.supp",
]


def valgrind_entry(*frames):
    return "\n".join(["{", "known", "Memcheck:Leak", *frames, "}", ""])


class Suppressions(PlantedTest):
    def suppress(self, text, name="known.supp"):
        return "--suppress", self.write(name, text)

    def test_suppressed_growth_is_listed_and_not_judged(self):
        option = self.suppress("# comment\n" + valgrind_entry("fun:malloc", "fun:leak_a_lot"))
        run = self.plant("lot", *option, status=0)
        self.assertEqual((run.result["verdict"], run.result["sites"]), ("flat", []))
        [site] = run.result["suppressed"]
        self.assertEqual((site["slope"], run.metric("heap")["suppressed_slope"]), (4000, 4000))
        self.assertEqual(site["suppression"], {"name": "known", "file": "known.supp", "line": 3})
        self.assertRegex(
            run.stdout, "(?s)what is suppressed.*Suppressed growth.*4 kB per iteration.*leak_a_lot"
        )

    def test_a_small_leak_beside_a_large_suppressed_one(self):
        options = [*self.suppress("leak:leak_a_lot"), *self.suppress("leak:libinner.so", "more")]
        run = self.plant("lot library little@1", *options, *self.on_ranks(3))
        slopes = [rank["metrics"]["heap"]["slope"] for rank in run.result["ranks"]]
        self.assertEqual(slopes, [0, 16, 0])
        self.assertEqual([site["slope"] for site in run.result["sites"]], [16])
        self.assertEqual([site["slope"] for site in run.result["suppressed"]], [4000, 200])

    def test_a_suppression_never_turns_a_level_total_into_growth(self):
        run = self.plant("replace", *self.suppress("leak:^malloc$"), status=0)
        self.assertEqual(run.metric("heap")["suppressed_slope"], 0)

    def test_a_file_without_leaks_is_pointed_out(self):
        run = self.plant("lot", *self.suppress("race:leak_a_lot"))
        self.assertIn("no entry about leaks", run.stdout)

    def test_what_patterns_can_name(self):
        line = marked("inlined")[1]
        for text, status in (
            (valgrind_entry("fun:malloc", "fun:inlined_helper", "fun:leak_inlined"), 0),
            (valgrind_entry("fun:malloc", "fun:leak_inlined", "fun:main"), 0),
            (valgrind_entry("...", f"src:planted.c:{line}"), 0),
            (valgrind_entry("fun:*alloc", "obj:*/planted"), 0),
            (valgrind_entry("fun:calloc", "fun:inlined_helper"), 1),
            ("leak:sites/planted.c$", 0),
            ("leak:^inlined$", 1),
        ):
            with self.subTest(text):
                self.plant("inlined", *self.suppress(text), status=status)

    def test_the_fixture_however_it_was_saved(self):
        text = FIXTURE.read_text()
        windows = "\ufeff" + text.replace("\n", "\r\n")
        shouting = re.sub(r"(?m)^ *[\w,-]+:(Leak)?", lambda keyword: keyword[0].upper(), text)
        path = self.folder / "My Suppressions, known.supp"
        for saved in (text.encode(), windows.encode("utf-16-le"), shouting.encode()):
            path.write_bytes(saved)
            run = self.plant("lot library inlined strdup little", "--suppress", path)
            self.assertEqual([site["slope"] for site in run.result["sites"]], [16])
            self.assertCountEqual(
                [site["suppression"]["line"] for site in run.result["suppressed"]], [3, 10, 16, 44]
            )

    def test_what_valgrind_generates(self):
        if not shutil.which("valgrind"):
            self.skipTest("valgrind is not installed")
        actions = "little inlined strdup tail library thread"
        check = ["valgrind", "--leak-check=full", "--show-leak-kinds=all", "--gen-suppressions=all"]
        log = subprocess.run(
            [*check, program("planted"), *actions.split()],
            capture_output=True,
            text=True,
            check=False,
        ).stderr
        entries = re.findall(r"(?ms)^\{$.*?^\}\n", log)
        if not entries:
            self.skipTest(f"valgrind cannot run this build: {log[-200:]}")
        run = self.plant(actions, *self.suppress("".join(entries)), status=0)
        self.assertEqual(run.metric("heap")["suppressed_slope"], 384)

    def test_shipped_files_load_and_hide_no_leak_of_ours(self):
        options = [word for path in SHIPPED if Path(path).exists() for word in ("--suppress", path)]
        if not options:
            self.skipTest("neither Open MPI nor valgrind is installed")
        run = self.plant("direct strdup", *options)
        self.assertEqual((run.metric("heap")["slope"], run.result["suppressed"]), (88, []))

    def test_bad_input_is_refused_before_any_launch(self):
        for options, message in (
            (self.suppress(valgrind_entry("fun:malloc", "leak_a_lot")), "known.supp: line 5: "),
            (("--suppress", "absent.supp"), "absent.supp: No such file"),
            (("--no-stacks", *self.suppress("leak:a", "good")), "--no-stacks"),
        ):
            with self.subTest(message):
                run = self.measure(*options, "--", "touch", "launched", status=2)
                self.assertIn(message, run.stderr)
                self.assertFalse((self.folder / "launched").exists())

    def test_a_baseline_keeps_its_files_from_its_own_folder(self):
        (self.folder / "baselines").mkdir()
        option = self.suppress("leak:leak_a_lot", "config/known.supp")
        baseline = ("--baseline", "baselines/loop.json")
        self.plant("lot little", *baseline, "--update-baseline", *option, status=0)
        [entry] = json.loads((self.folder / baseline[1]).read_text())["entries"]
        self.assertEqual(entry["options"], {"suppress": ["../config/known.supp"]})
        for options in ((), option):
            run = self.plant("lot little", *baseline, *options, status=0)
            self.assertEqual(run.result["baseline"]["outcome"], "same")
            self.assertEqual(len(run.result["options"]["suppress"]), 1)


if __name__ == "__main__":
    main()
