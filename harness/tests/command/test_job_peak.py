"""A job's peak, its refused request, and the page that shows them."""

import json
import re
import shutil
import subprocess

from support import AWAIT_TICK, CommandTest, main, program

MB = 1_000_000


def functions(site):
    return [frame["function"] for frame in site["frames"]]


class Peak(CommandTest):
    def job(self, scenario, *options, status=None, command=None):
        words = (
            "job",
            "--json",
            "result.json",
            *options,
            "--",
            command or program("unmarked/spike"),
        )
        return self.memslope(*words, scenario, status=status)

    def assert_peak(self, run, total, held, function, share=0.03):
        peak = run.result["peak"]
        self.assert_close(peak["bytes"], total, share)
        self.assert_close(peak["sites"][0]["bytes"], held, share)
        self.assertIn(function, functions(peak["sites"][0]))

    def page(self):
        self.finish(self.start("report", "result.json", "--html", "page.html"), 0)
        return (self.folder / "page.html").read_text()

    def test_one_block_between_two_ticks(self):
        run = self.job("block", status=0)
        self.assert_peak(run, 504 * MB, 500 * MB, "one_block", share=0.001)
        self.assertEqual(run.result["peak"]["sites"][1]["bytes"], 4 * MB)
        self.assertIsNone(run.result["peak"]["refused"])
        self.assertRegex(run.text, r"peak was 504 MB allocated.* at most [\d.]+ MB was touched")
        self.assertRegex(run.text, r"500 MB, in the program, .*one_block \(spike.c:\d+\)")

        timeline = run.result["timeline"]
        self.assertEqual(max(timeline["total"]), run.result["peak"]["bytes"])
        self.assertEqual(max(timeline["bands"][0]["values"]), 500 * MB)
        self.assertEqual(timeline["bands"][0]["values"][-1], 0)

        page = self.page()
        self.assertEqual(re.search(r'<figure class="(\w+)"', page)[1], "timeline")
        self.assertIn("up to 500 MB, in the program", page)
        self.assertNotRegex(page, "<figcaption>(fds|threads)")

    def test_run_by_the_clock_tells_of_a_spike_too(self):
        run = self.measure("--tick-every", "5ms", program("unmarked/spike"), "block", status=None)
        self.assert_peak(run, 504 * MB, 500 * MB, "one_block")
        self.assertIn("The peak was 504 MB", run.text)

    def test_small_blocks_of_several_threads(self):
        self.assert_peak(self.job("threads"), 44 * MB, 40 * MB, "make_list", share=0.06)

    def test_a_resized_block_counts_once(self):
        self.assert_peak(self.job("resized"), 154 * MB, 150 * MB, "resized")

    def test_a_mapping_counts_as_far_as_it_is_touched(self):
        run = self.job("mapping")
        self.assert_peak(run, 34 * MB, 30 * MB, "map", share=0.25)
        self.assertEqual(run.result["peak"]["sites"][0]["metric"], "mapped")

    def test_workers_add_up_without_what_they_inherit(self):
        run = self.job("workers")
        self.assert_peak(run, 144 * MB, 100 * MB, "workers")
        self.assert_close(run.result["peak"]["sites"][1]["bytes"], 40 * MB, 0.1)
        self.assertEqual(run.result["peak"]["processes"], 3)

    def test_a_kill_at_the_peak(self):
        self.assert_peak(self.job("killed", status=4), 504 * MB, 500 * MB, "killed")

    def test_a_large_process_that_starts_late_in_a_long_job(self):
        # The family's file starts with the job's time of birth, which this sets to the boot.
        age = r"printf '\1\0\0\0\0\0\0\0' 1<>$(echo $MEMSLOPE_FOLDER/*.family)"
        script = self.script("job.sh", f"{age}\n{AWAIT_TICK} | dd bs=50M of=/dev/null")
        run = self.job("", command=script)
        self.assert_close(run.result["peak"]["bytes"], 50 << 20)

    def test_without_stacks_there_is_still_a_size(self):
        peak = self.job("block", "--no-stacks").result["peak"]
        self.assert_close(peak["bytes"], 504 * MB)
        self.assertEqual(peak["sites"], [])

    def test_the_request_that_it_died_of(self):
        run = self.job("refused", status=4)
        refused = run.result["peak"]["refused"]
        self.assertEqual((refused["bytes"], refused["fatal"]), (6400 * MB, True))
        self.assertEqual(refused["site"]["caller"]["function"], "ask_too_much")
        self.assertIn("a request for 6.4 GB had just been refused", run.result["reason"])
        self.assertLess(run.result["peak"]["bytes"], 10 * MB)

    def test_a_request_that_it_outlived(self):
        run = self.job("survives", status=0)
        self.assertFalse(run.result["peak"]["refused"]["fatal"])
        self.assertIn("and it went on", run.text)

    def test_a_stripped_program_needs_a_build(self):
        subprocess.run(["strip", "-o", self.folder / "bare", program("unmarked/spike")], check=True)
        run = self.job("block", command=self.folder / "bare")
        self.assertEqual(
            [(m["module"], m["package"]) for m in run.result["stripped"]], [("bare", None)]
        )
        self.assertIn("a build with -g", run.text)

    def test_a_stripped_system_program_has_a_package(self):
        if not shutil.which("dpkg-query"):
            self.skipTest("needs dpkg")
        pipeline = f"({AWAIT_TICK}; sleep 0.2) | /bin/dd bs=50M of=/dev/null"
        run = self.memslope("job", "--json", "result.json", "sh", "-c", pipeline, status=None)
        if not run.result.get("stripped") and functions(run.result["peak"]["sites"][0])[0]:
            self.skipTest("dd has its symbols here")
        self.assertEqual(run.result["stripped"][0]["package"], "coreutils-dbgsym")
        self.assertIn("the package coreutils-dbgsym would name its frames", run.text)

    def test_a_timeline_of_uneven_lists_is_refused(self):
        result = self.job("block").result
        result["timeline"]["bands"][0]["values"].pop()
        (self.folder / "bad.json").write_text(json.dumps(result))
        run = self.memslope("report", "bad.json", status=2)
        self.assertIn("timeline has more or fewer values than seconds", run.stderr)


if __name__ == "__main__":
    main()
