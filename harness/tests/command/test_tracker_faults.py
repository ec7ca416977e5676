"""Whatever befalls a program, the tracker does it no harm and keeps what it has measured."""

import random
import shlex
import subprocess

from support import MEMSLOPE, CommandTest, main, program

TROUBLED = program("tracker/troubled")


class Case(CommandTest):
    def troubled(self, *trouble, status, options=(), ulimit=None):
        command = (TROUBLED, *trouble)
        if ulimit:
            command = ("sh", "-c", f'ulimit {ulimit} && exec "$@"', "sh", *command)
        return self.measure("--iterations", 1000, *options, "--", *command, status=status)

    def assert_leak_found(self, run):
        self.assertEqual(run.metric("heap")["slope"], 100)
        sites = [site for site in run.result["sites"] if site["metric"] == "heap"]
        self.assertEqual({site["frames"][0]["function"] for site in sites}, {"lose"})
        self.assert_close(sum(site["slope"] for site in sites), 100, 0.05)


class Limits(Case):
    def test_it_works_under_them(self):
        for ulimit in "-v 150000", "-d 100000", "-n 8", "-s 64", "-f 1000":
            with self.subTest(ulimit):
                self.assert_leak_found(self.troubled("nothing", ulimit=ulimit, status=1))

    def test_too_little_memory_is_named_whichever_table_lacks_it(self):
        around_first_table = [f"-v {size}" for size in range(36000, 41000, 125)]
        for ulimit in "-v 20000", *around_first_table, "-v 56000", "-d 20000", "-d 40000":
            with self.subTest(ulimit):
                run = self.troubled("nothing", ulimit=ulimit, status=4)
                self.assertIn("no memory for the tracker's tables", run.result["reason"])
                self.assertNotIn("nothing grows", run.text)

    def test_too_little_memory_is_not_taken_for_an_allocator_of_the_programs(self):
        for size in range(40000, 46000, 500):
            run = self.troubled("nothing", ulimit=f"-v {size}", options=["--no-stacks"], status=4)
            self.assertIn("no memory for the tracker's tables", run.result["reason"])

    def test_a_helper_that_never_ticks_may_lack_memory(self):
        helpers = "for size in $(seq 30000 2000 90000); do (ulimit -v $size; /bin/true); done"
        script = self.script("job", f"{helpers}\n{TROUBLED} nothing")
        self.assert_leak_found(self.measure("--iterations", 1000, "--", script, status=1))

    def test_too_little_memory_is_named_in_a_program_that_a_script_starts(self):
        for size in 20000, 38000, 40000, 56000:
            script = self.script("job", f"(ulimit -v {size}; {TROUBLED} nothing); exit 0")
            run = self.measure("--iterations", 1000, "--", script, status=4)
            self.assertIn("no memory for the tracker's tables", run.result["reason"])

    def test_marks_on_the_smallest_stack(self):
        self.assert_leak_found(self.troubled("loop_on_smallest_stack", 0, 0, status=1))

    def test_a_program_that_never_ticks_survives_ulimit_f(self):
        script = self.script("limited", "ulimit -f 1 && exec cat /dev/null")
        run = self.measure("--tick-on", "qsort", "--", script, status=4)
        self.assertIn("qsort", run.result["reason"])


class Endings(Case):
    def test_a_kill_at_any_moment(self):
        chance = random.Random(9)
        for _ in range(12):
            delay = int(2 ** chance.uniform(0, 14))
            with self.subTest(microseconds=delay):
                run = self.troubled("kill_after_microseconds", delay, 20, status=4)
                self.assertIn("SIGKILL", run.result["reason"])
                self.assertEqual(run.metric("heap")["slope"], 100)
                self.assertEqual(run.result["sites"][0]["frames"][0]["function"], "lose")

    def test_exit_without_destructors(self):
        self.assert_leak_found(self.troubled("quit", 3, status=4))

    def test_exec(self):
        run = self.troubled("replace_program", status=None)
        self.assertIn(run.status, (1, 4))
        self.assertEqual(run.result["iterations"], 500)
        self.assert_leak_found(run)

    def test_memory_runs_out(self):
        run = self.troubled("use_up_memory", 1 << 28, ulimit="-v 500000", status=4)
        self.assertEqual(run.result["iterations"], 500)
        self.assert_leak_found(run)


class Surroundings(Case):
    def test_children_leave_the_record_alone(self):
        run = self.troubled("have_children", 5000, status=1)
        self.assertEqual((len(run.result["ranks"]), run.result["iterations"]), (1, 1000))
        self.assert_leak_found(run)

    def test_nothing_is_written_to_a_descriptor_that_was_reused(self):
        self.assert_leak_found(self.troubled("reuse_descriptors", 64, status=1))
        self.assertEqual((self.folder / "own").read_bytes(), b"")

    def test_descriptors_run_out(self):
        run = self.troubled("use_up_descriptors", 64, status=None)
        self.assertIn(run.status, (1, 4))
        self.assert_leak_found(run)
        self.assertIn("their record ends early", run.text)

    def test_stacks_that_end_early_do_not_judge(self):
        """They would show nothing of what is allocated later, by stacks that are not suppressed."""
        (self.folder / "known").write_text("leak:lose\n")
        self.troubled("nothing", options=["--suppress", "known"], status=0)
        run = self.troubled("forbid_writes", 0, options=["--suppress", "known"], status=1)
        self.assertIn("their record ends early", run.text)


class PrivateMounts(Case):
    """memslope gets a mount namespace of its own, with a small disk in it."""

    # So long that a link which names it takes a block of the disk.
    SCRATCH = "disk/" + "s" * 128

    def start(self, *words, env=None, **options):
        (self.folder / "disk").mkdir(exist_ok=True)
        mount = f"mount -t tmpfs -o size=1m none disk && mkdir {self.SCRATCH}"
        private = ["unshare", "-rm", "sh", "-c"]
        if subprocess.run([*private, mount], cwd=self.folder, check=False).returncode != 0:
            self.skipTest("this user cannot mount a file system in a namespace")
        run = shlex.join(map(str, (MEMSLOPE, words[0], "--scratch", self.SCRATCH, *words[1:])))
        return subprocess.Popen(
            [*private, f"{mount} && {run}"],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def assert_one_message(self, run, cause):
        self.assertIn(cause, run.result["reason"])
        self.assertEqual(run.text.count(cause), 1, run.text)

    def test_the_disk_fills_in_the_loop(self):
        run = self.troubled("fill_disk", status=1)
        self.assertEqual(run.result["iterations"], 1000)
        self.assert_leak_found(run)

    def test_the_disk_is_full_at_the_first_mark(self):
        self.assert_one_message(self.troubled("fill_disk", 0, 0, status=4), "No space left")

    def test_the_disk_has_no_room_for_a_gauge(self):
        run = self.troubled("fill_disk_then_add_gauge", status=4)
        self.assert_one_message(run, "No space left")
        self.assert_leak_found(run)

    def test_proc_goes_away(self):
        hiding = ("unshare", "-m", TROUBLED, "hide_proc")
        run = self.measure("--iterations", 1000, "--", *hiding, status=4)
        self.assert_one_message(run, "cannot read /proc")
        self.assert_leak_found(run)


if __name__ == "__main__":
    main()
