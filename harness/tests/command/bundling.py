"""What the tests of bundles share."""

import json
import subprocess
import tarfile
import tempfile
from pathlib import Path

from support import CommandTest


class BundleTest(CommandTest):
    def keep(self, name, *words, status, **options):
        """Measures, and saves the result under this name."""
        result = self.measure(*words, status=status, **options).result
        (self.folder / name).write_text(json.dumps(result))
        return result

    def unpack(self, *results, env=None):
        """Bundles these files, and returns the bundle's folder, unpacked where nothing else is."""
        self.packing = self.memslope("bundle", *results, "-o", "bug.tar.gz", status=0, env=env)
        place = Path(tempfile.mkdtemp(prefix="empty folder.", dir=self.folder))
        with tarfile.open(self.folder / "bug.tar.gz") as archive:
            self.members = archive.getmembers()
        subprocess.run(["tar", "xzf", self.folder / "bug.tar.gz"], cwd=place, check=True)
        self.assertEqual([path.name for path in place.iterdir()], ["bug"])
        return place / "bug"

    def run_script(self, bundle, *words, status, env=None):
        """Runs run.sh with the system's programs alone, and returns what it printed."""
        done = subprocess.run(
            ["./run.sh", *map(str, words)],
            cwd=bundle,
            env={"PATH": "/usr/bin:/bin", "HOME": str(self.folder), **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout
