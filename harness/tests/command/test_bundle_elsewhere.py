"""A bundle builds without the folders that it was measured in, and its run.sh fails cleanly."""

import shutil
import subprocess

from bundling import BundleTest
from hindrances import closed_pipe
from planted_library import CASE, CC, LibraryTest, leaking
from support import BUILD, main

LOOP = """
int main(void)
{
    for (long n = memslope_begin(100); n > 0; n--)
        step();
}
"""
STEP = """
#include <memslope.h>
#include <stdlib.h>
static void *volatile kept;
static void step(void) { kept = malloc(SIZE); memslope_tick(); }
"""
FILLS_THE_DISK = """
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
static void *volatile kept;
static void pool_step(void)
{
    kept = malloc(100);
    if (getenv("FULL") && signal(SIGXFSZ, SIG_IGN) != SIG_ERR)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100});
}
"""


class Headers(LibraryTest, BundleTest):
    def assert_reproduces(self, size, *words):
        self.keep("case.json", "--iterations=256", *words, status=1)
        shutil.rmtree(self.folder / "project")
        bundle = self.unpack("case.json")
        self.assertNotIn("never calls memslope_tick", self.packing.stdout)
        self.assertIn(f"heap changes by {size} B", self.run_script(bundle, status=1))
        return bundle

    def write_project(self):
        self.write("project/src/loop.c", '#include <größe/size.h>\n#include "step.h"\n' + LOOP)
        self.write(
            "project/include/größe/size.h", '#include "base.h"\n#define SIZE (BASE + MORE)\n'
        )
        self.write("project/include/größe/base.h", '#include "../empty.h"\n#define BASE 70\n')
        self.write("project/include/empty.h", "")
        self.write("project/include/unused.h", "not C")
        self.write("project/my tools/step.h", "#include <more.h>\n" + STEP)
        self.write("project/include/more.h", "#define MORE 7\n")
        return ["-Iproject/include", "-I", str(self.folder / "project/my tools")]

    def cflags(self, flags):
        return "--cflags=" + " ".join(f"'{flag}'" for flag in flags)

    def test_those_that_cflags_finds_are_packed(self):
        bundle = self.assert_reproduces(77, self.cflags(self.write_project()), "project/src/loop.c")
        self.assertEqual(list(bundle.rglob("unused.h")), [])

    def test_likewise_for_a_program_that_the_user_built(self):
        flags = self.write_project()
        command = [CC, *flags, f"-I{BUILD}/include", "project/src/loop.c", "-o", "loop"]
        subprocess.run(command, cwd=self.folder, check=True)
        self.assert_reproduces(
            77, self.cflags(flags), "--source=project/src/loop.c", "--", "./loop"
        )

    def test_those_outside_the_folder_keep_their_own_includes(self):
        self.write("project/src/loop.c", '#include "../common/step.h"\n' + LOOP)
        includes = '#include "a/size.h"\n#include "b/size.h"\n#include "../common/a/size.h"\n'
        self.write("project/common/step.h", includes + "#define SIZE (A + B)\n" + STEP)
        self.write("project/common/a/size.h", "#pragma once\nenum { A = 50 };\n")
        self.write("project/common/b/size.h", "#pragma once\nenum { B = 5 };\n")
        self.assert_reproduces(55, "project/src/loop.c")

    def test_an_installed_library_keeps_its_headers(self):
        self.install("pool", leaking(100))
        flags = ("--cflags=-Ipool/include", "--libs=-Lpool/lib -lpool")
        self.keep("case.json", "--iterations=256", *flags, "case.c", status=1)
        self.assertEqual(list(self.unpack("case.json").rglob("pool.h")), [])


class Script(LibraryTest, BundleTest):
    def test_findings_that_are_cut_short_are_no_answer(self):
        self.write("case.c", CASE.replace("#include <pool.h>", FILLS_THE_DISK))
        self.keep("case.json", "--iterations=256", "case.c", status=1)
        shown = self.run_script(self.unpack("case.json"), status=2, env={"FULL": "1"})
        self.assertRegex(shown, "found .* full")

    def test_run_sh_leaves_nothing_when_its_output_closes(self):
        self.write("case.c", CASE.replace("#include <pool.h>", leaking(100)))
        self.keep("case.json", "--iterations=256", "case.c", status=1)
        script = self.unpack("case.json") / "run.sh"
        output = {"stdout": closed_pipe(self), "stderr": subprocess.DEVNULL}
        done = subprocess.run([script], env=self.environment, check=False, **output)
        self.assertEqual(done.returncode, 2)
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])


if __name__ == "__main__":
    main()
