"""Options as people type them."""

from support import CommandTest, main, program


class Options(CommandTest):
    def test_an_unknown_option_suggests_the_nearest(self):
        for command, typed, meant in (
            ("run", "--Iterations=5", "iterations"),
            ("run", "-iterations", "iterations"),
            ("run", "\u2014iterations", "iterations"),
            ("run", "--iters", "iterations"),
            ("run", "--max_growth", "max-growth"),
            ("run", "--growth", "max-growth"),
            ("run", "--update", "update-baseline"),
            ("run", "--suppressions", "suppress"),
            ("run", "-np", "ranks"),
            ("fit", "--colum", "column"),
            ("report", "--htlm", "html"),
            ("scan", "--verisons", "versions"),
        ):
            with self.subTest(typed):
                self.assertEqual(
                    self.memslope(command, typed, status=2).stderr,
                    f"memslope: unknown option {typed}; did you mean --{meant}?\n",
                )
        self.assertIn("--help lists them", self.memslope("run", "--zebra", status=2).stderr)

    def test_an_optional_size_may_be_the_next_word(self):
        for words, size in ((["--quarantine", "8 MiB"], 8 << 20), (["--quarantine"], 256 << 20)):
            run = self.measure("--iterations", 20, *words, program("steady"), "idle", status=0)
            self.assertEqual(run.result["options"]["quarantine"], size)

    def test_names_may_have_spaces_around_their_commas(self):
        options = ("--iterations", 20, "--ignore", "heap , fds")
        run = self.measure(*options, "--", program("leak"), "heap", status=0)
        self.assertEqual(run.result["options"]["ignore"], ["heap", "fds"])

    def test_counts_have_limits(self):
        for words, limit in ((["-n=1048577"], 1048576), (["--launches", "1e4"], 1024)):
            run = self.measure(*words, "--", "true", status=2)
            self.assertIn(f"over the limit of {limit}", run.stderr)


if __name__ == "__main__":
    main()
