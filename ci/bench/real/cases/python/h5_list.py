"""Usage: h5_list.py ok|leak STEPS PAUSE. With leak, Monitor.history keeps 80 kB a step."""

import sys
import time
from typing import Any

import h5py
import numpy

mode, steps, pause = sys.argv[1], int(sys.argv[2]), float(sys.argv[3])


class Monitor:
    def __init__(self) -> None:
        self.history: list[Any] = []

    def diagnose(self, field: Any) -> None:
        energy = field * field
        if mode == "leak":
            self.history.append(energy)


state, monitor = numpy.random.rand(10_000), Monitor()
with h5py.File("state.h5", "w") as file:
    dataset = file.create_dataset("state", state.shape, "f8")
    for _ in range(steps):
        state = state * 0.999 + numpy.roll(state, 1) * 0.001
        monitor.diagnose(state)
        dataset[...] = state
        time.sleep(pause)
