"""--watch."""

import json
import shutil
import subprocess

from support import CommandTest, main, program

WATCHED = program("watch/watched")
PLUGIN = WATCHED.with_name("libwatched_plugin.so")


class Watch(CommandTest):
    def watch(self, specs, *arguments, options=(), status=1):
        watches = [word for spec in specs.split() for word in ("--watch", spec)]
        return self.measure(
            *("--iterations", 400, *watches, *options, "--", WATCHED, *arguments), status=status
        )

    def assert_slopes(self, slopes, *arguments):
        run = self.watch(" ".join(slopes), *arguments)
        found = {spec: run.metric(spec.rpartition(":")[0])["slope"] for spec in slopes}
        self.assertEqual(found, slopes)
        return run

    def plugin_copy(self, *objcopy):
        copy = self.folder / PLUGIN.name
        subprocess.run(["objcopy", *objcopy, PLUGIN, copy], cwd=self.folder, check=True)
        return copy

    def test_statics_offsets_types_and_a_copy_relocation(self):
        run = self.assert_slopes(
            {
                "own_count:i32": 7,
                "linked_exported:i32": 2,
                "linked_exported@libwatched_linked:i32": 2,
                "linked_table:i32": 0,
                "linked_table+4:i32": 0,
                "linked_table+8:i64": 2**33,
                "linked_table+0x10:size": 5,
                "twin@library.c:i32": 3,
            }
        )
        self.assertEqual(run.metric("linked_table")["retained"], -400)
        self.assertEqual(run.verdicts()["heap"], "flat")
        self.assertEqual(run.verdicts()["mapped"], "flat")

    def test_a_local_plugin_that_is_loaded_later_by_a_relative_path(self):
        shutil.copy(PLUGIN, self.folder)
        slopes = {
            "plugin_exported:i32": 2,
            "plugin_table+16:size": 5,
            "twin@libwatched_plugin:i32": 3,
        }
        self.assert_slopes(slopes, f"./{PLUGIN.name}", 20)

    def test_an_unloaded_plugin_keeps_its_last_value(self):
        run = self.watch("plugin_exported:i32", PLUGIN, 1, 11, status=0)
        self.assertEqual(run.metric("plugin_exported")["retained"], 18)

    def test_a_stripped_library_needs_its_debug_file(self):
        self.plugin_copy("--only-keep-debug").rename(self.folder / "plugin.debug")
        stripped = self.plugin_copy("--strip-all", "--add-gnu-debuglink=plugin.debug")
        self.assert_slopes({"plugin_table+16:size": 5}, stripped, 1)

        shutil.copy(PLUGIN.with_name("libwatched_linked.so"), self.folder / "plugin.debug")
        self.assert_slopes({"plugin_exported:i32": 2}, stripped, 1)
        run = self.watch("plugin_table:i32", stripped, 1, status=2)
        self.assertIn("stripped, so a static variable there needs the debug file", run.stderr)

    def test_an_unusable_symbol_says_why_and_loses_nothing(self):
        for spec, why in {
            "linked_tabel:i32": "the nearest name is linked_table",
            "linked_step:i32": "is a function",
            "linked_per_thread:i32": "is thread-local",
            "linked_table+20:i64": "has 24 bytes, so 8 at offset 20 run past its end",
            "own_count:i64": "has 4 bytes",
            "own_count@libhdf5:i32": "in no library or source file whose name starts with libhdf5",
        }.items():
            with self.subTest(spec):
                run = self.watch(spec, status=2)
                self.assertIn(why, run.stderr)
                self.assertEqual((run.result["status"], run.result["iterations"]), (2, 400))

    def test_two_statics_of_one_name_are_ambiguous(self):
        run = self.measure(
            *("--iterations", 50, "--watch", "twin:i32", "--", WATCHED),
            env={"LD_PRELOAD": str(PLUGIN)},
            status=2,
        )
        self.assertRegex(run.stderr, "ambiguous.*libwatched_plugin.*libwatched_linked")

    def test_bad_syntax_launches_nothing(self):
        for specs, why in {
            "own_count": "must end in a type",
            "own_count:int": "must end in a type",
            ":i32": "names no symbol",
            "own_count+x:i32": "the offset must be",
            "own_count+99999999999999999999:i32": "the offset must be",
            "a:i32,b:i32": "repeat the option",
            "std::cout:i32": "mangled name",
            "own_count:i32 own_count:i64": "watched already",
        }.items():
            with self.subTest(specs):
                run = self.watch(specs, status=2)
                self.assertIn(why, run.stderr)
                self.assertIsNone(run.result)

    def test_a_baseline_keeps_the_watch_and_outlives_its_symbol(self):
        baseline = ["--baseline", "known.json"]
        self.watch("own_count:i32", options=[*baseline, "--update-baseline"], status=0)
        run = self.watch("", options=baseline, status=0)
        self.assertEqual(run.metric("own_count")["slope"], 7)

        path = self.folder / "known.json"
        self.assertEqual(
            json.loads(path.read_text())["entries"][0]["options"], {"watch": ["own_count:i32"]}
        )
        path.write_text(path.read_text().replace("own_count", "gone_since"))
        run = self.watch("", options=baseline, status=0)
        self.assertIn("--watch gone_since:i32 was not read", run.text)


if __name__ == "__main__":
    main()
