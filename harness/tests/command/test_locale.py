"""Nothing depends on the locale. Turkish has a decimal comma, and its I is not a capital i."""

import json
import shutil
import subprocess
import tempfile
import unittest

from support import CommandTest, main, program

NAME = "tr_TR.ISO-8859-9"


class Turkish(CommandTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="memslope-test.")
        cls.addClassCleanup(folder.cleanup)
        cls.turkish = {"LOCPATH": folder.name, "LC_ALL": NAME, "LANGUAGE": "tr"}
        cls.localedef = ["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", f"{folder.name}/{NAME}"]
        cls.made = shutil.which("localedef") and not subprocess.call(cls.localedef)

    def setUp(self):
        if not self.made:
            raise unittest.SkipTest("localedef cannot make a Turkish locale (apt: locales)")
        super().setUp()
        self.environment.update(self.turkish)
        mark = subprocess.check_output(["locale", "decimal_point"], env=self.environment)
        self.assertEqual(mark, b",\n")

    def in_locale(self, name, *arguments):
        preload = f'LD_PRELOAD="$LD_PRELOAD:{program("libsets_locale.so")}" exec "$@"'
        return "--", self.script("localised", preload), program(name), *arguments

    def test_options_and_watches(self):
        options = ("--iterations", "1,000", "--timeout", "9.5MIN", "--quarantine=1.5MIB")
        watches = ("--watch", "own_count:I32", "--watch", "linked_table+0x10:SIZE")
        run = self.measure(*options, *watches, *self.in_locale("watch/watched"), status=1)
        self.assertEqual(run.result["iterations"], 1000)
        self.assertEqual(run.result["options"]["quarantine"], 3 << 19)
        self.assertEqual(run.metric("own_count")["slope"], 7)
        self.assertEqual(run.metric("linked_table+0x10")["slope"], 5)

    def test_baselines(self):
        file, leak = self.folder / "loop.json", self.in_locale("leak", "heap")
        record = ("--baseline", file, "--update-baseline", "--iterations", 100, *leak, 1500)
        self.measure(*record, status=0, env={"LC_ALL": "C"})
        text = file.read_text()
        self.assertIn("1.5 kB per iteration", self.measure(*record, status=0).stdout)
        self.assertEqual(file.read_text(), text)

        file.write_text(text.upper().replace('"FUNCTION": "HEAP"', '"FUNCTION": "heap"'))
        self.measure("--baseline", file, *leak, 1560, status=0)
        self.measure("--baseline", file, *leak, 1590, status=1)

    def test_suppressions(self):
        entry = "{\nn\nMEMCHECK:LEAK\nMATCH-LEAK-KINDS: DEFINITE\n...\nFUN:leak_a_lot\n}\n"
        (self.folder / "known").write_text(entry)
        planted = self.in_locale("planted", "lot")
        run = self.measure("--iterations", 100, "--suppress", "known", *planted, status=0)
        self.assertEqual(run.metric("heap")["suppressed_slope"], 4000)

    def test_series_and_reports(self):
        rows = "".join(f"{i},{i * 1.5} KIB\n" for i in range(100))
        (self.folder / "log.csv").write_text("ITERATION,SIZE\n" + rows)
        fit = self.memslope("fit", "log.csv", "--json", "-", status=1).stdout
        self.assertEqual(json.loads(fit)["metrics"]["SIZE"]["slope"], 1536)

        (self.folder / "fit.json").write_text(fit)
        for option in ("--html", "--markdown", "--csv"):
            report = ("report", "fit.json", option, "-")
            plain = self.memslope(*report, status=0, env={"LC_ALL": "C"})
            self.assertEqual(self.memslope(*report, status=0).stdout, plain.stdout)


if __name__ == "__main__":
    main()
