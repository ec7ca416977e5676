"""The shipped baselines on releases that are not installed, and the page that ci/matrix writes."""

import sys

from planted_library import LibraryTest, leaking
from support import SOURCE, main

sys.path.insert(0, str(SOURCE / "ci"))
import matrix_page
import matrix_run


def growing(slope):
    return {"verdict": "growing", "slopes": {"heap": [slope, "bytes"]}}


class Catalogue(LibraryTest):
    def outcome(self, version, size):
        """Of a stand-in that calls itself that release of HDF5, and leaks that much."""
        name = f"hdf5-{version}-{size}"
        banner = f'char H5_lib_vers_info_g[] = "HDF5 library version: {version}";\n'
        library = self.folder / self.install(name, banner + leaking(size)) / "lib/libpool.so"
        library.rename(library.with_name("libhdf5.so"))
        baseline = SOURCE / "baselines/vlen_compound.json"
        run = self.measure("--prefix", name, "--baseline", baseline, "case.c", status=None)
        return run.result["baseline"]["outcome"], run.status

    def test_known_growth_passes_until_its_fix_and_fails_after_it(self):
        self.assertEqual(self.outcome("1.8.12", 8300), ("same", 0))
        self.assertEqual(self.outcome("1.14.3", 8650), ("same", 0))
        self.assertEqual(self.outcome("1.14.5", 0), ("same", 0))
        self.assertEqual(self.outcome("1.14.5", 8650), ("worse", 1))
        self.assertEqual(self.outcome("9.0.0", 16), ("worse", 1))

    def test_the_page_is_what_its_data_gives(self):
        self.assertEqual(matrix_page.PAGE.read_text(), matrix_page.page_of(matrix_page.load()))

    def test_a_range_ends_where_the_result_changes_and_says_how_much_was_measured(self):
        releases = {"1.9": growing(100), "1.10": growing(120), "1.12": growing(120)}
        releases.update({"2": {"verdict": "flat"}, "3": {"verdict": "bounded"}})
        rows = matrix_page.rows_of("case", releases, ["1.9", "1.10", "1.11", "1.12", "2", "3"])
        expected = [
            "| `case` | 1.9 to 1.12 (3 of 4 measured) | **grows**: heap 100 B to 120 B |",
            "|  | 2 to 3 | no growth |",
        ]
        self.assertEqual(rows, expected)

    def test_the_page_opens_with_what_grows_in_the_newest_release(self):
        flat, skipped = {"verdict": "flat"}, {"verdict": "skipped", "reason": "why"}
        data = {
            "intercomm_create.openmpi": [growing(1), flat, growing(2), skipped, growing(3)],
            "dist_graph_on_cart.openmpi": [growing(1), growing(1), flat, flat, flat],
            "intercomm_create.mpich": [growing(7)],
        }
        for name, findings in data.items():
            package = name.partition(".")[2]
            data[name] = {"package": package, "releases": dict(zip("12345", findings))}
        data["large_get.openmpi"] = {"package": "openmpi", "releases": {"5": growing(9)}}
        opening = matrix_page.page_of(data).partition("## How")[0]
        self.assertRegex(opening, r"create.c\) \| Open MPI 3 to 5 \| heap 3 B \| .*/issues/12019")
        self.assertIn("| MPICH 1 | heap 7 B | no report found |", opening)
        self.assertIn("| Open MPI 5, and perhaps earlier | heap 9 B |", opening)
        self.assertNotIn("dist_graph_on_cart", opening)

    def test_bisecting_finds_both_sides_of_each_change(self):
        findings = [{"verdict": "flat"}] * 5 + [growing(100), growing(110)] * 10
        findings += [growing(500)] * 7
        seen = {}
        for version in matrix_run.bisected(list(range(len(findings))), seen.__getitem__):
            self.assertNotIn(version, seen)
            seen[version] = findings[version]
        self.assertLessEqual({0, 4, 5, 24, 25, 31}, set(seen))
        self.assertLessEqual(len(seen), 12)


if __name__ == "__main__":
    main()
