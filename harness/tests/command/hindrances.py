"""A full disk, a closed pipe and read-only folders, as options for starting the command."""

import ctypes
import os
import resource

PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1


def file_size_limit(size):
    """No file can grow beyond it, as on a disk that is full."""
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


def closed_pipe(test):
    reading, writing = os.pipe()
    os.close(reading)
    test.addCleanup(os.close, writing)
    return writing


def obey_permissions():
    """Takes from root the right to write anywhere, and leaves it able to read this build."""
    ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0)


def read_only(test, folder):
    """Makes the tree read-only until the test ends, for root too."""
    paths = [folder, *(path for path in folder.rglob("*") if not path.is_symlink())]
    for path in paths:
        test.addCleanup(path.chmod, path.stat().st_mode)
        path.chmod(path.stat().st_mode & ~0o222)
    return {"preexec_fn": obey_permissions}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
