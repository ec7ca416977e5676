"""Marks that tell memslope where a Python program's loop is.

    import memslope

    for _ in range(memslope.begin(1000)):
        read_one_file()
        memslope.tick()

Run it as `memslope run script.py`, which finds this file. To run the script without memslope, copy
the file next to it: the marks then do nothing, except that skip() exits.
"""

import ctypes
import sys
from typing import NoReturn, Optional

__all__ = ["begin", "gauge", "phase", "skip", "tick"]

_HOOKS_NAME = b"MEMSLOPE_HOOKS_V1"
_HOOKS_SIGNATURE = b"\x7fmemslope hooks"


class _Hooks(ctypes.Structure):
    """struct memslope_hooks. The calls keep the GIL, which the tracker needs to collect garbage."""

    _fields_ = (
        ("signature", ctypes.c_char * 16),
        ("begin", ctypes.PYFUNCTYPE(ctypes.c_long, ctypes.c_long)),
        ("tick", ctypes.PYFUNCTYPE(None)),
        ("phase", ctypes.PYFUNCTYPE(None, ctypes.c_char_p)),
        ("gauge", ctypes.PYFUNCTYPE(None, ctypes.c_char_p, ctypes.c_longlong)),
        ("skip", ctypes.PYFUNCTYPE(None, ctypes.c_char_p)),
    )


def _find_hooks() -> Optional[_Hooks]:
    """The tracker answers C's getenv() with its table; os.environ would not ask it."""
    if sys.platform != "linux":
        return None
    getenv = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)(("getenv", ctypes.CDLL(None)))
    answer = getenv(_HOOKS_NAME)
    if answer and ctypes.string_at(answer) == _HOOKS_SIGNATURE:
        return _Hooks.from_address(answer)
    return None


def _encode(text: str) -> bytes:
    return str(text).encode(errors="backslashreplace")


_hooks = _find_hooks()


def begin(iterations: int) -> int:
    """The loop starts. Returns how many iterations to run: memslope's count, else the argument."""
    return int(_hooks.begin(iterations)) if _hooks else iterations


def tick() -> None:
    """One iteration is complete."""
    if _hooks:
        _hooks.tick()


def phase(name: str) -> None:
    """What follows is reported under this name. Phases of one name are summed."""
    if _hooks:
        _hooks.phase(_encode(name))


def gauge(name: str, value: int) -> None:
    """Sets a counter of the program's own. It is read at every tick, and judged like any metric."""
    if _hooks:
        _hooks.gauge(_encode(name), int(value))


def skip(reason: str) -> NoReturn:
    """The test cannot run here: prints the reason and exits with status 77."""
    if _hooks:
        _hooks.skip(_encode(reason))
    print(f"skipped: {reason}", file=sys.stderr)
    sys.exit(77)
