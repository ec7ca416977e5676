"""Growth beside the heap: other allocators, files in memory, and why resident memory rises."""

import ctypes.util
import subprocess

from bundling import BundleTest
from support import BUILD, SOURCE, CommandTest, main, mpi_environment, program

PAGE = 4096
ALLOCATORS = ("jemalloc", "tcmalloc_minimal", "mimalloc")
PATCHES = 4 * 20000  # bytes that `holes` loses in an iteration, at the least
(MEMFD, DUPLICATED, MAPPED, MAPPED_PRIVATELY, HIGH, UNLINKED, LINKED, SPARSE, OUTPUT) = range(9)


def first_line(run):
    return run.stdout.splitlines()[0]


class Case(CommandTest):
    def resident(self, *scenario, status, options=(), iterations=200, **more):
        command = (program("tracker/resident"), *scenario)
        words = ("--iterations", iterations, *options, "--", *command)
        return self.measure(*words, status=status, **more)

    def preload(self, *names):
        found = [ctypes.util.find_library(name) for name in names]
        if None in found:
            self.skipTest(f"lib{names[found.index(None)]} is not installed")
        return {"LD_PRELOAD": ":".join(found)}

    def assert_cause(self, run, cause):
        self.assertEqual(run.metric("rss").get("cause"), cause, run.text)


class OtherAllocators(Case):
    def under_each(self, check):
        """tcmalloc takes its memory with sbrk(), unless it is told not to."""
        for name in ALLOCATORS:
            with self.subTest(name):
                check(self.preload(name))
        with self.subTest("tcmalloc by mmap"):
            check({**self.preload("tcmalloc_minimal"), "TCMALLOC_SKIP_SBRK": "true"})

    def test_a_mapping_is_gated_and_has_its_site_while_the_allocator_maps_too(self):
        def check(env):
            run = self.resident("blocks_and_mappings", 2_000_000, status=1, env=env)
            self.assertEqual(run.verdicts()["mapped"], "growing")
            self.assertEqual(run.metric("mapped")["retained"], 200 * PAGE)
            (site,) = [site for site in run.result["sites"] if site["metric"] == "mapped"]
            self.assertEqual((site["slope"], site["frames"][0]["function"]), (PAGE, "mappings"))

        self.under_each(check)

    def test_a_raw_system_call_is_gated(self):
        for name in ALLOCATORS:
            with self.subTest(name):
                run = self.resident("raw_mappings", PAGE, status=1, env=self.preload(name))
                self.assertEqual(run.metric("mapped")["slope"], PAGE)

    def test_what_the_allocator_keeps_for_threads_is_no_alarm(self):
        def check(env):
            run = self.resident("arenas", 4_000_000, status=0, iterations=40, env=env)
            self.assertEqual(run.metric("mapped")["peak"], 0)
            self.assertNotIn("MALLOC_ARENA_MAX", run.text)

        self.under_each(check)

    def test_causes(self):
        for name in ALLOCATORS:
            with self.subTest(name):
                env = self.preload(name)
                self.assert_cause(self.resident("small_blocks", 2, status=1, env=env), "heap")
                touches = self.resident("first_touches", 8192, status=0, env=env)
                self.assert_cause(touches, "first_touch")
                kept = self.resident("arenas", 8_000_000, status=0, iterations=24, env=env)
                self.assert_cause(kept, "fragmentation")

    def test_a_profiler_in_front_of_glibc(self):
        env = {"LD_PRELOAD": str(program("tracker/librelay.so"))}
        run = self.resident("blocks_and_mappings", 2_000_000, status=1, env=env)
        self.assertEqual(run.metric("mapped")["slope"], PAGE)
        self.assertIn("without calling mmap()", run.stdout)

    def test_a_profiler_in_front_of_jemalloc_is_no_alarm(self):
        behind = self.preload("jemalloc")["LD_PRELOAD"]
        env = {"LD_PRELOAD": f"{program('tracker/librelay.so')}:{behind}"}
        run = self.resident("blocks_and_mappings", 2_000_000, status=1, env=env)
        self.assertEqual(run.verdicts()["mapped"], "flat")
        self.assertIn("cannot be told from others", run.stdout)


class FilesInMemory(Case):
    def growth(self, how, status):
        run = self.resident("memory_file", how, status=status)
        return run.metric("shared")["retained"] / 200, run.metric("mapped")["retained"] / 200

    def test_each_counts_once(self):
        for how in MEMFD, DUPLICATED, MAPPED, HIGH, UNLINKED:
            with self.subTest(how):
                self.assertEqual(self.growth(how, status=1), (PAGE, 0))
        self.assertEqual(self.growth(MAPPED_PRIVATELY, status=1), (0, PAGE))

    def test_output_and_holes_do_not_count(self):
        for how in LINKED, SPARSE, OUTPUT:
            with self.subTest(how):
                self.assertEqual(self.growth(how, status=0), (0, 0))

    def test_files_that_are_left_open_are_named(self):
        (group,) = self.resident("memory_files", 2, status=1).metric("shared")["by_name"]
        self.assertEqual((group["name"], group["count"]), ("memfd:part", 100))
        self.assertEqual(group["size"], 100 * PAGE)

    def test_files_that_are_closed_are_gone(self):
        self.assertEqual(self.resident("memory_files", 0, status=0).metric("shared")["peak"], 0)


class Bundles(BundleTest):
    def test_the_script_shows_a_memfd(self):
        source = self.folder / "log.c"
        programs = SOURCE / "harness/tests/programs"
        text = (programs / "tracker/resident.c").read_text()
        header = (programs / "scenario.h").read_text()
        source.write_text(text.replace('#include "../scenario.h"', header))
        case = ("--iterations", 256, "--cflags=-D_GNU_SOURCE", source)
        for how in DUPLICATED, MAPPED:
            words = (*case, "--", "memory_file", how)
            self.keep("case.json", *words, status=1)
            printed = self.run_script(self.unpack("case.json"), status=1)
            self.assertIn("shared changes by 4096 B", printed)


class Causes(Case):
    def test_fragmentation_leads_and_passes(self):
        run = self.resident("holes", status=0)
        self.assert_cause(run, "fragmentation")
        self.assertGreater(run.metric("rss")["slope"], PATCHES)
        self.assertRegex(first_line(run), r"^flat: rss grows [\d.]+ kB per iteration through fragm")
        self.assertNotIn("nothing grows", run.text)
        self.assertIn("malloc_trim(0)", run.stdout)

    def test_it_fails_on_request(self):
        run = self.resident("holes", options=["--gate", "rss"], status=1)
        self.assertIn("through fragmentation", first_line(run))
        self.assertNotIn("does not fail", run.stdout)

    def test_it_leads_a_small_leak_and_not_a_large_one(self):
        run = self.resident("holes", 5000, status=1)
        self.assert_cause(run, "fragmentation")
        self.assertRegex(run.stdout, r"^growing: rss grows .*\n.* heap grows 5 kB per iteration")
        run = self.resident("holes", 500_000, status=1)
        self.assert_cause(run, "heap")
        self.assertRegex(first_line(run), r"^growing: heap grows 500 kB")

    def test_the_cures_of_fragmentation_work(self):
        ill = self.resident("holes", status=0).metric("rss")["retained"]
        trimmed = self.resident("holes_trimmed", status=0).metric("rss")["retained"]
        self.assertLess(trimmed, ill / 3)  # each tag still pins its page
        reused = self.resident("holes_reused", status=0).metric("rss")["retained"]
        self.assertLess(reused, ill / 20)

    def test_one_thread_that_fragments_its_arena(self):
        self.assert_cause(self.resident("holes_in_one_thread", status=0), "fragmentation")

    def test_arenas_and_their_cure(self):
        arenas = ("arenas", 8_000_000)
        run = self.resident(*arenas, status=0, iterations=64, env={"MALLOC_ARENA_MAX": "16"})
        self.assert_cause(run, "arenas")
        self.assertRegex(first_line(run), r"rss rose by 5\d(\.\d)? MB in malloc's arenas")
        self.assertIn("MALLOC_ARENA_MAX=1", run.stdout)
        cured = self.resident(*arenas, status=0, iterations=64, env={"MALLOC_ARENA_MAX": "1"})
        self.assertLess(cured.metric("rss")["retained"], 10e6)

    def test_first_touches_and_their_cure(self):
        run = self.resident("first_touches", 8192, status=0)
        self.assert_cause(run, "first_touch")
        self.assertRegex(first_line(run), r"^flat: rss grows 8.2 kB per iteration through first")
        self.assert_cause(self.resident("touched_beforehand", 8192, status=0), None)

    def test_slight_growth_is_not_nothing(self):
        run = self.resident("first_touches", 200, status=0, iterations=4000)
        self.assertEqual(first_line(run), "flat: no gated metric grows in 4,000 iterations")
        self.assertIn("Also, rss grows", run.stdout)

    def test_the_headers_of_small_blocks_are_the_heap(self):
        for size in 1, 8:
            run = self.resident("small_blocks", size, status=1, iterations=1000)
            self.assert_cause(run, "heap")
            self.assertNotIn("fragmentation", run.text)

    def test_mappings(self):
        self.assert_cause(self.resident("mappings", PAGE, status=1), "mapped")

    def test_the_heap_is_laid_out_as_without_the_tracker(self):
        """How it fragments can turn on 16 bytes."""
        command = [program("tracker/resident"), "layout"]
        native = subprocess.check_output(command, text=True)
        wrapper = self.script("wrapper", f"exec {command[0]} layout >layout.txt")
        self.measure("--iterations", 32, "--", wrapper, status=None)
        self.assertEqual((self.folder / "layout.txt").read_text(), native)


class OneTimeCosts(CommandTest):
    def once(self, size):
        loop = ("--iterations", 1000, "--", program("steady"), "once", size)
        return first_line(self.measure(*loop, status=0))

    def test_a_large_one_is_in_the_first_line(self):
        self.assertIn("but heap keeps a one-time 20 MB", self.once(20_000_000))

    def test_the_collective_buffer_is_the_answer_of_parallel_write(self):
        env = mpi_environment("mpich")
        built = BUILD / "reproducers/parallel_write.mpich"
        if not built.exists():
            self.skipTest("parallel HDF5 for MPICH is not installed (apt: libhdf5-mpich-dev)")
        run = self.measure("-n", 2, "--iterations", 256, "--", built, status=0, env=env)
        self.assertRegex(first_line(run), r"heap (keeps a one-time|rose by) 1[789](\.\d)? MB")

    def test_a_small_one_is_not(self):
        self.assertEqual(self.once(50_000), "flat: nothing grows in 1,000 iterations")


if __name__ == "__main__":
    main()
