"""An installed prefix after it has been moved, and memslope as part of someone else's build."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from languages import succeed, tool
from support import BUILD, SOURCE, CommandTest, main

OUTSIDE = SOURCE / "harness/tests/fixtures/outside"


def build_and_test(build, *options):
    generator = ["-G", "Ninja"] if shutil.which("ninja") else []
    succeed("cmake", "-S", OUTSIDE, "-B", build, *generator, *options)
    succeed("cmake", "--build", build, "--parallel", 2)
    output = succeed("ctest", "--output-on-failure", cwd=build)
    return set(re.findall(r"Test +#\d+: (\S+) .* Passed", output)) - {"fortran"}


class MovedPrefix(CommandTest):
    @classmethod
    def setUpClass(cls):
        if not (BUILD / "harness/install").exists():
            raise unittest.SkipTest("this build has MEMSLOPE_INSTALL off")
        scratch = tempfile.TemporaryDirectory(prefix="memslope-test.")
        cls.addClassCleanup(scratch.cleanup)
        first = Path(scratch.name) / "first"
        # The folder's own script, since the top one would replace the user's install manifest.
        script = BUILD / "harness/install/cmake_install.cmake"
        succeed("cmake", f"-DCMAKE_INSTALL_PREFIX={first}", "-P", script)
        cls.prefix = first.rename(first.with_name("moved here"))
        cls.command = cls.prefix / "bin/memslope"

    def test_has_every_helper(self):
        helpers = [sorted(os.listdir(root / "lib/memslope")) for root in (self.prefix, BUILD)]
        self.assertEqual(*helpers)

    def test_an_outside_project_finds_the_package(self):
        passed = build_and_test(self.folder / "build", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.assertEqual(passed, {"clean", "leak"})

    def test_compiles_a_case_with_its_own_header(self):
        self.assertIn("flat", succeed(self.command, "run", OUTSIDE / "loop.c", cwd=self.folder))

    def test_pkg_config_finds_the_header(self):
        environment = {**os.environ, "PKG_CONFIG_PATH": str(self.prefix / "lib/pkgconfig")}
        (flag,) = shlex.split(succeed("pkg-config", "--cflags", "memslope", env=environment))
        self.assertEqual(Path(flag.removeprefix("-I")).resolve(), self.prefix.resolve() / "include")

    def options_by_command(self):
        commands = re.findall(r"^  ([a-z]+) ", succeed(self.command, "--help"), re.MULTILINE)
        self.assertIn("run", commands)
        helps = {name: succeed(self.command, name, "--help") for name in commands}
        pattern = re.compile(r"^  (?:-\w, )?(--[\w-]+)", re.MULTILINE)
        return {name: set(pattern.findall(text)) for name, text in helps.items()}

    def test_the_man_page_has_every_option(self):
        page = (self.prefix / "share/man/man1/memslope.1").read_text().replace("\\-", "-")
        for command, options in self.options_by_command().items():
            section = page.split(f".SH MEMSLOPE {command.upper()}\n")[1].split(".SH ")[0]
            self.assertEqual(set(re.findall(r"\.TP\n\S*?(?:-\w, )?(--[\w-]+)", section)), options)

    def complete(self, *words):
        script = """source "$0"; COMP_WORDS=(memslope "$@"); COMP_CWORD=$#; _memslope
                    echo "${COMPREPLY[@]}" """
        path = self.prefix / "share/bash-completion/completions/memslope"
        return set(succeed(tool("bash", "bash"), "-c", script, path, *words).split())

    def test_bash_completes_commands_options_and_metrics(self):
        for command, options in self.options_by_command().items():
            self.assertIn(command, self.complete(command[:2]))
            self.assertEqual(self.complete(command, "--"), options | {"--help"})
        self.assertEqual(self.complete("run", "--gate", "rs"), {"rss"})
        self.assertEqual(self.complete("run", "--ignore", "=", "he"), {"heap"})
        self.assertEqual(self.complete("run", "--", "./app", "--tick"), set())


class Fetched(CommandTest):
    def repository(self):
        """Of the files as they are now, and without the tests and reproducers: none may be used."""
        copy = self.folder / "memslope"
        shutil.copytree(
            SOURCE / "harness", copy / "harness", ignore=shutil.ignore_patterns("tests")
        )
        shutil.copy(SOURCE / "CMakeLists.txt", copy)
        git = [tool("git", "git"), "-C", copy, "-c", "user.name=test", "-c", "user.email=test@test"]
        succeed(*git, "init", "--initial-branch=main")
        succeed(*git, "add", ".")
        succeed(*git, "-c", "commit.gpgsign=false", "commit", "-m", "Copy")
        return copy.as_uri()

    def test_a_missing_dependency_is_named_and_can_be_done_without(self):
        build, bare = self.folder / "build", {**os.environ, "PKG_CONFIG_LIBDIR": str(self.folder)}
        bare.pop("PKG_CONFIG_PATH", None)
        configure = ["cmake", "-S", OUTSIDE, "-B", build, "-DURL=unused"]
        configure += [f"-DFETCHCONTENT_SOURCE_DIR_MEMSLOPE={SOURCE}", "-DCMAKE_Fortran_COMPILER="]
        done = subprocess.run(configure, env=bare, capture_output=True, text=True, check=False)
        self.assertNotEqual(done.returncode, 0)
        for word in "libjansson-dev", "elfutils-devel", "libarchive-dev", "MEMSLOPE_OPTIONAL":
            self.assertIn(word, done.stderr)

        succeed(*configure, "-DMEMSLOPE_OPTIONAL=ON", env=bare)
        succeed("cmake", "--build", build)
        output = succeed("ctest", "-V", cwd=build)
        self.assertIn("skipped: memslope needs jansson", output)
        self.assertEqual(output.count("(Skipped)"), 2)

    def test_an_outside_project_fetches_memslope(self):
        build = self.folder / "build"
        options = ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS_DEBUG=-O0"]
        options += ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", f"-DURL={self.repository()}"]
        self.assertEqual(build_and_test(build, *options), {"clean", "leak"})

        commands = json.loads((build / "compile_commands.json").read_text())
        (own,) = [
            entry["command"] for entry in commands if entry["file"] == str(OUTSIDE / "loop.c")
        ]
        self.assertNotRegex(own, r" -(W|D|std)")
        succeed("cmake", "--install", build, "--prefix", self.folder / "prefix")
        self.assertFalse((self.folder / "prefix").exists())


if __name__ == "__main__":
    main()
