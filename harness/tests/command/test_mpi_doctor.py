"""memslope doctor. It starts each MPI."""

import re

from support import MPIS, CommandTest, main, mpi_environment, program


class Doctor(CommandTest):
    def doctor(self, status, **env):
        for name in MPIS:
            if not MPIS[name]["missing"]:
                env = {**mpi_environment(name), **env}
        run = self.memslope("doctor", status=status, env=env)
        lines = [re.fullmatch(r"(\w+) +(Open MPI|\S+) +(.+)", s) for s in run.stdout.splitlines()]
        self.assertEqual(run.stderr, "")
        return {line[2]: (line[1], line[3]) for line in lines}

    def test_what_is_installed_works(self):
        found = self.doctor(0)
        working = ["scratch", "tracker", "/proc", "stacks", "compiler"]
        working += [title for title in ("MPICH", "Open MPI") if not MPIS[key(title)]["missing"]]
        self.assertEqual({name: found[name][0] for name in working}, dict.fromkeys(working, "ok"))
        self.assertLessEqual({"limits", "HDF5", "CUDA", "CUPTI", "conda"}, set(found))

    def test_a_bare_machine_still_passes_and_is_told_what_to_get(self):
        found = self.doctor(
            0, PATH=str(self.folder), CC="no-such-compiler", MAMBA_EXE="", CONDA_EXE=""
        )
        self.assertEqual(found["tracker"][0], "ok")
        for name in "compiler", "MPICH", "HDF5", "conda":
            self.assertEqual(found[name][0], "missing")
        self.assertIn("apt: gcc", found["compiler"][1])

    def test_cupti_is_tried_where_there_is_a_driver(self):
        folder = program("cuda/driver_calls").parent
        env = {"LD_LIBRARY_PATH": f"{folder}/cuda:{folder}/cupti", "CC": "no-such-compiler"}
        self.assertEqual(self.doctor(0, **env)["CUPTI"][0], "ok")
        found = self.doctor(0, **env, REPLAY_CUPTI="refuse")
        self.assertEqual((found["CUDA"][0], found["CUPTI"][0]), ("ok", "missing"))
        self.assertIn("MULTIPLE_SUBSCRIBERS", found["CUPTI"][1])

    def test_an_unusable_scratch_folder_is_status_4(self):
        found = self.doctor(4, MEMSLOPE_SCRATCH=str(self.folder / "absent"))
        self.assertEqual(found["scratch"][0], "broken")
        self.assertIn("absent", found["scratch"][1])


def key(title):
    return title.lower().replace(" ", "")


if __name__ == "__main__":
    main()
