"""A small library with a planted leak, for the tests of compiling, scan and bisect."""

import os
import subprocess

from support import CommandTest

CC = os.environ.get("CC", "cc")
SHORT = ("--iterations", "512", "--no-stacks")
HEADER = "void pool_step(void);\n"
BROKEN = "this is not C\n"
CASE = """\
#include <memslope.h>
#include <pool.h>

int main(void)
{
    for (long n = memslope_begin(100); n > 0; n--) {
        pool_step();
        memslope_tick();
    }
}
"""


def leaking(size):
    """Its source, which keeps that many bytes a step."""
    body = f"malloc({size})" if size else "free(malloc(1))"
    return f"#include <stdlib.h>\nvoid pool_step(void) {{ {body}; }}\n"


def boundaries(run):
    return [(one["kind"], one["before"], one["after"]) for one in run.result["boundaries"]]


def column(run, key):
    return [version.get(key) for version in run.result["versions"]]


class LibraryTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.cache = self.folder / "a user's cache"
        self.environment["XDG_CACHE_HOME"] = str(self.cache)
        self.write("case.c", CASE)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def install(self, name, source, lib="lib", flags=()):
        """Makes a prefix, and returns its name."""
        self.write(f"{name}/include/pool.h", HEADER)
        (self.folder / name / lib).mkdir(exist_ok=True)
        library = self.folder / name / lib / "libpool.so"
        command = [CC, "-w", "-shared", "-fPIC", "-xc", "-", "-o", library, *flags]
        subprocess.run(command, input=source, text=True, check=True)
        return name

    def prefixes(self, *sources):
        """The options for prefixes v0, v1, ...; None is one that has lost its library."""
        for number, source in enumerate(sources):
            if source is None:
                self.write(f"v{number}/include/pool.h", HEADER)
            else:
                self.install(f"v{number}", source)
        return [f"--prefix=v{number}" for number in range(len(sources))]

    def hunt(self, command, *words, status=0, length=SHORT, **options):
        words = (command, "--json", "result.json", *length, "case.c", *words)
        return self.memslope(*words, status=status, **options)
