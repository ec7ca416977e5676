"""Other releases and settings of glibc, old kernels, and the standard ABI of MPI."""

import os
import shutil
from pathlib import Path

from languages import succeed, tool
from support import BUILD, SOURCE, CommandTest, main, program

CC = os.environ.get("CC", "cc")


class Allocator:
    """What is glibc's belongs to `heap`, and what is the program's to `mapped`."""

    def leak(self, *scenario, iterations=300, status=1):
        words = ("--iterations", iterations, "--", *self.loader(), program("leak"), *scenario)
        return self.measure(*words, env={"GLIBC_TUNABLES": self.tunables}, status=status)

    def test_blocks_count_once(self):
        for scenario, size in (
            ("heap", 20000),
            ("heap", 300000),
            ("family", 300000),
            ("from_thread", 70000),
        ):
            with self.subTest(scenario, size=size):
                run = self.leak(scenario, size)
                self.assertEqual(run.metric("heap")["verdict"], "growing")
                self.assertEqual(run.metric("mapped")["verdict"], "flat")
                self.assertEqual(run.metric("mapped")["slope"], 0)

    def test_a_mapping_is_still_seen(self):
        self.assert_close(self.leak("private_mapping", 65536).metric("mapped")["slope"], 65536)

    def test_a_thread_counts_once(self):
        run = self.leak("thread", iterations=100)
        self.assertEqual((run.metric("threads")["slope"], run.metric("mapped")["slope"]), (1, 0))


class HugePages(Allocator, CommandTest):
    """It takes the main arena off the break, whether or not the machine has such pages."""

    tunables = "glibc.malloc.hugetlb=2"

    def loader(self):
        return ()


class OtherGlibc(Allocator, CommandTest):
    tunables = ""

    def setUp(self):
        if not os.environ.get("MEMSLOPE_OTHER_GLIBC"):
            self.skipTest("MEMSLOPE_OTHER_GLIBC names no folder with another glibc")
        super().setUp()

    def loader(self):
        folder = os.environ["MEMSLOPE_OTHER_GLIBC"]
        return next(Path(folder).glob("ld-linux*")), "--library-path", folder


class OtherGlibcWithHugePages(OtherGlibc):
    tunables = HugePages.tunables


class StandIns(CommandTest):
    def library(self, name, text, *flags):
        succeed(CC, "-shared", "-fPIC", "-xc", "-", "-o", name, *flags, input=text, cwd=self.folder)
        return self.folder / name


class TooOld(StandIns):
    def test_a_kernel(self):
        pretend = ("--launcher", f"{tool('setarch', 'util-linux')} --uname-2.6")
        run = self.measure(*pretend, "--", program("steady"), "idle", status=4)
        self.assertRegex(run.result["reason"], r"runs Linux 2\.6.*needs 3\.17 or later$")

    def test_the_glibc_of_a_node(self):
        node = self.script("node", '[ "$1" = getconf ] || exit 1\necho glibc 2.17')
        run = self.measure("--launcher", node, "--", program("steady"), "idle", status=4)
        self.assertRegex(run.result["reason"], r"newer system .* 2\.\d\d, but a node has 2\.17;")

    def test_the_glibc_of_a_program(self):
        (self.folder / "versions").write_text("GLIBC_2.17 { old; };")
        flags = "-nostdlib", "-Wl,--version-script=versions,-soname=libc.so.6"
        libc = self.library("libc.so.6", "void old(void) {}", *flags)
        link = "-xnone", libc, "-nostdlib", "-Wl,-rpath,$ORIGIN", "-o", "app"
        source = "void old(void); void _start(void) { old(); }"
        succeed(CC, "-xc", "-", *link, input=source, cwd=self.folder)
        run = self.measure("--", "./app", status=4)
        self.assertRegex(run.result["reason"], r"newer system .* but the program has 2\.17;")

    def test_the_front_of_the_portable_archive(self):
        front = BUILD / "harness/install/memslope_front"
        if not front.exists():
            self.skipTest("this build has MEMSLOPE_INSTALL off")
        (self.folder / "libexec").mkdir()
        (self.folder / "bin").mkdir()
        self.script("libexec/memslope", 'echo "got $1"')
        os.symlink(shutil.copy(front, self.folder / "bin/memslope"), self.folder / "link")
        self.assertEqual(succeed(self.folder / "link", "a b"), "got a b\n")

        old = self.library("old.so", 'const char *gnu_get_libc_version(void) { return "2.9"; }')
        output = succeed("sh", "-c", f"LD_PRELOAD={old} {self.folder}/link; echo $?")
        self.assertRegex(output, r"has glibc 2\.9, and memslope needs 2\.28 or later\n4\n")


class StandardAbi(StandIns):
    def test_it_gets_its_own_mpiexec(self):
        (self.folder / "mpi/lib").mkdir(parents=True)
        (self.folder / "mpi/bin").mkdir()
        self.script("mpi/bin/mpiexec", "echo its own mpiexec")
        mpi = self.library("mpi/lib/libmpi_abi.so.1", "void MPI_Init(void) {}")
        source = "void MPI_Init(void); int main(void) { MPI_Init(); }"
        succeed(CC, "-xc", "-", "-xnone", mpi, "-o", "app", input=source, cwd=self.folder)
        self.assertIn("its own mpiexec", self.measure("-n", 2, "--", "./app", status=4).stdout)


class Processors(CommandTest):
    def test_openmp_does_not_hide_them(self):
        environment = {**os.environ, "OMP_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1"}
        count = len(os.sched_getaffinity(0))
        shell = succeed(
            "bash", "-c", 'source "$0"; nproc', SOURCE / "ci/common.sh", env=environment
        )
        self.assertEqual(int(shell), count)

        module = SOURCE / "harness/cmake/MemslopeProcessors.cmake"
        (self.folder / "ask.cmake").write_text(f'include("{module}")\nmessage(${{processors}})')
        answer = succeed("cmake", "-P", self.folder / "ask.cmake", env=environment)
        self.assertEqual(int(answer), count)


if __name__ == "__main__":
    main()
