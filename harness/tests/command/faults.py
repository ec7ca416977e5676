"""What every fault must leave: one message, the growth with its stack, and nothing else."""

import fcntl
import os
import pty
import select
import signal
import subprocess
import termios
from pathlib import Path

from support import CommandTest


def default_interrupt():
    """A shell starts its background jobs with SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def take_terminal():
    default_interrupt()
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


def processes_with(setting):
    found = []
    # glob() would itself raise if any process on the machine ended under it.
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            if setting.encode() in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0"):
                found.append(int(pid))
        except OSError:
            pass
    return found


class FaultTest(CommandTest):
    """For the program misbehave. An MPI's own files go where tearDown() finds them."""

    def setUp(self):
        super().setUp()
        self.scratch = self.folder / "tmp"
        for transport in ("vader", "sm"):
            self.environment[f"OMPI_MCA_btl_{transport}_backing_directory"] = str(self.scratch)
        (self.scratch / "memslope.others").mkdir()  # named like a scratch folder

    def tearDown(self):
        self.assertEqual(processes_with(f"TMPDIR={self.scratch}"), [])
        self.assertEqual([path.name for path in self.scratch.iterdir()], ["memslope.others"])
        (self.scratch / "memslope.others").rmdir()
        super().tearDown()

    def assert_growth(self, run, slope=100):
        self.assert_close(run.metric("heap")["slope"], slope)
        site = run.result["sites"][0]
        self.assert_close(site["slope"], slope)
        self.assertIn("lose_block", [frame["function"] for frame in site["frames"]])
        self.assertIn("called from lose_block", run.stdout)

    def assert_cause(self, run, cause):
        self.assertEqual(run.result["verdict"], "failed")
        self.assertRegex(run.result["reason"], cause)
        messages = [line for line in run.text.splitlines() if line.startswith(("failed", "memsl"))]
        self.assertEqual(messages, [f"failed: {run.result['reason']}"])

    def start_hanging(self, *words, **options):
        """Returns once the program has said that it hangs."""
        (self.folder / "result.json").unlink(missing_ok=True)
        options = {"start_new_session": True, "preexec_fn": default_interrupt, **options}
        process = self.start("run", "--json", "result.json", *words, **options)
        self.assertRegex(process.stdout.readline(), "^hanging")
        return process

    def press_control_c(self, *words, **options):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        process = self.start_hanging(*words, stdin=theirs, preexec_fn=take_terminal, **options)
        os.close(theirs)
        os.write(ours, b"\x03")
        return self.finish(process, status=4)

    def kill_group(self, process):
        """Returns when all that memslope started have ended, which is some time after it has."""
        endings = []
        for pid in processes_with(f"TMPDIR={self.scratch}"):
            try:
                endings.append(os.pidfd_open(pid))
            except OSError:
                continue  # the pipes, which they all hold, are then the only sign
        os.killpg(process.pid, signal.SIGKILL)
        self.finish(process, status=-signal.SIGKILL)
        for ending in endings:
            select.select([ending], [], [])
            os.close(ending)

    def on_small_disk(self, size, script):
        """Runs the script with a tmpfs of that size as the folder "disk"."""
        (self.folder / "disk").mkdir(exist_ok=True)
        mount = ["unshare", "-rm", "sh", "-c", f'mount -t tmpfs -o size={size} none disk && "$@"']
        options = {"cwd": self.folder, "env": self.environment, "capture_output": True}
        if subprocess.run([*mount, "-", "true"], check=False, **options).returncode != 0:
            self.skipTest("no mount namespace can be made here, and so no small disk")
        return subprocess.run([*mount, "-", "sh", "-c", script], text=True, check=False, **options)
