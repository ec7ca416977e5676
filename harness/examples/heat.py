"""A job with no marks: it spreads heat over a plate for 20 s, and records a few numbers each step.

Each record keeps a whole array alive. With "clean" it does not. See docs/guide/job.md.
"""

import sys
import time
from typing import Any

import numpy


class Monitor:
    def __init__(self) -> None:
        self.history: list[object] = []

    def record(self, field: Any) -> None:
        energy = field * field
        row = energy[100, 100:110]
        self.history.append(row.copy() if "clean" in sys.argv else row)


def main() -> None:
    monitor = Monitor()
    field = numpy.zeros((200, 200))
    field[100, 100] = 1000
    for _ in range(400):
        around = field[:-2, 1:-1] + field[2:, 1:-1] + field[1:-1, :-2] + field[1:-1, 2:]
        field[1:-1, 1:-1] = around / 4
        monitor.record(field)
        time.sleep(0.05)  # in place of a real solver's work


if __name__ == "__main__":
    main()
