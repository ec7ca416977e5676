"""sweep, on a project whose tests are clean, stateful, leaking, failing and unrepeatable."""

import json
import shlex
import signal
from xml.etree import ElementTree

from support import main
from sweeping import SweepTest, causes, fates

THREE = "three widgets/at once"
LEAKY = ("-R", "^(clean|own_leak|one_widget)$")


class Sweep(SweepTest):
    @classmethod
    def setUpClass(cls):
        cls.build_suite()

    def test_each_kind_of_test(self):
        run = self.sweep("-L", "basic", "--junit", "junit.xml", status=1)
        expected = {"clean": "flat", "stateful": "flat"}
        expected |= dict.fromkeys(("own_leak", "one_widget", THREE), "growing")
        expected |= {"failing": "fails", "unrepeatable": "unrepeatable"}
        self.assertEqual(fates(run), expected)
        self.assertRegex(run.stdout, r"failing: it exited with status 3")
        self.assertRegex(run.stdout, r"unrepeatable: .* pass 2 failed")

        library, own = causes(run, "entry", "party", "slope", "tests")
        self.assertEqual(library[:3], ("widget_make", "unknown", 600))
        self.assertCountEqual(library[3], ["one_widget", THREE])
        self.assertEqual(own[1:], ("caller", 5000, ["own_leak"]))
        self.assertIn("2 tests grow through one leak: 200 B to 600 B per iteration", run.stdout)

        suite = ElementTree.parse(self.folder / "junit.xml").find("testsuite")
        failed = [case.get("name") for case in suite if case.find("failure") is not None]
        self.assertEqual(failed, ["own_leak", "one_widget", THREE])

        (self.folder / "sweep.json").write_text(json.dumps(run.result))
        self.assertEqual(self.memslope("report", "sweep.json", status=0).stdout, run.stdout)
        for line in run.stdout.splitlines():
            if line.strip().startswith("memslope bundle"):
                self.memslope(*shlex.split(line)[1:], status=0)
        self.assertEqual(len(list(self.folder.glob("*.tar.gz"))), 2)

        grouped = self.memslope("report", "results", status=0).stdout
        self.assertIn("2 tests grow through one leak", grouped)

    def test_the_properties_of_ctest(self):
        expected = {
            "flat": "surroundings wrapped reads_input reads_output writes_output locked_a locked_b "
            "alone right_output",
            "unrepeatable": "right_at_first wrong_later",
            "fixture": "make_input remove_input",
            "fails": "lacks_fixture broken_setup hangs wrong_output",
            "skipped": "meant_to_fail skips disabled",
        }
        run = self.sweep("-L", "properties", status=0)
        by_name = {name: fate for fate, names in expected.items() for name in names.split()}
        self.assertEqual(fates(run), by_name)
        self.assertFalse((self.suite / "input").exists())
        self.assertFalse((self.suite / "disabled_ran").exists())

    def test_nothing_measured_is_no_pass(self):
        run = self.sweep("-R", "^(failing|unrepeatable|clean)$", "-E", "clean", status=4)
        self.assertEqual(set(fates(run)), {"failing", "unrepeatable"})

    def test_programs_without_cmake(self):
        for name, words in (("good", "clean"), ("bad", "own")):
            self.script(name, f"exec {self.suite}/serial {words}")
        run = self.memslope(*self.sweep_words("--iterations", 64, "./good", "./bad"), status=1)
        self.assertEqual(list(fates(run).values()), ["flat", "growing"])
        wrapped = json.loads((self.folder / run.result["tests"][1]["file"]).read_text())
        self.assertIsNone(wrapped.get("source"))  # its run.sh would have the wrapper's arguments

    def test_a_baseline_fails_only_on_what_is_new(self):
        gate = (*LEAKY, "--baseline", "growth.json")
        self.sweep(*gate, "--update-baseline", status=0)
        self.assertLess((self.folder / "growth.json").read_text().count("\n"), 15)
        self.sweep(*gate, status=0)
        self.sweep(*gate, env={"WIDGET_BYTES": "100"}, status=0)

        steeper = self.sweep(*gate, env={"WIDGET_BYTES": "300"}, status=1)
        self.assertIn(("widget_make", "worse"), causes(steeper, "entry", "outcome"))
        new = self.sweep(*gate, env={"PAINT_LEAKS": "1"}, status=1)
        self.assertIn(("widget_paint", "worse"), causes(new, "entry", "outcome"))
        self.sweep(*gate, env={"BROKEN": "clean"}, status=4)

    def test_an_interrupted_sweep_resumes(self):
        self.script("first", f"echo >>first_ran; exec {self.suite}/serial own")
        self.script("second", f"[ -e go ] || exec sleep 600; exec {self.suite}/serial clean")
        words = self.sweep_words("--iterations", 64, "./first", "./second")
        process = self.start(*words)
        self.assertIn("first: growing", process.stderr.readline())
        process.send_signal(signal.SIGINT)
        self.assertEqual(list(fates(self.finish(process, None)).values())[1], "not_reached")

        (self.folder / "first_ran").unlink()
        (self.folder / "go").touch()
        self.assertEqual(list(fates(self.memslope(*words, status=1)).values()), ["growing", "flat"])
        self.assertFalse((self.folder / "first_ran").exists())


if __name__ == "__main__":
    main()
