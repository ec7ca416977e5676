"""What a job shows while it runs: its status line, and its result so far."""

import contextlib
import fcntl
import json
import os
import pty
import re
import signal
import struct
import termios
import time

from support import CommandTest, main, program

ROWS = 10
GIVES_ROW_BACK = "\x1b[r"


def screen_after(output):
    """Every row that a terminal would hold, those scrolled away included, and its last row."""
    gone, rows = [], [""] * ROWS
    row = column = 0
    saved, bottom = (0, 0), ROWS - 1
    for token in re.findall(r"\x1b\[[\d;]*[a-zA-Z]|\x1b.|.|\n", output):
        numbers = [int(number) for number in re.findall(r"\d+", token[2:])]
        if token in ("\n", "\x1bD") and row == bottom:
            gone.append(rows.pop(0))
            rows.insert(bottom, "")
        elif token in ("\n", "\x1bD"):
            row = min(row + 1, ROWS - 1)
        elif token == "\r":
            column = 0
        elif token == "\x1b7":
            saved = row, column
        elif token == "\x1b8":
            row, column = saved
        elif token == "\x1b[A":
            row -= 1
        elif token == "\x1b[2K":
            rows[row] = ""
        elif token[0] != "\x1b":
            rows[row] = rows[row][:column].ljust(column) + token + rows[row][column + 1 :]
            column += 1
        elif token[-1] == "r":
            row, column, bottom = 0, 0, numbers[1] - 1 if numbers else ROWS - 1
        elif token[-1] == "H":
            row, column = min(numbers[0], ROWS) - 1, numbers[1] - 1
        else:
            assert token[-1] == "m", repr(token)
    return gone + rows[:-1], rows[-1]


class Running(CommandTest):
    def start_job(self, *options, **how):
        self.environment["REAL_CLOCK"] = "1"
        job = self.start("job", *options, "--", program("unmarked/spike"), "chatter", **how)
        self.addCleanup(job.kill)
        return job

    def await_result(self, job, newer_than=0):
        while job.poll() is None:
            if (self.folder / "result.json").exists():
                result = json.loads((self.folder / "result.json").read_text())
                if result["time"]["launch"] > newer_than and result.get("peak", {}).get("sites"):
                    return result
            time.sleep(0.02)
        raise AssertionError(job.communicate())

    def start_on_terminal(self, term="xterm"):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", ROWS, 100, 0, 0))
        job = self.start_job(
            "--json", "result.json", stdout=theirs, stderr=theirs, env={"TERM": term}
        )
        os.close(theirs)
        return job, ours

    def read_until(self, terminal, pattern):
        """With no pattern, until nobody has the terminal open."""
        output = b""
        while not (pattern and re.search(pattern, output)):
            try:
                output += os.read(terminal, 4096)
            except OSError:
                self.assertIsNone(pattern, output)
                break
        return output.decode(errors="replace")

    def test_the_file_is_replaced_until_the_end(self):
        job = self.start_job("--json", "result.json")
        first = self.await_result(job)
        self.assertIs(first["running"], True)
        self.assert_close(first["peak"]["bytes"], 4_000_000, 0.1)
        with (self.folder / "result.json").open() as opened:
            held = json.load(opened)
            self.await_result(job, newer_than=held["time"]["launch"])
            opened.seek(0)
            self.assertEqual(json.load(opened), held)

        report = self.finish(self.start("report", "result.json"), 0)
        self.assertRegex(report.stdout, r"^\w+ so far: ")
        self.assertIn("was still running", report.stdout)

        (self.folder / "stop").touch()
        run = self.finish(job, 0)
        self.assertIs(run.result["running"], False)
        self.assertNotIn("written", run.result)
        self.assertNotIn("\x1b", run.text)
        self.assertEqual(list(self.folder.glob(".result*")), [])

    def test_a_kill_of_everything_leaves_a_result(self):
        (self.folder / "scratch").mkdir()
        job = self.start_job(
            "--json", "result.json", "--scratch", "scratch", start_new_session=True
        )
        measured = self.await_result(job)["ranks"][0]["pid"]
        os.killpg(job.pid, signal.SIGKILL)
        with contextlib.suppress(ProcessLookupError):  # if it has been ended already
            os.kill(measured, signal.SIGKILL)
        result = self.finish(job, -signal.SIGKILL).result
        self.assertIs(result["running"], True)
        self.assertEqual(result["peak"]["sites"][0]["caller"]["function"], "main")

    def test_signals_reach_the_job_which_has_time_to_end(self):
        traps = "trap 'echo saved' USR1; trap 'sleep 3.5; echo ended; exit' TERM; echo ready"
        job = self.start("job", self.script("job.sh", f"{traps}\nwhile :; do sleep 0.1; done"))
        self.addCleanup(job.kill)
        for said, number in ("ready\n", signal.SIGUSR1), ("saved\n", signal.SIGTERM):
            self.assertEqual(job.stdout.readline(), said)
            job.send_signal(number)
        self.assertIn("ended\n", self.finish(job, 4).stdout)

    def test_a_stream_gets_only_the_final_result(self):
        job = self.start_job("--json", "/dev/stderr")
        self.assertIn("step 45\n", iter(job.stdout.readline, ""))
        (self.folder / "stop").touch()
        self.assertIs(json.loads(self.finish(job, 0).stderr)["running"], False)

    def test_the_status_line_leaves_the_output_whole(self):
        job, terminal = self.start_on_terminal()
        output = self.read_until(terminal, rb"(?s)step 20.*peak [\d.]+ MB .*\x1b8")
        drawn = output[: output.rindex("\x1b8") + 2]  # a read may end within the next line
        self.assertRegex(screen_after(drawn)[1], r"^ memslope \d+:\d\d .*peak")

        (self.folder / "stop").touch()
        output += self.read_until(terminal, None)
        self.assertEqual(job.wait(), 0)
        rows, last = screen_after(output)
        steps = [row for row in rows if "step" in row]
        self.assertGreater(len(steps), ROWS)
        self.assertEqual(rows[: len(steps)], [f"step {i}" for i in range(len(steps))])
        self.assertNotRegex("\n".join([*rows, last]), r"memslope \d+:\d\d")

    def test_the_row_is_given_back_if_memslope_is_killed(self):
        self.environment["TMPDIR"] = str(self.folder / "tmp" / "deeper")
        os.mkdir(self.environment["TMPDIR"])
        job, terminal = self.start_on_terminal()
        self.read_until(terminal, rb"memslope \d+:\d\d")
        job.kill()
        self.assertIn(GIVES_ROW_BACK, self.read_until(terminal, None))

    def test_a_dumb_terminal_has_none(self):
        job, terminal = self.start_on_terminal("dumb")
        self.await_result(job)
        (self.folder / "stop").touch()
        self.assertNotIn("\x1b", self.read_until(terminal, None))


if __name__ == "__main__":
    main()
