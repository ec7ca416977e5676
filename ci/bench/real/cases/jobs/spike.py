"""Usage: spike.py STEPS COLUMNS. The middle step makes a temporary of 64 kB for each column."""

import sys
import time

import numpy

steps, columns = map(int, sys.argv[1:])
state = numpy.ones(100_000)
for step in range(steps):
    state = state * 1.0
    time.sleep(0.01)
    if step == steps // 2:
        numpy.outer(state[:8000], state[:columns]).sum()
