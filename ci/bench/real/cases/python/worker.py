"""The parent ticks, and its worker keeps 100 kB a task."""

import multiprocessing

import memslope

kept = []


def work() -> None:
    kept.append(bytearray(100_000))


with multiprocessing.get_context("fork").Pool(1) as pool:
    for _ in range(memslope.begin(200)):
        pool.apply(work)
        memslope.tick()
