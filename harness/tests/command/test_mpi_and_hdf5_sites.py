"""The top site of each reproducer, in the real libraries."""

from planted import line_with
from support import BUILD, SOURCE, CommandTest, main, mpi_environment


class Reproducers(CommandTest):
    def reproduce(self, name, options, *arguments, status=1):
        path = BUILD / "reproducers" / name
        mpi = path.suffix[1:]
        environment = mpi_environment(mpi) if mpi else {}
        if not path.exists():
            self.skipTest(f"{name} is not built")
        words = [*(("-n", 2) if mpi else ()), *options.split(), "--", path, *arguments]
        return self.measure(*words, env=environment, status=status)

    def top_site(self, run, library, entry, source, call):
        """Checks the heap's steepest site, and that its sites add up."""
        sites = [site for site in run.result["sites"] if site["metric"] == "heap"]
        self.assertRegex(sites[0]["library"], library)
        self.assertEqual(sites[0]["entry"], entry)
        path = SOURCE / "reproducers" / source
        caller = sites[0]["caller"]
        self.assertEqual((caller["file"], caller["line"]), (str(path), line_with(call, path)))
        self.assertTrue(sites[0]["released_by_exit"])
        self.assert_close(sum(site["slope"] for site in sites), run.metric("heap")["slope"], 0.02)
        return sites[0]

    def test_vlen_compound(self):
        run = self.reproduce("vlen_compound", "--iterations 256 --quarantine", status=None)
        if run.status == 0:
            self.skipTest("this HDF5 has the fix")
        site = self.top_site(run, "^libhdf5", "H5Dread", "hdf5/vlen_compound.c", "CHECK(H5Dread(")
        self.assertLessEqual(len(run.result["sites"]), 3)
        self.assertNotRegex(site["frames"][0]["function"] or "", "^H5(FL|MM)_")
        telling = " ".join(frame["function"] for frame in site["telling_frames"])
        self.assertRegex(telling, "H5T_+path_find")

    def test_pml_free_list_on_open_mpi(self):
        run = self.reproduce("pml_free_list.openmpi", "--iterations 4096", "unwaited")
        site = self.top_site(run, r"^libmpi\.so", "MPI_Isend", "mpi/pml_free_list.c", "MPI_Isend(")
        self.assertRegex(site["telling_frames"][0]["function"], "^opal_free_list_grow")
        self.assertEqual(len(site["chain"]), 1)

    def test_pml_free_list_on_mpich(self):
        run = self.reproduce("pml_free_list.mpich", "--iterations 8192", "unwaited", "large")
        # The sends drain MPICH's pool of requests, but the call that finds it empty is this one.
        self.top_site(run, "^libmpi", "MPI_Allreduce", "mpi/pml_free_list.c", "MPI_Allreduce(")
        self.assertIn("the call that found it empty", run.stdout)

    def test_parallel_write_keeps_mpis_buffer_once(self):
        run = self.reproduce("parallel_write.mpich", "--iterations 16", status=None)
        cost = next(cost for cost in run.result["one_time"] if cost["metric"] == "heap")
        self.assertRegex(cost["library"], "^libmpi")
        self.assertEqual(cost["entry"], "MPI_File_open")
        self.assertGreater(cost["retained"], 16 << 20)


if __name__ == "__main__":
    main()
