"""The place that a run names for leaks planted at known lines."""

import re
import shutil
import subprocess
import unittest

from planted import PlantedTest, marked, place
from support import main, program


class InTheProgram(PlantedTest):
    def test_function_file_and_line(self):
        for name in ("planted", "planted_no_pie"):
            with self.subTest(name):
                run = self.plant("direct", name=name)
                [site] = run.result["sites"]
                self.assertEqual((site["metric"], site["slope"]), ("heap", 64))
                self.assertEqual((site["library"], site["entry"]), (name, "malloc"))
                self.assertEqual(place(site["frames"][0]), ("leak_directly", *marked("direct")))
                self.assertEqual(place(site["frames"][-1]), ("main", *marked("main")))
                self.assertIn(f"leak_directly (planted.c:{marked('direct')[1]})", run.stdout)

    def test_each_leak_is_one_site_and_they_add_up(self):
        run = self.plant("little tail thread list recursive strdup inlined")
        found = [(site["slope"], *place(site["frames"][0])) for site in run.result["sites"]]
        self.assertEqual(
            found,
            [
                (80, "grow_until_exit", *marked("list")),
                (56, "leak_in_worker", *marked("thread")),
                (48, "inlined_helper", *marked("inlined")),
                (40, "make_node", *marked("tail")),
                (32, "descend", *marked("recursive")),
                (24, "leak_through_libc", *marked("strdup")),
                (16, "leak_a_little", *marked("little")),
            ],
        )
        self.assertEqual(run.metric("heap")["slope"], 296)
        self.assertEqual([rest["slope"] for rest in run.result["site_remainders"]], [0])
        self.assertIn("40 B per iteration at 2 more sites", run.stdout)

        inlined, recursive = run.result["sites"][2], run.result["sites"][4]
        self.assertTrue(inlined["frames"][0]["inlined"])
        self.assertEqual(place(inlined["frames"][1]), ("leak_inlined", *marked("inliner")))
        self.assertEqual(recursive["stack_count"], 40)
        self.assert_close(sum(stack["slope"] for stack in recursive["stacks"]), 32)

    def test_released_by_exit_or_never(self):
        run = self.plant("list direct")
        self.assertEqual([site["released_by_exit"] for site in run.result["sites"]], [True, False])
        self.assertRegex(run.stdout, "(?s)grow_until_exit.*released by exit.*never released")

    def test_a_container_is_not_to_blame(self):
        run = self.plant("", name="containers")
        [site] = run.result["sites"]
        expected = ("mesh::cache::add(long)", *marked("add", "containers.cpp"))
        self.assertEqual((site["library"], place(site["frames"][0])), ("containers", expected))

    def test_a_stripped_program_has_offsets(self):
        run = self.plant("direct", name="planted_stripped")
        frame = run.result["sites"][0]["frames"][0]
        self.assertEqual(place(frame), (None, None, None))
        self.assertIn(f"planted_stripped+{frame['offset']}", run.stdout)

    def test_no_stacks_counts_only(self):
        run = self.plant("direct", "--no-stacks")
        self.assertEqual((run.metric("heap")["slope"], run.result["sites"]), (64, []))
        self.assertNotIn("stacks", run.stdout)

    def test_a_rank_that_grows_elsewhere_has_its_own_sites(self):
        run = self.plant("direct lot@2 list@0 list@3", *self.on_ranks(4))
        self.assertEqual({site["rank"] for site in run.result["sites"]}, {2})
        tops = [
            rank["sites"][0]["slope"] if "sites" in rank else None for rank in run.result["ranks"]
        ]
        self.assertEqual(tops, [80, 64, None, None])


class BehindACache(PlantedTest):
    def test_a_small_leak_is_found(self):
        run = self.plant("cache little", iterations=4096)
        self.assertEqual((run.metric("heap")["slope"], run.metric("heap")["sharpened"]), (16, True))
        [site] = run.result["sites"]
        self.assertEqual(site["frames"][0]["function"], "leak_a_little")

    def test_entries_that_replace_others_are_no_leak(self):
        for actions in ("replace", "replace cache", "cache"):
            with self.subTest(actions):
                run = self.plant(actions, iterations=4096, status=None)
                self.assertIn(run.status, (0, 3), run.text)
                self.assertEqual(run.result["sites"], [])


class InALibrary(PlantedTest):
    def test_library_entry_caller_and_chain(self):
        run = self.plant("library")
        [site] = run.result["sites"]
        self.assertEqual((site["library"], site["entry"]), ("libinner.so", "outer_step"))
        self.assertEqual(place(site["caller"]), ("call_library", *marked("library")))
        self.assertEqual(place(site["frames"][0]), ("remember", *marked("remember", "inner.c")))
        line = marked("library")[1]
        self.assertIn(
            f"200 B per iteration, in libinner, under outer_step, called from planted.c:{line}\n"
            "      through libouter (outer_step) -> libinner (inner_step)\n",
            run.stdout,
        )
        cost = run.result["one_time"][0]
        self.assertEqual(cost["library"], "libinner.so")
        self.assert_close(cost["retained"], 100000)
        self.assertIn("100 kB of heap in libinner, mostly under inner_step", run.stdout)


@unittest.skipUnless(shutil.which("objcopy"), "binutils is not installed")
class InAnUnloadedPlugin(PlantedTest):
    def setUp(self):
        super().setUp()
        self.original = program("libinner.so")
        self.expected = ("remember", *marked("remember", "inner.c"))

    def objcopy(self, *words):
        subprocess.run(["objcopy", *words], cwd=self.folder, check=True)

    def top_frame(self, *options, **environment):
        environment["PLUGIN"] = "./plugin.so"
        [site] = self.plant("plugin", *options, env=environment).result["sites"]
        self.assertEqual((site["library"], site["entry"]), ("plugin.so", "inner_step"))
        self.assertEqual(place(site["caller"]), ("call_plugin", *marked("plugin")))
        return site["frames"][0]

    def test_with_symbols(self):
        shutil.copy(self.original, self.folder / "plugin.so")
        self.assertEqual(place(self.top_frame()), self.expected)

    def test_stripped_it_has_no_wrong_name(self):
        self.objcopy("--strip-all", self.original, "plugin.so")
        frame = self.top_frame()
        self.assertEqual((frame["function"], frame["module"]), (None, "plugin.so"))
        located = subprocess.check_output(["addr2line", "-fe", self.original, frame["offset"]])
        self.assertEqual(located.split()[0], b"remember")

    def test_a_separate_debug_file(self):
        self.objcopy("--only-keep-debug", self.original, "plugin.debug")
        self.objcopy("--strip-all", "--add-gnu-debuglink=plugin.debug", self.original, "plugin.so")
        self.assertEqual(place(self.top_frame()), self.expected)

    def test_a_file_that_was_replaced_gives_no_names(self):
        shutil.copy(self.original, self.folder / "plugin.so")
        swap = self.script("swap", f'"$@" && cp "{program("libouter.so")}" plugin.so')
        run = self.plant("plugin", "--launcher", swap, env={"PLUGIN": "./plugin.so"})
        frames = [f for f in run.result["sites"][0]["frames"] if f["module"] == "plugin.so"]
        self.assertEqual([frame["function"] for frame in frames], [None, None])

    def test_debuginfod_only_on_request(self):
        if b"libdebuginfod.so.1" not in subprocess.check_output(["/sbin/ldconfig", "-p"]):
            self.skipTest("libdebuginfod is not installed (apt: libdebuginfod1)")
        notes = subprocess.check_output(["readelf", "-n", self.original], text=True)
        served = self.folder / "server/buildid" / re.search(r"Build ID: (\w+)", notes)[1]
        served.mkdir(parents=True)
        self.objcopy("--only-keep-debug", self.original, served / "debuginfo")
        self.objcopy("--strip-all", self.original, "plugin.so")
        client = {
            "DEBUGINFOD_URLS": f"file://{self.folder}/server",
            "DEBUGINFOD_CACHE_PATH": str(self.folder / "cache"),
        }
        self.assertIsNone(self.top_frame(**client)["function"])
        self.assertFalse((self.folder / "cache").exists())
        self.assertEqual(place(self.top_frame("--debuginfod", **client)), self.expected)


class TheAllocationLog(PlantedTest):
    def test_every_line_has_rank_iteration_size_kind_and_stack(self):
        run = self.plant("large", "--log-allocs", "1MiB", *self.on_ranks(2), status=0)
        where = rf"allocate_large_blocks \(planted.c:{marked('large')[1]}\) < main"
        for rank in (0, 1):
            start = f"\nrank {rank}, iteration 3: "
            self.assertRegex(run.stdout, f"{start}3000000 bytes, heap, from {where}")
            self.assertRegex(run.stdout, f"{start}4194304 bytes, shared.*allocate_large_blocks")

        log = run.result["allocation_log"]
        entries = [(entry["rank"], entry["size"], entry["kind"]) for entry in log["allocations"]]
        sizes = [(3000000, "heap"), (4194304, "shared")]
        self.assertEqual(entries, [(rank, *size) for rank in (0, 1) for size in sizes])
        frame = log["stacks"][log["allocations"][2]["stack"]]["frames"][0]
        self.assertEqual(place(frame), ("allocate_large_blocks", *marked("large")))

    def test_the_size_is_inclusive_and_no_stacks_keeps_the_log(self):
        for size, count in ((4000, 400), (4001, 0)):
            run = self.plant("lot", "--no-stacks", "--log-allocs", size)
            self.assertEqual(run.stdout.count("4000 bytes, heap, from leak_a_lot"), count)

    def test_the_log_lacks_the_trackers_own_blocks(self):
        run = self.plant("lot", "--log-allocs", 1000)
        self.assertIn("4000 bytes, heap, from leak_a_lot", run.stdout)
        self.assertNotIn("heap, from memslope_begin", run.stdout)


if __name__ == "__main__":
    main()
