"""--update-baseline loses nothing, whenever it is killed and whatever runs beside it."""

import fcntl
import itertools
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from support import MEMSLOPE, main, program

from baselines import FIXTURE, BaselineTest, leak, steady, with_hdf5

UPDATE = ("--update-baseline", "--iterations", 16, "--launches", 1, "--no-stacks")


class Updates(BaselineTest):
    def test_an_update_keeps_hand_edits(self):
        shutil.copy(FIXTURE, self.file)
        self.file.chmod(0o640)
        before = self.entries()
        self.against("--update-baseline", *leak(300), status=0)
        after = self.entries()
        self.assertEqual(after[1:], [{**before[1], "flat": []}])
        for kept in ("reason", "link", "iterations", "options"):
            self.assertEqual(after[0][kept], before[0][kept])
        self.assertEqual(after[0]["tolerances"], {"slope": 0.2})
        self.assertEqual(after[0]["metrics"]["heap"]["slope"], 300)
        self.assertEqual(self.file.stat().st_mode & 0o777, 0o640)

    def test_comments_are_accepted_and_kept(self):
        def annotate(entry):
            entry["Note"] = "seen since March"
            entry["metrics"]["heap"]["_why"] = ["one", "two"]
            entry["metrics"]["Heap"] = entry["metrics"].pop("heap")

        self.record(*leak(100))
        self.edit(annotate)
        self.assertEqual(self.outcome(*leak(100), status=0), "same")
        self.record(*leak(200))
        [entry] = self.entries()
        self.assertEqual(entry["Note"], "seen since March")
        self.assertEqual(entry["metrics"]["heap"]["_why"], ["one", "two"])

    def test_an_unchanged_run_rewrites_the_same_bytes(self):
        self.record(*leak(100))
        first = self.file.read_bytes()
        self.record(*leak(100))
        self.assertEqual(self.file.read_bytes(), first)

    def test_an_update_refuses_a_bad_run(self):
        self.record("--", program("misbehave"), "exit_3", 400, status=4)
        self.record("--", program("misbehave"), "skip", status=77)
        self.record(*steady(), iterations=4, status=3)
        self.assertEqual(sorted(os.listdir(self.folder)), ["result.json", "tmp"])

    def test_an_update_that_cannot_be_stored_does_not_blame_the_run(self):
        spoil = self.script("spoil", f"echo '[' > '{self.file}'; exec {program('steady')} idle")
        run = self.record("--", spoil, status=2)
        self.assertIn("is unchanged", run.stdout)
        self.assertNotIn("never recorded", run.stdout)

    def test_a_link_stays_a_link_even_to_a_new_file(self):
        (self.folder / "kept here").mkdir()
        self.file.symlink_to("kept here/real.json")
        for amount in (100, 200):
            self.against(*UPDATE, *leak(amount), status=0)
            self.assertTrue(self.file.is_symlink())
            self.assertEqual(self.entries()[0]["metrics"]["heap"]["slope"], amount)

    def test_the_longest_file_name(self):
        self.file = self.folder / ("x" * 255)
        self.against(*UPDATE, *steady(), status=0)
        self.assertEqual(len(self.entries()), 1)

    def test_only_a_regular_file_is_updated(self):
        os.mkfifo(self.file)
        for path in (self.file, "/dev/null", self.folder):
            run = self.measure("--baseline", path, *UPDATE, *steady(), status=2)
            self.assertIn(f"cannot update {path}: it is not a regular file", run.stderr)

    def test_suppressions_from_a_pipe_are_not_recorded(self):
        reader, writer = os.pipe()
        os.write(writer, b"leak:known")
        os.close(writer)
        run = self.record("--suppress", f"/dev/fd/{reader}", *steady(), status=2, pass_fds=[reader])
        os.close(reader)
        self.assertIn("later runs could not read the pipe", run.stderr)
        self.assertFalse(self.file.exists())

    def test_no_update_writes_what_could_not_be_read_again(self):
        for note, cause in (
            ("x" * ((16 << 20) - 100), "it would be over the limit of 16 MiB"),
            ([sys.float_info.max], "real number overflow"),
        ):
            text = json.dumps({"format": 1, "entries": [], "note": note})
            self.file.write_text(text)
            self.assertIn(cause, self.against(*UPDATE, *steady(), status=2).stderr)
            self.assertEqual(self.file.stat().st_size, len(text))


class AtOnce(BaselineTest):
    def test_concurrent_updates_lose_no_entry(self):
        update = ("run", "--baseline", self.file, "--update-baseline", "--iterations", 16)
        running = [self.start(*update, *steady(), **with_hdf5(f"1.{i}")) for i in range(12)]
        for process in running:
            self.finish(process, status=0)
        [entry] = self.entries()
        self.assertEqual(len(entry["also"]), 11)

    def test_an_update_waits_for_another_and_then_reads_what_it_wrote(self):
        def listed(pid):
            return any(
                f" {pid} " in line
                for line in Path("/proc/locks").read_text().splitlines()
                if f":{self.folder.stat().st_ino} " in line
            )

        lock = os.open(self.folder, os.O_RDONLY)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not Path("/proc/locks").exists() or not listed(os.getpid()):
                self.skipTest("/proc/locks does not list locks here")
            process = self.start(
                "run", "--baseline", self.file, *UPDATE, *steady(), **with_hdf5("2.0")
            )
            while process.poll() is None and not listed(process.pid):
                time.sleep(0.01)
            shutil.copy(FIXTURE, self.file)
        finally:
            os.close(lock)
        self.finish(process, status=0)
        versions = [entry.get("libraries", {}).get("hdf5") for entry in self.entries()]
        self.assertCountEqual(versions, [None, "1.10.8", "2.0"])


class Killed(BaselineTest):
    def setUp(self):
        super().setUp()
        (self.folder / "baselines").mkdir()
        (self.folder / "records").mkdir()
        self.file = self.folder / "baselines/loop.json"

    def killed_at(self, step, links):
        words = [program("kill_at"), step, links, MEMSLOPE, "run", "--baseline", self.file]
        words += [*UPDATE, "--scratch", "records", *steady()]
        status = subprocess.run(
            [str(word) for word in words],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.DEVNULL,
            check=False,
        ).returncode
        if status == 77:
            self.skipTest("system calls cannot be traced here")
        self.assertIn(status, (0, 1))
        return status == 0

    def litter(self):
        return [path.name for path in self.file.parent.iterdir() if path != self.file]

    def content(self):
        return self.file.read_bytes() if self.file.exists() else None

    def kill_at_every_step(self, old, links):
        """Up to the third that leaves the new file. Returns how many left a draft."""

        def update(step):
            self.file.unlink(missing_ok=True)
            if old:
                self.file.write_bytes(old)
            return self.killed_at(step, links)

        self.assertFalse(update(10**9))
        new, left, drafts = self.content(), [], 0
        self.assertNotEqual(new, old)
        for step in itertools.count(1):
            self.assertTrue(update(step))
            left.append(self.content())
            self.assertIn(left[-1], (old, new), step)
            if self.litter():
                drafts += 1
                self.assertRegex(" ".join(self.litter()), r"^\.loop\.json\.memslope-\w+$")
                self.against(*UPDATE, *steady(), status=0)
                self.assertEqual((self.litter(), self.content()), ([], new))
            if left.count(new) == 3:
                break
        self.assertEqual(left[0], old)
        return drafts

    def test_the_old_file_or_the_new_and_the_next_update_clears_up(self):
        self.kill_at_every_step(FIXTURE.read_bytes(), "links")

    def test_no_file_or_the_new_one_where_drafts_have_names_from_the_start(self):
        self.assertGreater(self.kill_at_every_step(None, "no-links"), 2)

    def test_clearing_up_spares_other_files(self):
        others = [
            ".loop.json.memslope-notes",
            ".other.json.memslope-0123456789abcdef",
            "loop.json.orig",
        ]
        for name in others:
            self.file.with_name(name).touch()
        self.against(*UPDATE, *steady(), status=0)
        self.assertCountEqual(self.litter(), others)


if __name__ == "__main__":
    main()
