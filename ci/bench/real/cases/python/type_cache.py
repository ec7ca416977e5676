"""A slow loop that keeps nothing, while CPython's cache of type attributes fills."""

import os
import time

import memslope

# Without memslope there is no budget to use up, and --truth need not wait.
pause = 0 if "WITNESS_LOG" in os.environ else 0.2

for _ in range(memslope.begin(1000)):
    time.strptime("2020", "%Y")
    time.sleep(pause)
    memslope.tick()
