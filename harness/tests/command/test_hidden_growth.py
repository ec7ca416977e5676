"""Growth that a short launch or a level total hides is found, and a stated floor is true."""

from support import CommandTest, main, program

AMPLE = ("--budget", "10min")  # so that --max-growth ends the search, however busy the machine is
SMALL = (*AMPLE, "--max-growth", "32MB")


class Hidden(CommandTest):
    def heap(self, options, *scenario, status):
        self.last = self.measure(*options, "--", program("hidden"), *scenario, status=status)
        return self.last.metric("heap")


class FromAShortLaunch(Hidden):
    def test_a_pool(self):
        self.assert_close(self.heap(SMALL, "pool", 64, status=1)["slope"], 64)

    def test_a_leak_that_starts_late(self):
        self.assert_close(self.heap(SMALL, "late", 64, status=1)["slope"], 64)

    def test_a_leak_that_strikes_rarely(self):
        self.assert_close(self.heap(SMALL, "rare", 1_000_000, status=1)["slope"], 100)

    def test_room_for_each_iteration_is_held_to_max_growth(self):
        heap = self.heap(SMALL, "work_list", 0, status=0)
        self.assertEqual(self.last.result["search"]["ended_by"], "max-growth")
        self.assertLess(heap["peak"], 32e6)
        self.assertLess(heap["floor"], 0.01)


class FromTheTotal(Hidden):
    def test_a_work_list_whether_the_total_falls_stays_or_rises(self):
        for options, sizes in (
            (SMALL, [500]),
            (("--iterations", 16), [500]),
            (("--iterations", 5000), [1, 500, 1000, 1200]),
        ):
            for lost in sizes:
                with self.subTest(options=options, lost=lost):
                    heap = self.heap(options, "work_list", lost, status=1)
                    self.assertEqual((heap["slope"], heap["offset_slope"]), (lost, 1000))
                    [site] = self.last.result["sites"]
                    self.assertEqual((site["caller"]["function"], site["slope"]), ("lose", lost))
                    self.assertIn("gives back 1 kB per iteration", self.last.stdout)

    def test_the_list_does_not_hide_a_site_on_its_own_line(self):
        self.heap(("--iterations", 1000), "one_constructor", 500, status=1)
        [site] = self.last.result["sites"]
        self.assertEqual((site["caller"]["function"], site["slope"]), ("new_item", 500))

    def test_a_list_that_is_not_finished(self):
        self.assertEqual(self.heap(SMALL, "half_a_list", 500, status=1)["slope"], 500)
        heap = self.heap(("--iterations", 5000), "fixed_list_released", 500, status=1)
        self.assertEqual(heap["slope"], 500)

    def test_the_search_outlasts_a_list_of_fixed_length(self):
        heap = self.heap((*AMPLE, "--max-growth", "128MB"), "fixed_list", 500, status=1)
        self.assert_close(heap["slope"], 500)

    def test_the_floor_covers_what_one_launch_cannot_tell_from_a_cache(self):
        heap = self.heap(("--iterations", 5000, "--no-holders"), "fixed_list", 500, status=0)
        self.assertEqual((heap["floor"], heap["offset_slope"]), (500, 500))
        self.assertIn("while others shrink", self.last.stdout)

    def test_mappings(self):
        self.heap(("--iterations", 2000), "mapped_list", 1, status=1)
        self.assertEqual(self.last.metric("mapped")["slope"], 4096)
        self.heap(("--iterations", 2000), "mapped_list", 0, status=0)

    def test_without_stacks_the_floor_is_said_to_be_of_the_total(self):
        self.heap(("--no-stacks", "--iterations", 5000), "work_list", 500, status=0)
        self.assertIn("holds for the total only", self.last.stdout)


class MemoryThatOnlyMoves(Hidden):
    def test_it_passes_however_far_it_has_got(self):
        for scenario in ("ring", "ring_of_smaller_entries", "random_eviction"):
            for slots in (2, 1000, 3600, 4400, 20000):
                with self.subTest(scenario=scenario, slots=slots):
                    self.heap(("--iterations", 4000), scenario, slots, status=0)
        self.heap(("--iterations", 4000), "convert_in_place", status=0)

    def test_a_cache_that_is_as_long_as_the_launch_is_told_by_its_pointers(self):
        if self.heap(("--iterations", 4000), "ring", 4000, status=None)["verdict"] == "growing":
            self.assertIsNone(self.last.result["sites"][0]["lost"])
            self.skipTest("pointers cannot be looked for here")
        self.assertEqual((self.last.status, self.last.metric("heap")["floor"]), (0, 1000))

    def test_the_search_outlasts_a_cache_that_is_as_long_as_a_launch(self):
        heap = self.heap(("--budget", 20), "ring_of_smaller_entries", 16384, status=0)
        self.assertLess(heap["floor"], 1)


if __name__ == "__main__":
    main()
