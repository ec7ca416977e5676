"""Usage: arenas.py TASKS. One thread at a time needs 40 MB, and its arena keeps that much."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy

THREADS = 14
latest = {}


def task(thread: int) -> None:
    parts = [numpy.ones(5000) for _ in range(1000)]
    latest[thread] = numpy.ones(6000)  # lies above the parts, so the arena cannot shrink
    parts.clear()


pools = [ThreadPoolExecutor(1) for _ in range(THREADS)]
for index in range(int(sys.argv[1])):
    pools[index % THREADS].submit(task, index % THREADS).result()
