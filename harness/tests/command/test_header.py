"""memslope.h goes into other people's programs, and must pass the flags that they use."""

import shutil
import subprocess
import unittest

from support import SOURCE, main

PROGRAM = """#include <memslope.h>
int main(void)
{
    long i, n = memslope_begin(3);
    for (i = 0; i < n; i++) {
        memslope_phase("step");
        memslope_gauge("steps", i);
        memslope_tick();
    }
    memslope_skip("done");
}
"""
STRICT = (
    "-pedantic-errors -Werror -Wall -Wextra -Wshadow -Wconversion -Wsign-conversion -Wcast-qual "
    "-Wcast-align -Wundef -Wwrite-strings -Wformat=2 -Wredundant-decls -Wmissing-declarations"
)
LANGUAGES = {
    "c": (
        "c89 c99 c11 c17",
        "-Wc++-compat -Wstrict-prototypes -Wdeclaration-after-statement -Wbad-function-cast",
    ),
    "c++": ("c++98 c++11 c++17", "-Wold-style-cast -Wzero-as-null-pointer-constant"),
}


class Header(unittest.TestCase):
    def check(self, compiler, language):
        if not shutil.which(compiler):
            self.skipTest(f"{compiler} is not installed")
        standards, flags = LANGUAGES[language]
        for standard in standards.split():
            with self.subTest(standard):
                done = subprocess.run(
                    [compiler, f"-std={standard}", *f"{STRICT} {flags}".split(), "-fsyntax-only"]
                    + [f"-I{SOURCE}/harness/include", "-x", language, "-"],
                    input=PROGRAM,
                    capture_output=True,
                    text=True,
                    check=False,
                )
                self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_gcc(self):
        self.check("gcc", "c")

    def test_gcc_as_cpp(self):
        self.check("g++", "c++")

    def test_clang(self):
        self.check("clang", "c")

    def test_clang_as_cpp(self):
        self.check("clang++", "c++")


if __name__ == "__main__":
    main()
