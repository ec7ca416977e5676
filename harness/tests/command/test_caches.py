"""By their series alone, real caches look like leaks until they are full."""

from support import CommandTest, main, program


class Caches(CommandTest):
    def hdf5(self, case, iterations, status):
        words = ("--iterations", iterations, "--no-stacks", "--", program("hdf5_caches"))
        return self.measure(*words, case, "file.h5", status=status).metric("heap")

    def test_appending_chunks_grows_until_the_metadata_cache_is_full(self):
        self.assertEqual(self.hdf5("append", 4096, status=1)["verdict"], "growing")
        heap = self.hdf5("append", 131072, status=0)
        self.assertEqual(heap["verdict"], "bounded")
        self.assertGreater(heap["retained"], 10e6)

    def test_new_datasets_fill_the_metadata_cache(self):
        self.assertEqual(self.hdf5("create", 65536, status=0)["verdict"], "bounded")

    def test_opening_groups_fills_the_metadata_cache(self):
        self.assertEqual(self.hdf5("open", 65536, status=0)["verdict"], "bounded")

    def test_random_writes_fill_the_chunk_cache(self):
        self.assertEqual(self.hdf5("rewrite", 131072, status=0)["verdict"], "bounded")

    def test_the_search_outlasts_the_sqlite_page_cache(self):
        run = self.measure(
            "--budget", 20, "--no-holders", "--", program("sqlite_cache"), "file.db", 0, status=0
        )
        self.assertEqual(run.metric("heap")["verdict"], "bounded")
        self.assert_close(run.metric("heap")["retained"], 2e6, share=0.1)
        self.assertIn("growing", [one["verdict"] for one in run.result["search"]["launches"]])

    def test_a_byte_per_iteration_is_found_behind_the_sqlite_page_cache(self):
        words = ("--iterations", 65536, "--", program("sqlite_cache"), "file.db", 1)
        self.assert_close(self.measure(*words, status=1).metric("heap")["slope"], 1, share=0.001)

    def test_a_known_capacity_spares_the_long_run(self):
        words = ("--iterations", 8192, "--no-holders", "--", program("sqlite_cache"), "file.db", 0)
        self.measure("--capacity", "4MiB", *words, status=0)
        self.measure("--capacity", "100KiB", *words, status=1)


if __name__ == "__main__":
    main()
