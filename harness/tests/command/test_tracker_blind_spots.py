"""Growth that avoids malloc(), or that a limit cuts off, is no pass."""

import resource

from support import CommandTest, main, program

MIB = 1 << 20


class Case(CommandTest):
    def elusive(self, *scenario, options=(), status=1, limit=None, **more):
        if limit is not None:
            more["preexec_fn"] = lambda: resource.setrlimit(limit, (1024 * MIB, 1024 * MIB))
        command = (program("tracker/elusive"), *scenario)
        return self.measure("--iterations", 500, *options, "--", *command, status=status, **more)


class OtherWays(Case):
    def test_sbrk(self):
        for size in 100, 8192:
            run = self.elusive("program_break", size)
            self.assertEqual(run.metric("mapped")["retained"], 500 * size)
            self.assertEqual(run.metric("mapped")["by_name"][0]["name"], "sbrk")

    def test_sbrk_that_is_given_back(self):
        run = self.elusive("program_break_returned", 8192, status=0)
        self.assertEqual(run.metric("mapped")["peak"], 0)

    def test_a_plugin_that_binds_deeply(self):
        for binding, options in ("lazy", []), ("now", []), ("lazy", ["--no-handles"]):
            plugin = {"PLUGIN": str(program(f"tracker/libplugin_{binding}.so"))}
            (site,) = self.elusive("deep_plugin", options=options, env=plugin).result["sites"]
            self.assertEqual((site["slope"], site["frames"][0]["function"]), (70, "plugin_work"))

    def test_functions_that_are_looked_up_in_libc(self):
        for options in [], ["--no-handles"]:
            run = self.elusive("malloc_by_name", 100, options=options)
            self.assertEqual(run.metric("heap")["slope"], 100)
            run = self.elusive("free_by_name", 100, options=options, status=0)
            self.assertEqual(run.result["verdict"], "flat")

    def test_a_late_runaway_of_mappings_is_stopped_near_its_cap(self):
        command = (program("tracker/elusive"), "late_mappings", MIB)
        run = self.measure(
            "--iterations", 10**6, "--max-growth", "200MiB", "--", *command, status=1
        )
        self.assertIn(run.metric("mapped")["retained"] // MIB, range(200, 300))

    def test_a_late_runaway_of_threads_is_stopped_near_its_cap(self):
        command = (program("tracker/elusive"), "late_threads")
        run = self.measure("--iterations", 10**6, "--max-growth", "10MiB", "--", *command, status=1)
        self.assertIn(run.metric("threads")["retained"], range(2, 200))

    def test_threads_that_end_and_are_never_joined(self):
        """No metric has their stacks, but glibc keeps a table on the heap for each."""
        run = self.elusive("unjoined_thread")
        self.assertEqual(run.verdicts()["heap"], "growing")
        self.assertNotIn("first touches", run.text)


class Refusals(Case):
    def test_a_leak_that_is_refused_is_no_cache(self):
        for limit, *scenario in (
            (resource.RLIMIT_DATA, "blocks", 10 * MIB),
            (resource.RLIMIT_DATA, "one_block", 10 * MIB),
            (resource.RLIMIT_DATA, "mappings", 10 * MIB),
            (resource.RLIMIT_AS, "blocks", 200 * MIB),
            (resource.RLIMIT_AS, "blocks", 600 * MIB),
            (resource.RLIMIT_AS, "blocks", 600 * MIB, 70),
            (resource.RLIMIT_AS, "blocks_until_refused", 200 * MIB),
            (resource.RLIMIT_AS, "mappings", 200 * MIB),
        ):
            with self.subTest(limit=limit, scenario=scenario):
                run = self.elusive(*scenario, limit=limit, status=4)
                self.assertIn("run out of memory", run.result["reason"])

    def test_a_refusal_that_growth_did_not_cause_is_no_failure(self):
        run = self.elusive("absurd_requests", MIB, limit=resource.RLIMIT_AS, status=0)
        self.assertEqual(run.result["verdict"], "bounded")

    def test_a_search_for_the_largest_workspace_is_no_failure(self):
        for iteration in 1, 10:
            run = self.elusive("largest_workspace", iteration, limit=resource.RLIMIT_AS, status=0)
            self.assertEqual(run.metric("heap")["retained"], 512 * MIB)


if __name__ == "__main__":
    main()
