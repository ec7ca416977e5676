"""What the tracker charges to which stack, to the byte."""

import ctypes.util
import platform
import signal
import subprocess
import unittest

import preloaded
from preloaded import ITERATIONS, PROGRAMS, WORKLOADS, functions
from support import main

MIB = 1 << 20
BLOCKS, FLOWS = PROGRAMS / "stacks_blocks", PROGRAMS / "stacks_flows"


def leaked(size):
    return (0, size * ITERATIONS, size * ITERATIONS)


class Case(unittest.TestCase):
    tracker = preloaded.TRACKER

    def record(self, *command, after=(), **settings):
        (record,) = preloaded.run(command, (self.tracker, *after), **settings)
        return record

    def library(self, name):
        return ctypes.util.find_library(name) or self.skipTest(f"lib{name} is not installed")


class Levels(Case):
    def check_mixed(self, record):
        self.assertEqual(record.levels("leak"), leaked(100))
        self.assertEqual(record.levels("leak_otherwise"), leaked(15 + 64 + 21))
        self.assertEqual(record.levels("grow"), leaked(16))
        self.assertEqual(record.levels("set_up"), (5000, 5000, 5000))
        self.assertEqual(record.levels("cache"), (0, 3000 * ITERATIONS, 0))
        self.assertEqual(record.stacks_in("churn"), [])
        self.assertTrue(record["exited"])

    def test_each_stack_has_its_own_bytes(self):
        record = self.record(BLOCKS, "mixed")
        self.check_mixed(record)
        self.assertEqual(record["checkpoints"][-1], ITERATIONS)
        before = sum(stack["before"] for stack in record["stacks"])
        self.assertEqual(record["totals"], [before + 3216 * i for i in record["checkpoints"]])

    def test_frames_lead_from_the_caller_to_main(self):
        record = self.record(BLOCKS, "mixed")
        (stack,) = record.stacks_in("leak")
        self.assertEqual(
            functions(stack["frames"]), ["leak", "mixed_step", "mixed", "main", "_start"]
        )
        (program,) = [module for module in record["modules"] if module["is_program"]]
        self.assertEqual(stack["frames"][0][0], program["path"])
        notes = subprocess.check_output(["readelf", "-n", program["path"]], text=True)
        self.assertIn(f"Build ID: {program['build_id']}\n", notes)
        self.assertNotIn(
            str(self.tracker.resolve()), [module["path"] for module in record["modules"]]
        )

    def test_jemalloc(self):
        self.check_mixed(self.record(BLOCKS, "mixed", after=[self.library("jemalloc")]))

    def test_tcmalloc(self):
        self.check_mixed(self.record(BLOCKS, "mixed", after=[self.library("tcmalloc_minimal")]))

    def test_quarantine(self):
        self.check_mixed(self.record(BLOCKS, "mixed", quarantine=MIB))

    def test_a_loop_of_ticks_alone_starts_at_the_first(self):
        record = self.record(BLOCKS, "ticks_only", iterations=0)
        self.assertEqual(record.levels("leak"), (100, 100 * ITERATIONS, 100 * ITERATIONS))

    def test_a_killed_process_leaves_its_checkpoints(self):
        record = self.record(BLOCKS, "killed", status=-signal.SIGKILL)
        self.assertEqual(record.levels("leak")[:2], leaked(100)[:2])
        self.assertFalse(record["exited"] or record["cut_short"])

    def test_a_failed_realloc_leaves_the_block_with_its_stack(self):
        record = self.record(BLOCKS, "failed_realloc")
        self.assertEqual(record.levels("leak"), leaked(100))
        self.assertEqual(record["totals"][-1] - record["totals"][0], 100 * (ITERATIONS - 1))

    def test_foreign_pointers(self):
        record = self.record(BLOCKS, "foreign")
        self.assertEqual(record.levels("adopt"), leaked(100))
        self.assertEqual(record["totals"][-1] - record["totals"][0], 100 * (ITERATIONS - 1))

    def test_short_lived_threads(self):
        record = self.record(FLOWS, "thread_churn")
        self.assertEqual(record.levels("leak"), leaked(400))
        self.assertEqual(len(record.stacks_in("leak")), 1)
        self.assertEqual(record.stacks_in("churn"), [])

    def test_live_threads_on_small_stacks(self):
        self.assertEqual(self.record(FLOWS, "live_threads").levels("leak"), leaked(100))

    def test_fork_and_exec(self):
        records = preloaded.run([FLOWS, "forks"], [self.tracker])
        parent, child = sorted(records, key=lambda record: record.levels("in_child"))
        self.assertEqual(parent.levels("leak"), leaked(100))
        self.assertEqual(parent.stacks_in("in_child"), [])
        self.assertEqual(child.levels("leak"), (101 * 100,) * 3)
        self.assertEqual(child.levels("in_child"), tuple(1000 + level for level in leaked(50)))

    def test_plugins_that_take_turns_at_one_address(self):
        record = self.record(FLOWS, "plugins")
        stacks = record.stacks_in("plugin_work")
        self.assertEqual(
            sorted((stack["frames"][0][0], stack["last"]) for stack in stacks),
            [(f"{PROGRAMS.resolve()}/libstacks_plugin_{n}.so", n * ITERATIONS) for n in (10, 30)],
        )
        for stack in stacks:
            self.assertIn("main", functions(stack["frames"]))

    def test_signal_handlers_that_allocate(self):
        record = self.record(FLOWS, "signals", iterations=0)
        self.assertEqual(record.levels("in_handler")[2], 200)
        self.assertEqual(record.levels("churn"), (0, 0, 0))
        self.assertTrue(all(stack["at_exit"] >= 0 for stack in record["stacks"]))

    def test_coroutines(self):
        (stack,) = self.record(FLOWS, "coroutines").stacks_in("leak")
        self.assertEqual(functions(stack["frames"]), ["leak", "coroutine"])
        self.assertEqual(stack["last"], 100 * ITERATIONS)

    def test_deep_recursion_keeps_both_ends(self):
        stacks = self.record(FLOWS, "deep").stacks_in("leak")
        self.assertEqual(
            [(stack["truncated"], len(stack["frames"]), stack["last"]) for stack in stacks],
            [(True, 256, 100 * ITERATIONS)] * 2,
        )
        self.assertEqual(
            sorted(functions(stack["frames"])[-5:] for stack in stacks),
            [["recurse", "deep_step", "deep", "main", "_start"], ["recurse"] * 5],
        )

    def test_cpp_exceptions(self):
        program = PROGRAMS / "stacks_exceptions"
        if not program.exists():
            self.skipTest("there is no C++ compiler")
        for allocator in None, "jemalloc", "tcmalloc_minimal":
            with self.subTest(allocator):
                record = self.record(program, after=[self.library(allocator)] if allocator else [])
                self.assertEqual(record.levels("while_unwinding"), leaked(100))
                self.assertEqual(record.levels("after_catching"), leaked(70))
                growth = record["totals"][-1] - record["totals"][0]
                self.assertEqual(growth, 170 * (ITERATIONS - 1))


@unittest.skipUnless(preloaded.PORTABLE_TRACKER.exists(), "libunwind is not installed")
class PortableLevels(Levels):
    """The same with libunwind, the loader of glibc 2.28, and room for 4,096 stacks."""

    tracker = preloaded.PORTABLE_TRACKER

    def test_a_full_table_keeps_the_total_exact(self):
        record = self.record(WORKLOADS / "many_stacks", iterations=5000)
        self.assertTrue(record["overflowed"])
        (catch_all,) = [stack for stack in record["stacks"] if not stack["frames"]]
        self.assertGreater(catch_all["last"], 0)
        self.assertEqual(record["totals"][-1] - record["totals"][0], 24 * 4999)

    def test_other_metrics(self):
        record = self.record(BLOCKS, "other_metrics")
        self.assertEqual(record.levels("hold_handles", "handles"), leaked(2))
        self.assertEqual(record.levels("hold_handles", "device"), leaked(256))
        self.assertEqual(record.stacks_in("hold_handles"), [])


class Records(Case):
    def test_none_without_stacks(self):
        self.assertEqual(preloaded.run([BLOCKS, "mixed"], stacks=0), [])

    def test_writing_waits_for_a_descriptor(self):
        self.assertEqual(self.record(BLOCKS, "no_descriptors").levels("leak"), leaked(100))

    def test_no_room_leaves_a_sound_prefix(self):
        record = self.record(BLOCKS, "file_limit")
        self.assertLess(record["checkpoints"][-1], ITERATIONS)
        self.assertEqual(record.levels("leak")[1], 100 * record["checkpoints"][-1])
        self.assertFalse(record["exited"])

    @unittest.skipUnless(platform.machine() == "x86_64", "the code is x86-64's")
    def test_generated_code(self):
        record = self.record(FLOWS, "generated_code")
        (sound,) = record.stacks_in("leak")
        self.assertIsNone(sound["frames"][1][0])
        self.assertEqual(functions(sound["frames"])[1:3], ["generated_code", "main"])
        self.assertEqual(record.levels("under_garbage"), leaked(10))
        for stack in record.stacks_in("under_garbage"):
            self.assertEqual(functions(stack["frames"]), ["under_garbage"])


class Log(Case):
    def test_every_kind_is_listed_once(self):
        for stacks in 0, 1:
            record = self.record(
                BLOCKS, "large", status=-signal.SIGKILL, log_allocs=MIB, stacks=stacks
            )
            entries = [
                (entry["size"] / MIB, entry["kind"], entry["iteration"])
                + tuple(functions(entry["frames"] or [])[:1])
                for entry in record["allocations"]
            ]
            self.assertEqual(
                sorted(entries),
                [
                    (1, "heap", 7, "map_all_kinds"),
                    (2, "heap", 0, "set_up"),
                    (3, "mapping", 7, "map_all_kinds"),
                    (4, "shared", 7, "map_all_kinds"),
                    (5, "shared", 7, "map_all_kinds"),
                    (6, "mapping", 7),
                    (7, "shared", 7),
                    (8, "heap", 21, "leak"),
                ],
            )
            named = [entry for entry in record["allocations"] if "segment" in (entry["name"] or "")]
            self.assertEqual([entry["size"] / MIB for entry in named], [4, 7])

    def test_threads_and_libraries_are_not_listed(self):
        self.assertEqual(self.record(FLOWS, "thread_churn", log_allocs=100000)["allocations"], [])

    def test_a_full_log_counts_what_it_drops(self):
        record = self.record(BLOCKS, "full_log", log_allocs=50000)
        self.assertEqual((len(record["allocations"]), record["dropped"]), (65536, 70000 - 65536))

    def test_dlsym_still_finds_the_mmap_of_libc(self):
        self.record(BLOCKS, "mmap_lookup")


if __name__ == "__main__":
    main()
