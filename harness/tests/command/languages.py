"""Compilers and interpreters for the tests of other languages than C."""

import functools
import shutil
import subprocess
import sys
import unittest

from support import SOURCE

BINDINGS = SOURCE / "harness/bindings"
EXAMPLES = SOURCE / "harness/examples"
UNMARKED = SOURCE / "harness/tests/programs/unmarked"
PYTHON_ENVIRONMENT = {"PYTHONPATH": str(BINDINGS), "PYTHONDONTWRITEBYTECODE": "1"}


def tool(name, package):
    """Skips the test if it is not installed."""
    if not shutil.which(name):
        raise unittest.SkipTest(f"{name} is not installed (apt: {package})")
    return name


def succeed(*words, **options):
    """Returns the command's output, which is also the message if it fails."""
    words = [str(word) for word in words]
    done = subprocess.run(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False, **options
    )
    if done.returncode != 0:
        raise AssertionError(f"{' '.join(words)} exited with {done.returncode}:\n{done.stdout}")
    return done.stdout


@functools.cache
def python_with(module):
    """The system's packages belong to /usr/bin/python3, which may not be the one running this."""
    finder = f"import importlib.util as u; raise SystemExit(not u.find_spec('{module}'))"
    for python in (sys.executable, "/usr/bin/python3"):
        if shutil.which(python) and subprocess.call([python, "-c", finder]) == 0:
            return python
    raise unittest.SkipTest(f"{module} is not installed (apt: python3-{module})")
