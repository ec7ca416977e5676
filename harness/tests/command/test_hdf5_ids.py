"""The counter of HDF5 identifiers."""

from handles import PROGRAMS, HandleTest, line_of, python_loop
from support import main, program


class Identifiers(HandleTest):
    def loop(self, *words, status, iterations=300):
        return self.measure("--iterations", iterations, "--launches", 1, *words, status=status)

    def test_correct_programs_leave_nothing(self):
        for name in ("hdf5_ids", "hdf5_ids_no_pie"):
            for scenario in ("correct", "strong", "removed", "restart"):
                with self.subTest(name=name, scenario=scenario):
                    run = self.loop("--", program(name), scenario, status=None, iterations=40)
                    self.assert_none_left(run, "hdf5")

    def test_a_strong_close_is_seen_among_many_identifiers(self):
        run = self.loop("--", program("hdf5_ids"), "crowded", status=None, iterations=40)
        self.assert_none_left(run, "hdf5")

    def test_an_unclosed_dataspace_is_the_callers(self):
        run = self.loop("--", program("hdf5_ids"), "dataspace", status=1)
        line = line_of(PROGRAMS / "hdf5_ids.c", "/* the dataspace */")
        self.assert_blames(run, "caller", "handles")
        self.assertIn(
            "growing: your code leaves 1 HDF5 identifier per iteration, created by H5Dget_space "
            f"at hdf5_ids.c:{line}",
            run.text,
        )

    def test_a_plug_in_is_watched_without_dlsym(self):
        command = (program("hdf5_ids"), "plugin")
        self.environment["PLUGIN"] = str(program("libeager_plugin.so"))
        run = self.loop("--", *command, status=1, iterations=40)
        self.assertEqual(self.handle_slopes(run), {"hdf5.ids": 1})

    def test_references_and_property_lists(self):
        run = self.loop("--no-stacks", "--", program("hdf5_ids"), "references", status=1)
        self.assertIn("your code, or a library it uses, leaves 2 HDF5 identifiers per", run.text)

    def test_hdf5_is_not_blamed_for_memory_that_it_returns(self):
        run = self.loop("--", program("hdf5_ids"), "name", status=1)
        self.assert_blames(run, "unknown", "returned_memory")

    def vlen_compound(self, *options):
        run = self.loop("--quarantine", *options, "--", program("vlen_compound"), status=None)
        if run.status == 0:
            self.skipTest("this HDF5 does not have the bug")
        return run

    def test_vlen_compound_is_hdf5s(self):
        run = self.vlen_compound()
        self.assert_none_left(run, "hdf5")
        self.assertRegex(self.assert_blames(run, "library", "handles_flat")["library"], "^libhdf5")

    def test_without_counters_nobody_is_cleared(self):
        run = self.vlen_compound("--no-handles")
        self.assert_off(run, "hdf5", "--no-handles")
        self.assert_blames(run, "unknown", "counters_off")

    def test_a_library_in_between_is_named(self):
        run = self.loop("--", program("netcdf_unclosed"), status=1, iterations=40)
        finding = self.assert_blames(run, "intermediary", "handles")
        self.assertRegex(finding["library"], "^libnetcdf")
        self.assertEqual(finding["entry"], "nc_create")
        self.assertIn("whole files from nc_create stay open", run.text)

    def test_h5py(self):
        setup = "import h5py; file = h5py.File('a.h5', 'w'); file['d'] = [1]; kept = []"
        step = "file['d'][...]; kept.append(file['d'].id.get_space())"
        run = self.loop("--", *python_loop("h5py", setup, step), status=1)
        self.assertEqual(self.handle_slopes(run), {"hdf5.ids": 1})
        self.assertEqual(run.result["blame"][0]["created_by"], "H5Dget_space")


if __name__ == "__main__":
    main()
