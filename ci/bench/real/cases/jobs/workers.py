"""Usage: workers.py ok|leak|recycle TASKS. With recycle the workers leak, but are soon replaced."""

import multiprocessing
import sys
import time

import numpy

mode, tasks = sys.argv[1], int(sys.argv[2])
cache = {}


def work(task: int) -> float:
    values = numpy.random.rand(20_000)
    time.sleep(0.012)
    if mode != "ok":
        cache[task] = numpy.sort(values)
    return float(values.sum())


lifetime = 75 if mode == "recycle" else None
with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=lifetime) as pool:
    sum(pool.imap_unordered(work, range(tasks)))
