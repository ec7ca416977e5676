"""Growth inside a known cache passes while it fills. Growth beside it or past its limit fails."""

import unittest

from support import CommandTest, main, program


class CacheTest(CommandTest):
    def run_with(self, *words, status):
        run = self.measure(*words, status=None)
        if "ptrace was refused" in run.text:
            raise unittest.SkipTest("this machine does not allow ptrace")
        self.assertEqual(run.status, status, run.text)
        return run

    def cache(self, run, name):
        (found,) = [cache for cache in run.result["caches"] if cache["name"] == name]
        return found

    def assert_filling(self, run, name):
        self.assertEqual(run.metric("heap")["verdict"], "bounded")
        self.assertTrue(run.metric("heap")["within_caches"])
        self.assertEqual(run.result["sites"], [])
        return self.cache(run, name)

    def assert_only_leak(self, run, slope, lost):
        self.assert_close(run.metric("heap")["slope"], slope)
        (site,) = run.result["sites"]
        self.assert_close(site["lost"], slope if lost else 0)


class Hdf5(CacheTest):
    def hdf5(self, case, *twist, iterations=4096, status):
        words = ("--no-handles", "--iterations", iterations, "--", program("hdf5_caches"))
        return self.run_with(*words, case, "file.h5", *twist, status=status)

    def test_the_metadata_cache_is_named_with_its_limit_and_setting(self):
        run = self.hdf5("append", status=0)
        cache = self.assert_filling(run, "metadata cache")
        self.assertEqual((cache["limit"], cache["full"]), (2 << 20, False))
        self.assertRegex(run.stdout, r"HDF5's metadata cache. The limit is 2.1 MB.*H5Pset_mdc_conf")

    def test_object_headers_are_in_it_too(self):
        self.assert_filling(self.hdf5("open", status=0), "metadata cache")

    def test_a_chunk_cache_has_the_limit_that_was_set(self):
        cache = self.assert_filling(self.hdf5("append", "roomy", status=0), "chunk cache")
        self.assertEqual((cache["limit"], cache["used"]), (8000000, 4096 * 128))
        self.assertFalse(cache["full"])

    def test_a_chunk_cache_with_no_slot_left_is_full(self):
        self.assertTrue(self.cache(self.hdf5("append", status=0), "chunk cache")["full"])

    def test_free_lists(self):
        self.assert_filling(self.hdf5("vary", iterations=1024, status=0), "free lists")
        run = self.hdf5("vary", "unlimited", status=1)
        self.assertTrue(self.cache(run, "free lists")["exceeded"])

    def test_a_leak_beside_it_is_the_only_site(self):
        self.assert_only_leak(self.hdf5("append", "lost", status=1), 24, lost=True)
        self.assert_only_leak(self.hdf5("append", "held", status=1), 8, lost=False)

    def test_a_rare_loss_behind_it_is_found(self):
        run = self.hdf5("append", "rare", iterations=16384, status=1)
        self.assert_only_leak(run, 0.024, lost=True)

    def test_the_librarys_own_held_growth_is_not_excused(self):
        run = self.hdf5("append", "spaces", status=1)
        self.assertLess(run.metric("heap")["slope"], 150)  # the cache alone takes 330

    def test_a_cache_past_its_limit_grows(self):
        run = self.hdf5("append", "corked", iterations=8192, status=1)
        self.assertTrue(self.cache(run, "metadata cache")["exceeded"])
        self.assertIn("past the limit of 65.5 kB", run.stdout)

    def test_a_cache_that_never_evicts_grows(self):
        words = ("--iterations", 4096, "--", program("hdf5_caches"), "append", "file.h5")
        run = self.run_with(*words, "unevicted", status=1)
        self.assertIn("no limit", run.stdout)
        self.assertNotIn("library's own", run.stdout)


class Sqlite(CacheTest):
    def sqlite(self, *words, file="file.db", iterations=8192, status):
        command = (program("sqlite_cache"), file, *words)
        return self.run_with("--iterations", iterations, "--", *command, status=status)

    def test_the_page_cache_has_the_limit_that_was_set(self):
        run = self.sqlite(0, "PRAGMA cache_size = 5000", status=0)
        cache = self.assert_filling(run, "page cache")
        self.assertEqual((cache["limit"], cache["full"]), (5000 * 4096, False))
        self.assertIn("PRAGMA cache_size", run.stdout)

    def test_it_is_seen_full(self):
        run = self.sqlite(0, iterations=65536, status=0)
        self.assertTrue(self.cache(run, "page cache")["full"])

    def test_a_byte_beside_it_is_the_only_site(self):
        run = self.sqlite(1, "PRAGMA cache_size = 20000", iterations=65536, status=1)
        self.assert_only_leak(run, 1, lost=True)
        self.assertEqual(run.metric("rss")["cause"], "heap")  # the cache is resident too
        self.assertTrue(run.stdout.startswith("growing: heap grows 1 B"), run.stdout)

    def test_past_its_limit_it_grows(self):
        run = self.sqlite(0, "PRAGMA cache_size = 100; PRAGMA cache_spill = OFF", status=1)
        self.assertTrue(self.cache(run, "page cache")["exceeded"])

    def test_a_database_in_memory_grows(self):
        run = self.sqlite(0, file=":memory:", status=1)
        self.assertIn("no limit", run.stdout)
        self.assertNotIn("--capacity", run.stdout)


if __name__ == "__main__":
    main()
