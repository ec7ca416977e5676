"""The command line, and what reaches the terminal."""

import json
import os
import pty

from support import CommandTest, main, program


class Usage(CommandTest):
    def test_help(self):
        self.assertIn("run", self.memslope("--help", status=0).stdout)
        text = self.memslope("run", "--help", status=0).stdout
        for word in ("--iterations N", "-n, --ranks", "--quarantine[=SIZE]", "Exit status"):
            self.assertIn(word, text)
        self.assertLessEqual(max(len(line) for line in text.splitlines()), 80)

    def test_mistakes_are_status_2_and_start_nothing(self):
        touch = ("--", "touch", "started")
        for words, cause in (
            (["rnu"], "did you mean 'run'?"),
            (["run"], "no program"),
            (["run", "--iteratoins", "5", *touch], "did you mean --iterations?"),
            (["run", "--iterations", *touch], "--iterations: it needs a value"),
            (["run", "--iterations", "0", *touch], "above 0"),
            (["run", "--iterations=-5", *touch], "'-5' is not a count"),
            (["run", "--timeout", "soon", *touch], "'soon' is not a duration"),
            (["run", "--max-growth", "1,5G", *touch], "'1,5G' is not a size"),
            (["run", "--strict=yes", *touch], "takes no value"),
            (["run", "--launcher", "'srun", *touch], "quote is never closed"),
            (["run", "--json", "no/folder.json", *touch], "cannot write no/folder.json"),
            (["run", "--scratch", "nowhere", *touch], "cannot use nowhere"),
            (["run", "--gate", "rss", "--ignore", "rss", *touch], "both"),
        ):
            with self.subTest(words):
                self.assertIn(cause, self.memslope(*words, status=2).stderr)
                self.assertFalse((self.folder / "started").exists())

    def test_options_end_at_the_program(self):
        show = self.script("show", f'echo "$@"; exec {program("steady")} idle')
        run = self.memslope("run", "--iterations=20", show, "--help", "n={n}", status=0)
        self.assertTrue(run.stdout.startswith("--help n=20\n"), run.stdout)

    def test_json_on_standard_output_is_alone_there(self):
        run = self.memslope("run", "--json", "-", "--", program("steady"), "idle", status=0)
        self.assertEqual(json.loads(run.stdout)["format"], 1)
        self.assertIn("flat", run.stderr)

    def test_a_closed_pipe_changes_neither_status_nor_result(self):
        reader, writer = os.pipe()
        os.close(reader)
        leak = ("--iterations", 100, "--", program("leak"), "heap")
        self.assertEqual(self.measure(*leak, stdout=writer, status=1).result["verdict"], "growing")
        os.close(writer)


class Terminal(CommandTest):
    def on_terminal(self, **environment):
        ours, theirs = pty.openpty()
        words = ("run", "--iterations", 100, "--", program("leak"), "heap", 8129)
        env = {"TERM": "xterm", "NO_COLOR": "", "LC_ALL": "C.UTF-8", **environment}
        process = self.start(*words, stdout=theirs, stderr=theirs, env=env)
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 4096):
                shown += chunk
        except OSError:  # how a terminal says that its other end has closed
            pass
        os.close(ours)
        self.finish(process, status=1)
        return shown.decode()

    def test_colour_and_progress_only_on_a_terminal(self):
        shown = self.on_terminal()
        self.assertIn("\033[1;31mgrowing:", shown)
        self.assertIn("launching 100 iterations", shown)
        self.assertIn("█", shown)

        run = self.measure("--iterations", 100, "--", program("leak"), "heap", 8129, status=1)
        first = "growing: heap grows 8.1 kB per iteration: 8.1 GB per million\n"
        self.assertTrue(run.stdout.startswith(first), run.stdout)
        self.assertNotIn("\033", run.stdout)
        self.assertEqual(run.stderr, "")

    def test_no_color_and_a_plain_locale(self):
        shown = self.on_terminal(NO_COLOR="1", LC_ALL="C")
        self.assertNotIn("\033", shown)
        self.assertTrue(shown.isascii())
        self.assertIn("####", shown)


if __name__ == "__main__":
    main()
