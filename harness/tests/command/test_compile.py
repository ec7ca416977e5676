"""run FILE.c, --prefix, --source and --git-bisect."""

import shutil
import subprocess

from planted_library import BROKEN, CASE, CC, HEADER, SHORT, LibraryTest, leaking
from support import BUILD, SOURCE, main, program

ALONE = """\
#include "parts/size.h"
#include <memslope.h>
#include <stdlib.h>
// #include <netcdf.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

int main(int argc, char **argv)
{
    for (long n = memslope_begin(100); n > 0; n--) {
        malloc(SIZE + atoi(argv[argc - 1]));
        memslope_tick();
    }
}
"""


class Compiling(LibraryTest):
    def test_the_result_holds_the_source_and_its_headers(self):
        self.write("src/alone.c", ALONE)
        self.write("src/parts/size.h", '#include "base.h"\n#define SIZE (BASE + EXTRA)\n')
        self.write("src/parts/base.h", "#define BASE 100\n")
        run = self.measure("src/alone.c", *SHORT, "--cflags", "-DEXTRA=20", "--", "3", status=1)

        self.assertEqual(run.metric("heap")["slope"], 123)
        source = run.result["source"]
        self.assertEqual((source["name"], source["text"]), ("alone.c", ALONE))
        self.assertEqual(list(source["headers"]), ["parts/size.h", "parts/base.h"])
        self.assertEqual((source["arguments"], source["cflags"]), (["3"], ["-DEXTRA=20"]))
        self.assertEqual(source["needs"], [])

    def test_a_file_saved_on_windows(self):
        self.install("v", leaking(8))
        text = "/* café */\n" + CASE
        for encoding, status in (("utf-8-sig", 1), ("latin-1", 1), ("utf-16", 2)):
            (self.folder / "case.c").write_bytes(text.replace("\n", "\r\n").encode(encoding))
            run = self.measure("--prefix=v", *SHORT, "case.c", status=status)
            if status == 1:
                self.assertIn("café", run.result["source"]["text"])
        self.assertIn("save it as UTF-8", run.stderr)

    def test_source_is_kept_for_a_compiled_program(self):
        run = self.measure("--source", "case.c", "--", "true", "word", status=4)
        self.assertEqual(run.result["source"]["text"], CASE)
        self.assertEqual(run.result["source"]["arguments"], ["word"])

    def test_hdf5_is_found_from_the_include(self):
        if subprocess.run(["pkg-config", "--exists", "hdf5"], check=False).returncode:
            self.skipTest("HDF5 is not installed")
        run = self.measure(SOURCE / "reproducers/hdf5/convert_new_member.c", *SHORT, status=1)
        self.assertEqual([library["name"] for library in run.result["libraries"]], ["hdf5"])

    def test_the_prefix_wins_over_the_library_path(self):
        prefix = self.install("my pool, 1.0", leaking(40), lib="lib64")
        other = self.folder / self.install("other", leaking(0)) / "lib"
        env = {"LD_LIBRARY_PATH": str(other)}
        run = self.measure("--prefix", prefix, *SHORT, "case.c", status=1, env=env)
        self.assertEqual(run.metric("heap")["slope"], 40)

    def test_a_library_from_elsewhere_is_refused(self):
        self.install("v", leaking(40), flags=["-Wl,-soname,libpool.so"])
        other = self.folder / self.install("other", leaking(0), flags=["-Wl,-soname,libpool.so"])
        env = {"LD_PRELOAD": str(other / "lib/libpool.so")}
        run = self.measure("--prefix=v", "case.c", status=2, env=env)
        self.assertIn("would load", run.stderr)

        self.write("bare/include/pool.h", HEADER)
        env = {"LIBRARY_PATH": str(other / "lib"), "LD_LIBRARY_PATH": str(other / "lib")}
        run = self.measure("--prefix=bare", "--libs=-lpool", "case.c", status=2, env=env)
        self.assertIn("has no libpool", run.stderr)

    def test_a_static_library_with_another_name(self):
        self.write("v/include/pool.h", HEADER)
        self.write("v/lib/pool.c", leaking(24))
        build = f"{CC} -w -fPIC -c pool.c && ar rc libstore.a pool.o"
        subprocess.run(build, shell=True, cwd=self.folder / "v/lib", check=True)
        run = self.measure("--prefix=v", *SHORT, "case.c", status=1)
        self.assertEqual(run.metric("heap")["slope"], 24)

    def test_a_folder_without_lib_and_include(self):
        self.install("v", leaking(24))
        shutil.copy(self.folder / "v/include/pool.h", self.folder / "v/lib")
        for words in (["--prefix=v/lib"], ["--cflags=-Iv/lib", "--libs=-L v/lib -lpool"]):
            run = self.measure(*words, *SHORT, "case.c", status=1)
            self.assertEqual(run.metric("heap")["slope"], 24)

    def test_a_moved_install_finds_its_header(self):
        for part in ("bin", "lib", "include"):
            shutil.copytree(BUILD / part, self.folder / "moved here" / part)
        self.install("v", leaking(0))
        command = [self.folder / "moved here/bin/memslope", "run", "--prefix=v", *SHORT, "case.c"]
        subprocess.check_output(command, cwd=self.folder, env=self.environment)

    def test_mistakes_are_named(self):
        self.write("bad.c", BROKEN)
        for words, message in (
            (["absent.c"], "cannot read absent.c"),
            (["bad.c"], "bad.c does not compile: bad.c:1:1: error"),
            (["--prefix=absent", "case.c"], "cannot use the folder absent"),
            (["--prefix=.", "--", program("leak")], "--prefix needs a source file"),
            (["--cflags", "'open", "case.c"], "--cflags: a quote is never closed"),
            (["--mpi=lam", "case.c"], "mpich or openmpi"),
        ):
            self.assertIn(message, self.measure(*words, status=2).stderr)

    def test_statuses_for_git_bisect(self):
        skipping = '#include <memslope.h>\nvoid pool_step(void) { memslope_skip("no"); }'
        self.install("skips", skipping, flags=[f"-I{BUILD}/include"])
        self.install("crashes", "#include <stdlib.h>\nvoid pool_step(void) { exit(1); }")
        self.prefixes(leaking(0), leaking(8), None)
        for prefix, status in (("v0", 0), ("v1", 1), ("v2", 125), ("skips", 125), ("crashes", 125)):
            self.measure("--git-bisect", "--prefix", prefix, *SHORT, "case.c", status=status)
        run = self.measure("--git-bisect", "--prefix=v1", "--iterations=2", "case.c", status=125)
        self.assertEqual(run.result["verdict"], "inconclusive")
        self.measure("--git-bisect", "--", "./never-built", status=125)
        self.assertIn("unknown", self.measure("--typo", "--git-bisect", status=125).stderr)


if __name__ == "__main__":
    main()
