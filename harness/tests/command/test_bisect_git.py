"""scan and bisect through real commits."""

import shutil
import subprocess

from hindrances import read_only
from planted_library import BROKEN, CC, HEADER, SHORT, LibraryTest, boundaries, column, leaking
from support import MEMSLOPE, main

CLEAN, LEAKY = leaking(0), leaking(100)

# The test's cache has a space and a quote in its path, so each way of quoting {prefix} counts.
BUILD = (
    """mkdir {prefix}/lib "{prefix}/include" && cp pool.h '{prefix}/include' && """
    f"{CC} -w -shared -fPIC pool.c -o {{prefix}}/lib/libpool.so"
)


class History(LibraryTest):
    def setUp(self):
        if not shutil.which("git"):
            self.skipTest("git is not installed")
        super().setUp()
        self.repository = self.write("pool/pool.h", HEADER).parent
        self.environment.update(GIT_CONFIG_GLOBAL="/dev/null", GIT_CONFIG_NOSYSTEM="1")
        self.git("init", "-q")
        self.git("checkout", "-qb", "main")
        self.count = 0

    def git(self, *words):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        return subprocess.check_output(
            ["git", *identity, *words], cwd=self.repository, env=self.environment, text=True
        ).strip()

    def commit(self, source=None):
        """Without a source, one that leaves the library as it is."""
        self.count += 1
        self.write("pool/pool.c" if source else f"pool/note{self.count}", source or "")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", f"Change {self.count}")
        return self.git("rev-parse", "HEAD")

    def bisect(self, *words, command="bisect", **options):
        return self.hunt(command, "--git", "pool", "--build", BUILD, *words, **options)

    def snapshot(self):
        files = sorted(path for path in self.repository.rglob("*") if path.is_file())
        return [(path, path.read_bytes()) for path in files]

    def test_the_commit_is_found_and_the_checkout_is_untouched(self):
        sources = [CLEAN] * 7 + [BROKEN, BROKEN, CLEAN, CLEAN] + [LEAKY] * 5
        commits = [self.commit(source) for source in sources]
        self.git("tag", "-am", "First", "v1", commits[0])
        self.write("pool/pool.c", "staged")
        self.git("add", "pool.c")
        self.write("pool/pool.c", "unsaved work")
        before = self.snapshot()

        env = {"GIT_DIR": str(self.repository / ".git")}  # as under a hook
        run = self.bisect("--from", "v1", "--to", "main", env=env)
        self.assertEqual(boundaries(run), [("introduced", commits[10], commits[11])])
        self.assertIn("skipped", column(run, "verdict"))
        self.assertLessEqual(len(run.result["versions"]), 8)
        self.assertRegex(run.stdout, rf"introduced in {commits[11][:7]}\w* Change 12")
        self.assertEqual(self.snapshot(), before)

        again = self.bisect("--from", "HEAD", "--to", ":/Change 1\n")
        self.assertEqual(boundaries(again), boundaries(run))
        self.assertNotIn(False, column(again, "cached"))

    def test_unbuildable_commits_widen_a_fix(self):
        commits = [self.commit(source) for source in (BROKEN, LEAKY, BROKEN, BROKEN, CLEAN)]
        run = self.bisect("--from", commits[0])
        self.assertEqual(boundaries(run), [("fixed", commits[1], commits[4])])
        self.assertEqual(run.result["boundaries"][0]["between"], commits[2:4])
        self.assertRegex(run.stdout, r"Change 3 was skipped: the build exited .* pool.c:1:1: error")

    def test_a_merged_branch_is_searched(self):
        start = self.commit(CLEAN)
        self.git("checkout", "-qb", "topic")
        topic = [self.commit(), self.commit(LEAKY), self.commit()]
        self.git("checkout", "-q", "main")
        mainline = self.commit()
        self.git("merge", "-q", "-m", "Merge topic", "topic")
        self.commit()

        for first in (start, mainline):
            run = self.bisect("--from", first)
            self.assertEqual(boundaries(run), [("introduced", topic[0], topic[1])])
            self.assertRegex(run.stdout, r"merged by \w+ Merge topic")

    def test_ends_on_different_branches(self):
        self.commit(LEAKY)
        self.git("checkout", "-qb", "release")
        release = [self.commit(), self.commit(CLEAN), self.commit()]
        self.git("checkout", "-q", "main")
        self.commit()

        expected = [("fixed", release[0], release[1])]
        self.assertEqual(boundaries(self.bisect("--from=release", "--to=main")), expected)
        self.assertEqual(boundaries(self.bisect("--from=main", "--to=release")), expected)
        run = self.bisect("--from=release", command="scan", status=2)
        self.assertIn("not an ancestor", run.stderr)

    def test_tags_are_scanned_from_a_url(self):
        for tag, source in (("v1", CLEAN), ("v2", LEAKY)):
            self.git("tag", tag, self.commit(source))
        words = ("--git", self.repository.as_uri(), "--build", BUILD, "--versions=v1,v2")
        self.assertEqual(boundaries(self.hunt("scan", *words)), [("introduced", "v1", "v2")])
        self.assertIn("no commit, branch or tag 'v3'", self.bisect("--from=v3", status=2).stderr)

    def test_a_killed_build_is_not_taken_for_a_finished_one(self):
        self.commit(LEAKY)
        flag = self.folder / "killed"
        # The build's grandparent is memslope: between them is the process that watches it.
        kill = f"if mkdir {flag}; then kill -9 $(cut -d' ' -f4 /proc/$PPID/stat); exit 1; fi"
        words = ("--git=pool", "--build", f"mkdir {{prefix}}/half; {kill}; {BUILD}")
        self.hunt("scan", *words, status=-9)
        self.assertEqual(list(self.cache.rglob("pool.c")), [])
        self.assertEqual(column(self.hunt("scan", *words), "verdict"), ["growing"])

    def test_a_read_only_cache_serves_what_it_has_built(self):
        for source in CLEAN, LEAKY:
            self.commit(source)
        self.bisect("--versions=main", command="scan")
        run = self.bisect(status=3, **read_only(self, self.cache))
        self.assertEqual(column(run, "verdict"), ["skipped", "growing"])
        self.assertRegex(column(run, "reason")[0], "cannot write to the cache .*Permission denied")

    def test_two_searches_share_one_build(self):
        self.commit(LEAKY)
        build = f"echo built >> $BUILDS; {BUILD}"
        env = {"BUILDS": str(self.folder / "builds")}
        words = ("scan", *SHORT, "--git=pool", "--build", build, "case.c")
        for process in [self.start(*words, env=env) for _ in range(2)]:
            self.assertIn("growing", self.finish(process, 0).stdout)
        self.assertEqual((self.folder / "builds").read_text(), "built\n")

    def test_git_bisect_run(self):
        commits = [self.commit(source) for source in (CLEAN, CLEAN, BROKEN, CLEAN, LEAKY, LEAKY)]
        self.git("bisect", "start", commits[-1], commits[0])
        words = ("--git-bisect", *SHORT, "--cflags=-I.", "--libs=pool.c", "../case.c")
        self.git("bisect", "run", MEMSLOPE, "run", *words)
        self.assertEqual(self.git("rev-parse", "bisect/bad"), commits[4])


if __name__ == "__main__":
    main()
