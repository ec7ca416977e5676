"""Mappings and descriptors, by name and by stack."""

from support import CommandTest, main, program

UNIT = 65536


def growing(run, metric):
    groups = run.metric(metric)["by_name"]
    return {group["name"]: group["slope"] for group in groups if group["verdict"] == "growing"}


class Breakdown(CommandTest):
    def segments(self, iterations, *scenario, options=(), status=1):
        return self.measure(
            *("--iterations", iterations, *options, "--", program("segments"), *scenario),
            status=status,
        )

    def expected_segments(self):
        return {
            "ucx_shm_posix_*": 5 * UNIT,
            "halo-*": 4 * UNIT,
            "System V": 3 * UNIT,
            "memfd:ring": 2 * UNIT,
            "anonymous": UNIT,
        }

    def assert_segments(self, run):
        found = {name.rpartition("/")[2]: slope for name, slope in growing(run, "shared").items()}
        self.assertEqual(list(found), list(self.expected_segments()))
        for name, slope in self.expected_segments().items():
            self.assert_close(found[name], slope, 0.05)

    def test_each_kind_of_segment_is_one_group(self):
        run = self.segments(200, "kinds")
        self.assert_segments(run)
        self.assertEqual(growing(run, "mapped"), {"anonymous": 6 * UNIT})
        self.assertRegex(run.text, r"shared, by name.*\n +ucx_shm_posix_\* +growing +328 kB")

        groups = run.metric("shared")["by_name"]
        self.assertEqual(sum(group["size"] for group in groups), (15 * 200 + 9) * UNIT)
        [once] = [group for group in groups if group["name"] == "vader_segment.*"]
        self.assertEqual((once["verdict"], once["size"], once["count"]), ("flat", 9 * UNIT, 1))

    def test_groups_survive_a_kill(self):
        self.assert_segments(self.segments(400, "kinds", 200, status=4))

    def test_groups_need_no_stacks(self):
        self.assert_segments(self.segments(200, "kinds", options=["--no-stacks"]))

    def test_descriptors_by_path_and_kind(self):
        run = self.segments(150, "descriptors")
        found = {name.rpartition("/")[2]: slope for name, slope in growing(run, "fds").items()}
        self.assertEqual(
            found, {"pipe": 2, "step*.h5": 1, "mesh2.h5": 1, "socket": 1, "eventfd": 1}
        )
        self.assertRegex(run.text, r"fds, by name.*\n +pipe +growing +2 +300")

    def test_names_beyond_the_table_are_still_counted(self):
        groups = self.segments(600, "many_names").metric("fds")["by_name"]
        self.assertLessEqual(len(groups), 128)
        self.assertEqual((groups[0]["name"], groups[0]["slope"]), ("other names", 1))
        self.assertEqual(sum(group["retained"] for group in groups), 600)

    def test_a_stack_is_charged_what_stays_mapped(self):
        run = self.segments(300, "stacks", 3)
        [site] = run.result["sites"]
        self.assertEqual((site["metric"], site["slope"]), ("mapped", 2 * UNIT))
        self.assertIn("keep_the_ends", [frame["function"] for frame in site["frames"]])
        self.assertEqual(run.result["site_remainders"][0]["slope"], 3 * UNIT)

    def test_a_suppression_does_not_hide_unseen_mappings(self):
        (self.folder / "known").write_text("leak:keep_the_ends\n")
        options = ["--suppress", "known"]
        self.segments(300, "stacks", 0, options=options, status=0)
        run = self.segments(300, "stacks", 3, options=options)
        self.assertEqual(run.metric("mapped")["slope"], 3 * UNIT)

    def test_an_unseen_munmap_is_no_leak(self):
        run = self.segments(1000, "unmapped_unseen", status=0)
        self.assertEqual((run.metric("mapped")["verdict"], run.result["sites"]), ("flat", []))
        self.assertNotIn("by name", run.text)


if __name__ == "__main__":
    main()
