"""What recording stacks does to a whole run."""

import os
import subprocess

from preloaded import PROGRAMS, WORKLOADS
from support import SOURCE, CommandTest, main, mpi_environment, program


class Runs(CommandTest):
    def test_the_sites_of_pools_add_up(self):
        for iterations in 8000, 20000, 100000:
            run = self.measure(
                "--iterations", iterations, "--", PROGRAMS / "stacks_blocks", "pools", status=1
            )
            slopes = [site["slope"] for site in run.result["sites"]]
            self.assert_close(sum(slopes), run.metric("heap")["slope"], 0.02)
            self.assertEqual(len(slopes), 2)
            self.assert_close(slopes[0], 800, 0.03)
            self.assert_close(slopes[1], 200, 0.05)

    def test_new_stacks_show_in_no_metric(self):
        run = self.measure(
            *("--iterations", 50000, "--max-growth", "4MiB"),
            *("--", WORKLOADS / "many_stacks", 1, 0),
            status=0,
        )
        self.assertEqual(set(run.verdicts().values()), {"flat"})
        self.assertLess(run.metric("rss")["retained"], 500_000)  # the stacks take over 20 MB

    def test_sanitizer_builds_are_refused(self):
        for sanitizer in "address", "leak":
            with self.subTest(sanitizer):
                built = subprocess.run(
                    [os.environ.get("CC", "cc"), f"-fsanitize={sanitizer}", "-o", "sanitized"]
                    + [f"-I{SOURCE}/harness/include", SOURCE / "harness/tests/workloads/ticks.c"],
                    cwd=self.folder,
                    capture_output=True,
                    check=False,
                )
                if built.returncode != 0:
                    self.skipTest(f"the compiler has no -fsanitize={sanitizer}")
                run = self.measure("--", "./sanitized", status=4)
                self.assertIn("sanitizer", run.result["reason"])

    def test_mappings_have_stacks_after_an_mpi_has_patched_libc(self):
        for mpi in "mpich", "openmpi":
            with self.subTest(mpi):
                run = self.measure(
                    *("--iterations", 20, "--log-allocs", 3_000_000, "--"),
                    *(program(f"ranks_{mpi}"), "mappings", 3_000_000),
                    env=mpi_environment(mpi),
                    status=1,
                )
                log = run.result["allocation_log"]
                callers = [
                    next(frame for frame in stack["frames"] if not frame.get("tail_call"))
                    for stack in log["stacks"]
                ]
                logged = [
                    (entry["iteration"], entry["size"], callers[entry["stack"]]["function"])
                    for entry in log["allocations"]
                    if 1 <= entry["iteration"] <= 20
                ]
                sizes = (3_000_000, 6_000_000)
                self.assertEqual(
                    logged, [(i, size, "mappings") for i in range(1, 21) for size in sizes]
                )


if __name__ == "__main__":
    main()
