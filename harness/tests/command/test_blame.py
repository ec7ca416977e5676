"""Growth is laid at the door of the right party, call and line."""

import shutil
import subprocess
import tarfile

from handles import PROGRAMS, HandleTest, line_of
from planted_library import CC, LibraryTest
from support import SOURCE, CommandTest, main, mpi_environment, program


def sites_of(run, metric="heap"):
    return [site for site in run.result["sites"] if site["metric"] == metric]


class BlameTest(HandleTest):
    def loop(self, *words, status=1, iterations=300, **options):
        words = ("--iterations", iterations, "--launches", 1, *words)
        return self.measure(*words, status=status, **options)

    def scenario(self, name, *options, **more):
        return self.loop(*options, "--", program("hdf5_blame"), name, **more)

    def report(self):
        (self.folder / "result.json").rename(self.folder / "run.json")
        self.memslope("bundle", "run.json", "-o", "b.tar.gz", status=0)
        with tarfile.open(self.folder / "b.tar.gz") as archive:
            return archive.extractfile("b/REPORT.md").read().decode()

    def assert_add_up(self, run, metric="heap"):
        total = sum(site["slope"] for site in sites_of(run, metric))
        self.assert_close(total, run.metric(metric)["slope"], 0.001)


class ReturnedMemory(BlameTest):
    def assert_must_free(self, run, call):
        self.assertEqual(self.assert_blames(run, "unknown", "returned_memory")["created_by"], call)
        self.assertRegex(run.text, f"{call} at hdf5_blame.c:.* which the caller must free")
        self.assertNotIn("library's own", run.text)

    def test_a_file_image(self):
        self.assert_must_free(self.scenario("image"), "H5Pget_file_image")
        self.assertIn("Check the program before filing this", self.report().splitlines()[2])
        self.scenario("freed", status=0)

    def test_an_asynchronous_read(self):
        run = self.scenario("async", status=None)
        if run.status == 77:
            self.skipTest(run.result["reason"])
        self.assert_must_free(run, "H5Dread_async")

    def test_what_the_caller_frees_only_at_the_end(self):
        run = self.scenario("hoard")
        self.assertTrue(sites_of(run)[0]["released_by_exit"])
        self.assert_must_free(run, "H5Dread")

    def test_netcdf_is_named_for_what_it_passes_on_or_copies(self):
        for case, call in ("variable", "nc_get_var_string"), ("attribute", "nc_get_att_string"):
            run = self.loop("--", program("netcdf_strings"), case)
            finding = self.assert_blames(run, "unknown", "returned_memory")
            self.assertEqual(finding["created_by"], call)
            self.assertRegex(run.text, rf"{call} at netcdf_strings.c:\d+ .* with nc_free_string\.")

    def test_a_communicator_that_hdf5_gives_away(self):
        environment = mpi_environment("mpich")
        if subprocess.run(["pkg-config", "--exists", "hdf5-mpich"], check=False).returncode:
            self.skipTest("parallel HDF5 is not installed (apt: libhdf5-mpich-dev)")
        words = ("--mpi", "mpich", "-n", 1, PROGRAMS / "hdf5_mpio.c")
        finding = self.assert_blames(
            self.loop(*words, iterations=40, env=environment), "caller", "handles"
        )
        self.assertEqual(finding["created_by"], "H5Pget_fapl_mpio")


class FreeLists(BlameTest):
    def test_all_is_at_the_call_whose_object_is_left(self):
        run = self.scenario("dataspace", "--no-holders")  # which would leave the lists out
        places = {(site["entry"], site["free_lists"]) for site in sites_of(run)}
        self.assertEqual(places, {("H5Dget_space", "off")})
        self.assert_add_up(run)

        plain = self.scenario("dataspace", "--no-stacks")
        self.assertEqual(run.metric("heap")["series"], plain.metric("heap")["series"])
        self.assertEqual(run.metric("heap")["slope"], plain.metric("heap")["slope"])

    def test_a_repeated_programs_causes_agree_with_its_sites(self):
        run = self.loop("--repeat", PROGRAMS.parent / "repeat/dataspace.c", iterations=40)
        causes = {(cause["metric"], cause["entry"]) for cause in run.result["causes"]}
        self.assertEqual(causes, {("heap", "H5Dget_space"), ("hdf5.ids", "H5Dget_space")})

    def test_without_the_probe_the_sites_are_uncertain(self):
        run = self.scenario("dataspace", "--no-handles")
        self.assertEqual({site["free_lists"] for site in sites_of(run)}, {"on"})
        self.assertRegex(run.text, r"The sites in libhdf5\w* are uncertain")

    def test_a_report_leads_with_the_identifier(self):
        self.scenario("dataspace", env={"OMPI_MCA_pml": "ob1", "HDF5_USE_FILE_LOCKING": "FALSE"})
        report = self.report()
        self.assertRegex(report, r"^# .*program leaves 1 HDF5 identifier from H5Dget_space\n")
        first = report.partition("## Where it grows")[2].partition("</details>")[0]
        line = line_of(PROGRAMS / "hdf5_blame.c", "/* the dataspace */")
        self.assertRegex(first, rf"(?s)hdf5.ids.*#0 +H5Dget_space.*hdf5_blame.c:{line}")

        shown, _, folded = report.partition("Settings of libraries that were not loaded")
        self.assertIn("LOCKING=FALSE", shown)
        self.assertNotIn("ob1", shown)
        self.assertIn("OMPI_MCA_pml=ob1", folded)


class Identifiers(BlameTest):
    def test_of_two_references_the_one_that_is_left(self):
        for scenario, call in (("first", "H5Pcreate"), ("second", "H5Iinc_ref")):
            with self.subTest(scenario):
                run = self.scenario(scenario, iterations=40)
                self.assertEqual([one["created_by"] for one in run.result["blame"]], [call])

    def test_many_results_do_not_lay_what_a_handle_keeps_on_the_library(self):
        self.scenario("filled")
        copies = [shutil.copy(self.folder / "result.json", self.folder / name) for name in "abcde"]
        report = self.memslope("report", *copies, status=0).stdout
        self.assertRegex(report, r"(?s)own leaks:.*H5Pcreate.*leave open:.*H5Pset_fill_value")
        self.assertNotIn("Leaks of a library", report)

    def test_each_that_a_library_leaves_has_its_own_call(self):
        run = self.loop("--", program("netcdf_unclosed"), iterations=40)
        made = {one["created_by"]: one["slope"] for one in run.result["blame"]}
        self.assertEqual((made["H5Fcreate"], made["H5Gopen2"]), (1, 1))
        self.assertEqual({site["entry"] for site in sites_of(run, "hdf5.ids")}, {"nc_create"})
        self.assert_add_up(run, "hdf5.ids")
        report = self.report()
        self.assertRegex(report, r"^# netCDF-C .* under nc_create, which leaves 1 HDF5")
        self.assertIn("Check the program before filing this", report.splitlines()[2])


class WithinALibrary(LibraryTest):
    def test_the_line_that_allocates(self):
        source = "#include <stdlib.h>\nvoid *kept;\nvoid pool_step(void) {\nkept = malloc(80); }\n"
        self.write("pool.h", "void pool_step(void);\n")
        build = [CC, "-g", "-shared", "-fPIC", self.write("pool.c", source), "-o", "libpool.so"]
        subprocess.run(build, cwd=self.folder, check=True)
        flags = ("--cflags=-I.", f"--libs=-L. -lpool -Wl,-rpath,{self.folder}")
        run = self.measure("--iterations", 300, *flags, "case.c", status=1)
        self.assertIn("in libpool, under pool_step, called from case.c:7", run.text)
        self.assertIn("allocated in pool_step (pool.c:4)", run.text)


class Lammps(CommandTest):
    def test_two_forgotten_fixes_are_two_sites(self):
        if not shutil.which("lmp"):
            self.skipTest("LAMMPS is not installed (apt: lammps)")
        script = SOURCE / "harness/tests/programs/sites/two_fixes.lmp"
        command = ("lmp", "-in", script, "-var", "n", "{n}", "-log", "none", "-screen", "none")
        options = ("--iterations", 40, "--launches", 1, "--tick-on", "mallinfo2")
        run = self.measure(*options, "--", *command, env=mpi_environment("openmpi"), status=1)
        state, mean = sites_of(run)[:2]
        self.assertRegex(state["branch"], "FixStoreState")
        self.assertRegex(mean["branch"], "FixAveAtom")
        self.assertEqual(state["entry"], mean["entry"])
        self.assert_close(state["slope"] / run.metric("heap")["slope"], 0.71, 0.02)
        self.assert_close(mean["slope"] / run.metric("heap")["slope"], 0.29, 0.02)


if __name__ == "__main__":
    main()
