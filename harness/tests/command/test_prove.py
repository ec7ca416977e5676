"""gpu/prove of the portable archive, on tests that need no GPU."""

import json
import shutil
import subprocess
import sys

from support import MEMSLOPE, SOURCE, CommandTest, main, program


class Prove(CommandTest):
    def prove(self, *commands, record=(), status):
        kit = self.folder / "the kit"
        kit.mkdir(exist_ok=True)
        shutil.copy(SOURCE / "ci/gpu/prove.py", kit / "prove")
        tests = [
            {"name": f"t{i}", "command": command, "environment": ["A={kit}"], "record": record}
            for i, command in enumerate(commands)
        ]
        (kit / "tests.json").write_text(json.dumps(tests, default=str))
        done = subprocess.run(
            [sys.executable, kit / "prove"],
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def test_it_records_the_baselines(self):
        record = ["--update-baseline", "--baseline", "{kit}/baselines/idle.json", "--iterations=99"]
        command = [MEMSLOPE, "run", "--iterations=99", "--", program("steady"), "idle"]
        self.assertIn("1 passed, 0 failed, 0 skipped", self.prove(command, record=record, status=0))
        baseline = json.loads((self.folder / "gpu-proof/baselines/idle.json").read_text())
        self.assertEqual(baseline["entries"][0]["iterations"], 99)

    def test_tests_get_this_python_and_the_kits_place(self):
        self.prove(["/gone/python3", "-c", "import os; open(os.environ['A'] + '/prove')"], status=0)

    def test_nothing_may_be_skipped(self):
        for script in "exit 77", "echo fine; echo 'skipped: one part'":
            output = self.prove(["true"], ["sh", "-c", script], status=1)
            self.assertIn("1 passed, 0 failed, 1 skipped", output)

    def test_a_failure_is_shown_and_no_tests_prove_nothing(self):
        self.assertIn("the cause", self.prove(["sh", "-c", "echo the cause; exit 1"], status=1))
        self.prove(status=1)


if __name__ == "__main__":
    main()
