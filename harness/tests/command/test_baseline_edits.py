"""Baselines that were edited by hand. unit/test_baseline_file.c has more of the mistakes."""

import os

from support import main, program

from baselines import FIXTURE, BaselineTest, leak, steady


class Edits(BaselineTest):
    def test_format_1_however_it_was_saved(self):
        text = FIXTURE.read_text()
        shouting = text.replace('"slope"', '"SLOPE"').replace('"growing"', '"Growing"')
        shouting = shouting.replace('"threads"', '"Threads"').replace('"heap"', '"Heap"')
        windows = "\ufeff" + text.replace("\n", "\r\n")
        for saved in (
            text.encode(),
            windows.encode(),
            windows.encode("utf-16-le"),
            shouting.encode(),
        ):
            self.file.write_bytes(saved)
            self.assertEqual(self.outcome(*leak(119), status=0), "same")
            self.assertEqual(self.outcome(*leak(121), status=1), "worse")

    def test_a_metric_name_is_never_silently_unknown(self):
        self.record("--gate", "retained", *leak(100))
        text = self.file.read_text()
        self.file.write_text(text.replace('"heap"', '"HEAP"'))
        self.assertEqual(self.outcome(*leak(200), status=1), "worse")
        for right, wrong in (('"heap"', '"heep"'), ('"retained"]', '"retaind"]')):
            self.assertIn(right, text)
            self.file.write_text(text.replace(right, wrong))
            run = self.against(*leak(200), status=2)
            self.assertRegex(run.stderr, f"baseline.json: .*did you mean .?{right[1:5]}")

    def test_mistakes_are_named(self):
        text = FIXTURE.read_text()
        for broken, cause in (
            (text.replace('"tolerances"', '"tolerences"'), 'tolerences; did you mean "tolerances"'),
            (text.replace(": 400,", ': "400",'), "entries[0].iterations must be a whole number"),
            (text.replace('"growing"', '"leaky"'), "entries[0].metrics.heap.verdict must be"),
            (text.replace('"ranks": 1,', ""), 'entries[0] lacks "ranks"'),
            (text.replace('"format": 1', '"format": 3, "x": 0'), "baseline format 3"),
            (text[:300], "cut off"),
            (text.replace('"format": 1,', '"format": 1'), "baseline.json:3:"),
            ("", "is empty"),
        ):
            self.file.write_text(broken)
            for update in ([], ["--update-baseline"]):
                run = self.against(*update, *steady(), status=2)
                self.assertIn(cause, run.stderr)
                self.assertIn(self.file.name, run.stderr)
            self.assertEqual(self.file.read_text(), broken)

    def test_phases_are_never_silently_unknown(self):
        phases = ("--", program("marks"), "phases")
        self.record("--gate", "retained", *phases, 10 << 20)
        text = self.file.read_text()
        self.file.write_text(
            text.replace("set-up", "Set-Up")
            .replace("heap", "HEAP")
            .replace('"retained"]', '"RETAINED"]')
        )
        self.assertIn("phase 'set-up'", self.against(*phases, 20 << 20, status=1).stdout)

        self.file.write_text(text.replace("set-up", "setup"))
        run = self.against(*phases, 10 << 20, status=0)
        self.assertIn("The entry has phase 'setup', which this run did not judge", run.stdout)

        self.file.write_text(text)
        self.edit(lambda entry: entry["phases"].update({"set-up": {"haep": 10 << 20}}))
        run = self.against(*phases, 20 << 20, status=2)
        self.assertIn('phases.set-up: unknown metric "haep"; did you mean "heap"?', run.stderr)

    def test_a_misspelt_handle_count(self):
        command = ("--", program("named"), "mpi.requests")
        self.record(*command)
        self.file.write_text(self.file.read_text().replace("requests", "reqeusts"))
        self.assertIn('did you mean "mpi.requests"?', self.against(*command, status=2).stderr)

    def test_a_baseline_may_come_through_a_pipe(self):
        reader, writer = os.pipe()
        os.write(writer, FIXTURE.read_bytes())
        os.close(writer)
        self.file = f"/dev/fd/{reader}"
        self.assertEqual(self.outcome(*leak(100), status=0, pass_fds=[reader]), "same")
        os.close(reader)


if __name__ == "__main__":
    main()
