"""The marks, for run.sh: they go to memslope_meter.c, and do nothing where that is not loaded."""

import ctypes
import gc
import sys
from typing import NoReturn

_SPANS = 256  # the meter keeps the lowest level in each of up to so many


class _Meter:
    def __init__(self) -> None:
        self.calls = ctypes.PyDLL(None)
        self.is_loaded = hasattr(self.calls, "meter_tick")
        self.planned = self.ticks = self.due = 0

    def tidy(self) -> None:
        """Cyclic garbage is no leak, and nor is the cache of type attributes."""
        self.due = self.ticks + max(self.planned, self.ticks) // _SPANS
        if gc.isenabled():
            gc.collect()
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()


_meter = _Meter()


def begin(iterations: int) -> int:
    if _meter.is_loaded:
        _meter.calls.meter_begin.restype = ctypes.c_long
        _meter.tidy()
        iterations = _meter.planned = int(_meter.calls.meter_begin(ctypes.c_long(iterations)))
    return iterations


def tick() -> None:
    if _meter.is_loaded:
        _meter.ticks += 1
        if _meter.ticks >= _meter.due:
            _meter.tidy()
        _meter.calls.meter_tick()


def phase(name: str) -> None:
    """The meter has no phases."""


def gauge(name: str, value: int) -> None:
    if _meter.is_loaded:
        text = str(name).encode(errors="backslashreplace")
        _meter.calls.meter_gauge(text, ctypes.c_longlong(int(value)))


def skip(reason: str) -> NoReturn:
    print(f"skipped: {reason}", file=sys.stderr)
    sys.exit(77)
