"""memslope fit. How files are read is tested form by form in unit/test_fit.c."""

import json
import os
import random
import subprocess
from pathlib import Path

from support import CommandTest, main


class Fit(CommandTest):
    def write(self, header, rows):
        lines = [header, *(",".join(map(str, row)) for row in rows)]
        (self.folder / "log.csv").write_text("\n".join(lines) + "\n")

    def fit(self, *words, status):
        return self.memslope("fit", "log.csv", "--json", "result.json", *words, status=status)

    def test_large_amounts_of_a_column_in_kb_read_in_human_units(self):
        self.write("iteration,rss_kB", ((i, 288 * i) for i in range(200)))
        self.assertIn("grows 288 kB per iteration: 288 GB per million", self.fit(status=1).stdout)

    def test_each_column_gets_a_verdict_and_the_worst_decides(self):
        rows = ((i, f"77.{i}", 5000 + 8648 * i, 64 * min(i, 20), 3) for i in range(200))
        self.write("Iteration,JobID,Heap bytes,cache,fds", rows)

        run = self.fit(status=1)
        verdicts = {name: metric["verdict"] for name, metric in run.result["metrics"].items()}
        self.assertEqual(verdicts, {"Heap bytes": "growing", "cache": "bounded", "fds": "flat"})
        self.assertEqual(run.result["verdict"], "growing")
        self.assertEqual(run.metric("Heap bytes")["interval"], [8648, 8648])
        self.assertEqual(run.metric("cache")["settled_at"], 20)
        self.assertIn("Heap bytes grows 8.6 kB per iteration", run.stdout)
        self.assertIn("Left out: JobID", run.stdout)

        run = self.fit("--column", "CACHE", "--column", "5", status=0)
        self.assertEqual(list(run.result["metrics"]), ["cache", "fds"])
        self.assertIn("Detection floor", run.stdout)

    def test_slopes_are_in_the_files_own_units(self):
        rows = ((f"2026-01-31T10:{i:02}:00Z", 512 + i * 0.75) for i in range(60))
        self.write("time,rss_mb", rows)
        run = self.fit(status=1)
        self.assertEqual(run.metric("rss_mb")["slope"], 0.0125)
        self.assertEqual(run.metric("rss_mb")["retained"], 44.25)
        self.assertIn("0.013 MB per second: 1,080 MB per day", run.stdout)
        self.fit("--capacity", "45MB", status=0)
        self.fit("--capacity", "44MB", status=1)

    def test_sixteen_rows_can_pass_and_fewer_say_what_would_help(self):
        self.write("step,bytes", ((i, 100) for i in range(16)))
        self.fit(status=0)
        self.write("step,bytes", ((i, 100) for i in range(15)))
        self.assertIn("log at least 16 rows", self.fit(status=3).stdout)

    def test_the_quantum_sets_the_floor(self):
        self.write("step,rss", ((i, 40960) for i in range(1000)))
        fine = self.fit(status=0).metric("rss")["floor"]
        self.assert_close(self.fit("--quantum", "4K", status=0).metric("rss")["floor"], 4096 * fine)

    def test_noise_that_is_small_beside_the_level_passes(self):
        rng = random.Random(1)
        self.write("bytes", ((int(8e9 + 1e7 * rng.random()),) for _ in range(200)))
        self.fit(status=0)

    def test_standard_input_and_output(self):
        self.write("bytes", ((7 * i,) for i in range(100)))
        with (self.folder / "log.csv").open() as log:
            run = self.memslope("fit", "-", "--json", "-", stdin=log, status=1)
        self.assertEqual(json.loads(run.stdout)["metrics"]["bytes"]["slope"], 7)

    def test_bad_input_is_named_and_nothing_is_written(self):
        self.assertIn("cannot read log.csv", self.fit(status=2).stderr)
        self.write("step,bytes", [(0, 1), (1, 2), (2, "3x"), (3, 4)])
        run = self.fit(status=2)
        self.assertIn("log.csv: line 4: '3x' in bytes is not a number", run.stderr)
        self.assertIsNone(run.result)
        self.assertIn("point or comma", self.fit("--decimal", "dash", status=2).stderr)
        run = self.memslope("fit", "log.csv", "--json", "./log.csv", status=2)
        self.assertIn("would overwrite", run.stderr)

    def test_a_pipe_that_nothing_writes_to_is_refused(self):
        os.mkfifo(self.folder / "log.csv")
        self.assertIn("nothing writes to this pipe", self.fit(status=2).stderr)

    def test_memory_does_not_depend_on_the_length(self):
        def resident_pages(process):
            return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])

        # A pipe holds little, so what has been written has all but been read.
        process = self.start("fit", "-", stdin=subprocess.PIPE)
        rows = "16777216\n" * 200_000
        process.stdin.write(rows)
        early = resident_pages(process)
        for _ in range(10):
            process.stdin.write(rows)
        late = resident_pages(process)
        self.assertIn("2,199,999 rows", self.finish(process, status=0).stdout)
        self.assertLess((late - early) * os.sysconf("SC_PAGE_SIZE"), 500_000)


if __name__ == "__main__":
    main()
