"""Each kind of growth lands on its own metric, with its exact slope."""

import os
import subprocess

from support import CommandTest, main, program

PAGE = os.sysconf("SC_PAGESIZE")


class Leaks(CommandTest):
    def assert_only(self, metric, slope, iterations, *command, also=()):
        run = self.measure("--iterations", iterations, "--", *command, status=1)
        self.assert_close(run.metric(metric)["slope"], slope)
        for name, verdict in run.verdicts().items():
            if name not in also:
                self.assertEqual(verdict, "growing" if name == metric else "flat", run.text)
        return run

    def test_one_byte(self):
        run = self.assert_only("heap", 1, 16384, program("leak"), "heap", 1)
        self.assertEqual(run.metric("heap")["retained"], 16384)
        self.assertEqual(run.metric("heap")["peak"], 16384)

    def test_without_pie(self):
        self.assert_only("heap", 7, 1000, program("leak_no_pie"), "heap", 7)

    def test_64_bytes_every_100th(self):
        self.assert_only("heap", 0.64, 16384, program("leak"), "heap", 64, 100)

    def test_blocks_of_every_size_leave_mapped_flat(self):
        for size in (2046, 2047, 65533, 65534, 65535, 200000, 70_000_000):
            with self.subTest(size=size):
                count = 32 if size > 1e6 else 2000
                run = self.assert_only("heap", size, count, program("leak"), "heap", size)
                self.assertEqual(run.metric("heap")["retained"], count * size)

    def test_the_whole_malloc_family(self):
        for size in (37, 300000):
            run = self.assert_only("heap", 10 * size, 200, program("leak"), "family", size)
            self.assertEqual(run.metric("heap")["retained"], 2000 * size)

    def test_operator_new(self):
        run = self.assert_only("heap", 1111, 1000, program("new_forms"))
        self.assertEqual(run.metric("heap")["slope"], 1111)

    def test_from_threads_that_exit(self):
        """They fill more than one 64 MiB heap of an arena."""
        self.assert_only("heap", 100000, 1000, program("leak"), "from_thread", 100000)

    def test_descriptor(self):
        self.assert_only("fds", 1, 500, program("leak"), "descriptor")

    def test_rare_descriptor(self):
        self.assert_only("fds", 0.01, 16384, program("leak"), "descriptor", 1, 100)

    def test_thread(self):
        """glibc keeps a table on the heap for each thread."""
        run = self.assert_only("threads", 1, 300, program("leak"), "thread", also=["heap"])
        self.assertIn("growing: threads grows 1 per iteration", run.stdout)

    def test_private_mapping(self):
        self.assert_only("mapped", PAGE, 16384, program("leak"), "private_mapping", PAGE)

    def test_mapping_opened_inside_a_reservation(self):
        self.assert_only("mapped", PAGE, 4096, program("leak"), "reserved_mapping", PAGE)

    def test_shared_mapping(self):
        self.assert_only("shared", PAGE, 1000, program("leak"), "shared_mapping", PAGE)

    def test_system_v_segment(self):
        self.assert_only("shared", 2 * PAGE, 200, program("leak"), "system_v", 2 * PAGE)

    def test_gauge(self):
        self.assert_only("open widgets", 3, 1000, program("leak"), "gauge", 3)

    def test_twenty_iterations_of_50_mb(self):
        run = self.measure("--", program("marks"), "ticks_of_50_mb", 20, status=1)
        self.assertEqual(run.result["iterations"], 20)
        self.assert_close(run.metric("heap")["slope"], 50e6)


class Passes(CommandTest):
    def test_the_tracker_shows_in_no_metric(self):
        run = self.measure("--iterations", 3_000_000, "--", program("steady"), "idle", status=0)
        for name, verdict in run.verdicts().items():
            self.assertEqual((name, verdict, run.metric(name)["peak"]), (name, "flat", 0))
        self.assertLess(run.metric("rss")["retained"], 1 << 20)

    def test_the_shadow_of_many_blocks_is_not_in_rss(self):
        """glibc gives a block of 24 B a chunk of 32 B."""
        run = self.measure("--iterations", 2_000_000, "--", program("leak"), "heap", 24, status=1)
        self.assert_close(run.metric("rss")["retained"], 64e6, 0.04)

    def test_one_time_allocation(self):
        for scenario, verdict in (("once", "flat"), ("once_later", "bounded")):
            run = self.measure("--", program("steady"), scenario, 64 << 20, status=0)
            self.assertEqual(run.result["verdict"], verdict)
            self.assertEqual(run.metric("heap")["retained"], 64 << 20)
            self.assertEqual(run.metric("mapped")["retained"], 0)

    def test_thread_churn_leaves_mapped_flat(self):
        run = self.measure(
            "--iterations", 600, "--", program("steady"), "thread_churn", 1000, status=0
        )
        self.assertEqual(run.metric("mapped")["verdict"], "flat")
        self.assertEqual(run.metric("mapped")["peak"], 0)

    def test_blocks_freed_by_another_thread(self):
        run = self.measure(
            "--iterations", 16384, "--", program("steady"), "cross_thread", 100, status=0
        )
        self.assertGreaterEqual(min(run.metric("heap")["series"]["values"][1:]), 6400)


class Options(CommandTest):
    def test_ignore_leaves_a_metric_out(self):
        leak = ("--iterations", 500, "--", program("leak"), "descriptor")
        run = self.measure("--ignore", "fds", *leak, status=0)
        self.assertEqual(run.metric("fds")["verdict"], "growing")

    def test_rss_fails_only_when_gated(self):
        touch = ("--iterations", 4096, "--", program("steady"), "first_touch", 1 << 26)
        self.assertIn("first touches", self.measure(*touch, status=0).stdout)
        run = self.measure("--gate", "rss", *touch, status=1)
        self.assert_close(run.metric("rss")["slope"], PAGE, 0.05)

    def test_a_misspelt_metric_is_refused(self):
        for option in ("--gate", "--ignore"):
            run = self.measure(
                option, "thraeds", "--iterations", 16, "--", program("steady"), "idle", status=2
            )
            self.assertIn("did you mean threads?", run.stderr)

    def test_ignoring_everything_is_refused(self):
        everything = "heap,mapped,shared,fds,threads"
        run = self.measure(
            "--ignore", everything, "--iterations", 16, "--", program("leak"), "heap", status=2
        )
        self.assertIn("no metric to judge", run.stderr)

    def test_quarantine_stops_addresses_coming_back(self):
        loop = ("--iterations", 2000, "--", program("leak"), "unless_reused", 100)
        self.measure(*loop, status=0)
        run = self.measure("--quarantine", *loop, status=1)
        self.assertEqual(run.metric("heap")["slope"], 100)

    def test_a_full_quarantine_shows_in_no_metric(self):
        family = ("--iterations", 200, "--", program("leak"), "family", 300000)
        run = self.measure("--quarantine=4MiB", *family, status=1)
        self.assertEqual(run.metric("heap")["retained"], 2000 * 300000)
        self.assertEqual(run.metric("mapped")["peak"], 0)

    def test_quarantined_blocks_are_not_in_rss(self):
        for size in (1000, 30000, 100000):
            loop = ("--iterations", 2000, "--", program("steady"), "untouched_blocks", size)
            run = self.measure("--quarantine", *loop, status=0)
            self.assertLess(abs(run.metric("rss")["retained"]), 2e6, size)

    def test_capacity(self):
        leak = ("--iterations", 1000, "--", program("leak"), "heap", 100)
        run = self.measure("--capacity", "1MiB", *leak, status=0)
        self.assertEqual(run.result["verdict"], "bounded")
        self.measure("--capacity", "50kB", *leak, status=1)


class Marks(CommandTest):
    def test_without_memslope_they_do_nothing(self):
        environment = {**os.environ, "MEMSLOPE_HOOKS_V1": "a stray variable"}
        done = subprocess.run([program("marks"), "phases"], env=environment, check=False)
        self.assertEqual(done.returncode, 0)

    def test_without_memslope_skip_exits(self):
        done = subprocess.run([program("misbehave"), "skip"], capture_output=True, check=False)
        self.assertEqual(done.returncode, 77)
        self.assertIn(b"no flux capacitor here", done.stderr)

    def test_phases_are_summed(self):
        run = self.measure("--iterations", 5000, "--", program("marks"), "phases", 999, status=1)
        changes = [run.phase(name) for name in ("set-up", "open", "close", "tear-down")]
        self.assertEqual(changes, [999, 5010 * 5000, -5000 * 5000, -999])
        self.assertEqual([run.phase("open", "fds"), run.phase("close", "fds")], [5000, -5000])
        self.assertEqual(run.metric("heap")["peak"], 10 * 5000 + 5000)

    def test_the_process_that_ticks_is_measured(self):
        wrapper = self.script("wrapper", f"{program('marks')} in_child 500")
        run = self.measure("--", wrapper, status=1)
        self.assertEqual(run.metric("heap")["slope"], 24)
        self.assertEqual([rank["program"] for rank in run.result["ranks"]], ["marks"])

    def test_names_stay_text(self):
        run = self.measure("--iterations", 100, "--", program("marks"), "odd_names", status=1)
        self.assertNotIn("\033", run.text)
        self.assertEqual(run.result["phases"][0]["name"], r"\x1b[31mred\x0a\xff")
        self.assertEqual(run.metric("heap")["verdict"], "flat")
        self.assertEqual(run.metric("gauge.heap")["slope"], 1)

    def test_every_gauge_is_judged_or_the_run_fails(self):
        many = ("--iterations", 32, "--", program("marks"), "many_gauges")
        run = self.measure(*many, 1024, status=1)
        self.assertEqual(run.metric("gauge 1023")["slope"], 1)
        self.assertEqual(run.metric("shared")["peak"], 0)
        self.assertIn("more than 1024 gauges", self.measure(*many, 1025, status=4).stderr)


if __name__ == "__main__":
    main()
