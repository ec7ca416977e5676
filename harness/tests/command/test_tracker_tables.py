"""When a table of the tracker's is full, the user is told, and the totals stay exact."""

import os
import shutil
import unittest

from preloaded import PORTABLE_TRACKER, TRACKER, WORKLOADS
from support import MEMSLOPE, CommandTest, main, program

PAGE = os.sysconf("SC_PAGESIZE")


class Case(CommandTest):
    def crowded(self, iterations, *scenario, status=1, options=()):
        command = (program("tracker/crowded"), *scenario)
        return self.measure("--iterations", iterations, *options, "--", *command, status=status)

    def plugins(self, count, **options):
        for number in range(1, count + 1):
            shutil.copy(program("tracker/libplugin_lazy.so"), self.folder / f"libhdf5_{number}.so")
        return self.crowded(1000, "plugins", count, **options)

    def identifiers(self, scenario):
        return program("tracker/identifiers"), scenario

    def notes(self, run):
        return " ".join(run.result["notes"])


class Names(Case):
    def test_a_name_has_255_bytes(self):
        self.assertEqual(self.crowded(100, "gauge_name", 255).metric("n" * 255)["slope"], 1)
        self.assertEqual(self.crowded(100, "phase_name", 255).phase("n" * 255), 10000)
        for kind in "gauge", "phase":
            reason = self.crowded(100, f"{kind}_name", 256, status=4).result["reason"]
            self.assertRegex(reason, f"the name of {kind} 'n+...' is over 255 bytes")

    def test_there_are_256_phase_names(self):
        self.assertEqual(self.crowded(512, "phase_names", 256).phase("step 255"), 200)
        run = self.crowded(512, "phase_names", 257, status=4)
        self.assertIn("more than 256 phase names", run.result["reason"])
        self.assertEqual(run.metric("heap")["retained"], 51200)

    def test_visits_do_not_crowd_out_a_phase(self):
        run = self.crowded(20, "phase_visits", 300)
        (phase,) = [each for each in run.result["phases"] if each["change"] == 2000]
        self.assertEqual((phase["name"], phase["in_loop"]), ("once", True))

    def test_a_loop_that_has_been_refused_is_stopped(self):
        run = self.crowded(10**7, "slow_with_gauge_name", 256, status=4)
        self.assertIn("is over 255 bytes", run.result["reason"])
        self.assertLess(run.result["iterations"], 200)  # each sleeps for a hundredth of a second

    def test_a_gauge_is_not_taken_for_a_handle_count(self):
        run = self.measure("--iterations", 200, "--", *self.identifiers("namesake"), status=1)
        self.assertEqual(run.metric("hdf5.ids")["slope"], 1)
        self.assertEqual(run.metric("gauge.hdf5.ids")["verdict"], "flat")


class Tables(Case):
    def test_frames(self):
        self.assertNotIn("frames", self.notes(self.crowded(100, "frames", 200)))
        run = self.crowded(100, "frames", 300)
        self.assertIn("over 256 frames deep", self.notes(run))
        self.assertEqual([site["slope"] for site in run.result["sites"]], [100])

    def test_libraries(self):
        self.assertNotIn("libraries", self.notes(self.plugins(16)))
        run = self.plugins(17)
        self.assertIn("table of libraries is full", self.notes(run))
        self.assertEqual(run.metric("heap")["slope"], 70)

    def test_handles(self):
        """Their table has no limit but memory. Without it there is no count, and so no pass."""
        run = self.measure("--iterations", 50000, "--", *self.identifiers("cramped"), status=4)
        self.assertIn("left none for the tracker's tables", run.result["reason"])

    def test_mappings(self):
        roomy = ["--max-growth", "2GiB"]  # none of it is ever touched
        for scenario, is_full in ("mappings_of_one_stack", False), ("mappings_of_two_stacks", True):
            run = self.crowded(100, scenario, 2700, options=roomy)
            self.assertEqual("table of mappings is full" in self.notes(run), is_full)
            self.assertEqual(run.metric("mapped")["retained"], 270000 * PAGE)


@unittest.skipUnless(PORTABLE_TRACKER.exists(), "libunwind is not installed")
class SmallTables(Case):
    """A copy of the command has the tracker whose largest tables are small enough to fill."""

    def start(self, *words, **options):
        helpers, command = self.folder / "lib/memslope", self.folder / "bin/memslope"
        shutil.copytree(TRACKER.parent, helpers)
        shutil.copy(PORTABLE_TRACKER, helpers / TRACKER.name)
        command.parent.mkdir()
        shutil.copy(MEMSLOPE, command)
        return super().start(*words, executable=command, **options)

    def test_stacks(self):
        run = self.measure("--iterations", 5000, "--", WORKLOADS / "many_stacks", status=1)
        self.assertIn("too many to keep apart", self.notes(run))
        self.assertEqual(run.metric("heap")["slope"], 24)

    def test_modules(self):
        run = self.plugins(40)
        self.assertIn("table of modules is full", self.notes(run))
        self.assertEqual(run.result["sites"][0]["slope"], 70)

    def test_threads_beyond_the_table_lose_nothing(self):
        run = self.crowded(12, "threads", 300, options=["--ignore", "mapped"])
        site = run.result["sites"][0]
        self.assertEqual((site["slope"], site["frames"][0]["function"]), (30000, "lose_together"))

    def test_places_that_tick(self):
        run = self.plugins(20, options=["--tick-on", "getppid"], status=4)
        self.assertIn("imported at too many places", run.result["reason"])


if __name__ == "__main__":
    main()
