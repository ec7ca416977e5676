"""memslope doctor, when it is stopped or hindered. No MPI is started."""

import os
import signal

from hindrances import closed_pipe, file_size_limit, read_only
from support import CommandTest, is_running, main


class Doctor(CommandTest):
    def setUp(self):
        super().setUp()
        self.environment.update(CC="no-such-compiler", MAMBA_EXE="", CONDA_EXE="")

    def test_an_interrupt_is_no_pass(self):
        os.mkfifo(self.folder / "started")
        compiler = self.script("slow-cc", "echo $$ > started; exec sleep 600")
        process = self.start("doctor", env={"CC": str(compiler)})
        pid = int((self.folder / "started").read_text())
        process.send_signal(signal.SIGTERM)
        run = self.finish(process, 4)
        self.assertRegex(run.stdout.splitlines()[-1], "^ok +stacks")
        self.assertEqual(run.stderr, "memslope: interrupted, so the rest was not tried\n")
        self.assertFalse(is_running(pid))

    def test_a_full_disk_is_no_pass(self):
        run = self.memslope("doctor", status=4, **file_size_limit(1000))
        self.assertRegex(run.stdout, "broken +tracker +.*File too large")

    def test_a_read_only_scratch_folder_is_no_pass(self):
        run = self.memslope("doctor", status=4, **read_only(self, self.folder / "tmp"))
        self.assertRegex(run.stdout, "broken +scratch +.*Permission denied")

    def test_a_closed_pipe_is_one_message(self):
        run = self.memslope("doctor", status=0, stdout=closed_pipe(self))
        self.assertRegex(run.stderr, r"\Amemslope: cannot write to standard output: .*\n\Z")


if __name__ == "__main__":
    main()
