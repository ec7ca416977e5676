"""memslope fit on logs whose numbers are not all memory in use, and on free text."""

import json
import re
import shlex

from support import CommandTest, main

ROWS = range(60)


class Logs(CommandTest):
    def fit(self, lines, *words, status):
        (self.folder / "log").write_text("".join(f"{line}\n" for line in lines))
        run = self.memslope("fit", "log", "--json", "out.json", *words, status=status)
        if status != 2:
            self.result = json.loads((self.folder / "out.json").read_text())
        return run

    def slopes(self):
        return {name: metric["slope"] for name, metric in self.result["metrics"].items()}


class Columns(Logs):
    def test_free_memory_is_judged_by_its_fall(self):
        header = "step, memory.total [MiB], memory.free [MiB]"
        run = self.fit([header, *(f"{i}, 8000, {7000 - 20 * i}" for i in ROWS)], status=1)
        self.assertIn("memory.free [MiB] falls 20 MiB per iteration", run.stdout)
        self.fit([header, *(f"{i}, 8000, {1000 + 20 * i}" for i in ROWS)], status=0)

    def test_a_page_cache_that_fills_leaves_memory_available(self):
        self.fit(["free available", *(f"{9000 - 50 * i} 9000" for i in ROWS)], status=0)
        self.fit(["free available", *(f"100 {9000 - 50 * i}" for i in ROWS)], status=1)

    def test_a_page_cache_beside_free_memory_counts_as_free(self):
        for used, status in (0, 0), (7, 1):
            rows = (f"{9000 - (50 + used) * i} 20 {300 + 50 * i} {i * i % 97}" for i in ROWS)
            self.fit(["free buff cache cs", *rows], status=status)
            self.assertEqual(self.slopes(), {"free": used})
            self.memslope("fit", "log", "--column", "free", status=status)
        self.fit(["free cache", *(f"500 {300 + 50 * i}" for i in ROWS)], status=1)  # a pool's

    def test_a_name_that_could_be_either_passes_only_if_it_is_level(self):
        for name in "bytes_remaining", "left_buffer_bytes", "mem_left", "rss_after_free":
            for step, status in (400, 1), (0, 0), (-400, 3):
                self.fit([f"rss,{name}", *(f"50,{90000 + step * i}" for i in ROWS)], status=status)

    def test_memory_is_judged_whatever_else_its_name_says(self):
        for name in "cpu_sys_mem", "cpu_user_rss", "kv_cache_tokens":
            self.fit([f"rss,{name}", *(f"5000,{900 + 400 * i}" for i in ROWS)], status=1)

    def test_a_name_that_says_nothing_is_pointed_out(self):
        run = self.fit(["spare", *(9000 - 50 * i for i in ROWS)], status=0)
        self.assertIn("spare falls steadily", run.stdout)
        run = self.fit(["rss Volume", *(f"5000 {80 + i}" for i in ROWS)], status=1)
        self.assertIn("Nothing names these as memory: Volume.", run.stdout)

    def test_what_can_only_rise_is_not_memory(self):
        starts = {"MaxDiskWrite": 0, "bytes_read": 7, "MINFL": 9, "cpu_user": 1, "now": 20260101}
        for name, start in starts.items():
            lines = [f"rss,{name}", *(f"5000,{start + i // 3}" for i in ROWS)]
            self.assertIn(f"Left out: {name}", self.fit(lines, status=0).stdout)
            self.fit(lines, "--column", name, status=1)
        self.fit(["rss,write_buffer", *(f"5000,{7 + i}" for i in ROWS)], status=1)

    def test_a_climb_that_restarts_is_no_silent_pass(self):
        teeth = [200 + 400 * (i % 20) for i in range(90)]
        self.assertIn("rss climbs 5 times", self.fit(["rss", *teeth], status=3).stdout)
        self.assertIn("heap climbs 5 times", self.fit(["heap", *teeth], status=0).stdout)

    def test_names_above_a_comment_of_units(self):
        self.fit(["# gpu fb bar1", "# Idx MB MB", *(f"0 {1000 + 2 * i} 3" for i in ROWS)], status=1)
        self.assertEqual(self.slopes()["fb"], 2)


class FreeText(Logs):
    def test_a_refusal_has_a_match_that_reads_it_rightly(self):
        for lines, slope, unit in (
            ([f"Step {10 * i}: RSS = {70 + 8.1 * i:.2f} MB" for i in ROWS], 0.81, "iteration"),
            ([f"date = {10101 + i:08} 0 memory = 1800.25 MB (pe= 0)" for i in ROWS], 0, "row"),
            ([f"MemAvailable:  {9000 - 4 * i} kB" for i in ROWS], 4, "row"),
            ([f"Free memory: {9000 - 4 * i} kB" for i in ROWS], 4, "row"),
            ([f"RSS after free: {9000 + 4 * i} kB" for i in ROWS], 4, "row"),
            (["CMDLINE python3 loop.py"]
             + [f"MEM {100 + i:.3f} {1777888800 + i / 2:.4f}" for i in ROWS], 2, "second"),
            ([line for i in ROWS for line in
              ("  total used", f"Mem: 64000 {4000 + 90 * i} 12", "Swap: 2047")], 90, "row"),
        ):  # fmt: skip
            refusal = self.fit(lines, status=2).stderr
            words = shlex.split(re.search(r"--match .*", refusal)[0])
            self.fit(lines, *words, status=int(slope > 0))
            self.assertEqual((*self.slopes().values(), self.result["x"]["unit"]), (slope, unit))

    def test_lines_that_can_be_read_only_one_way_need_no_match(self):
        self.fit([f"step {i} rss {2000 + 4 * i} vsz 9000" for i in ROWS], status=1)
        self.fit([f"iteration {i}: {2000 + 4 * i} kB" for i in ROWS], status=1)

    def test_other_lines_are_passed_over(self):
        lines = [line for i in ROWS for line in (f"t={i} used {900 + 10 * i} MB", '"busy, 5')]
        self.fit(lines, "--match", r"t=(\d+) used ([\d.]+)", status=1)
        self.assertEqual(self.slopes(), {"used (MB)": 10})

    def test_a_pattern_that_would_misread_is_refused(self):
        lines = [f"rss {990 + i} MB of 1,024 x" for i in ROWS] + ["rss 1.1 GB of 1,024 x"]
        for pattern, cause in (
            ("rss.*([0-9]+) MB", "part of a number"),
            ("of ([0-9]+)", "part of a number"),
            ("rss.*?([0-9]+)", "has no *?"),
            ("rss ([0-9.]+)", "line 61: the unit after group 1 of --match changes"),
            ("rss (([0-9]+))", "some text between them"),
            ("rss [0-9]+", "it has 0"),
            ("rss (", "--match: "),
            ("vsz ([0-9]+)", "no line matches"),
        ):
            self.assertIn(cause, self.fit(lines, "--match", pattern, status=2).stderr)
        self.fit(lines, "--match", "rss ([0-9.]+ *[A-Za-z]+)", status=1)


if __name__ == "__main__":
    main()
