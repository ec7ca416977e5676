"""pools.py fork|spawn|forkserver pool|futures leak|clean: the parent ticks, a worker works."""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor

import memslope

kept: list[bytearray] = []


def work(keeps: bool) -> None:
    block = bytearray(100_000)
    if keeps:
        kept.append(block)


def main(method: str, kind: str, task: str) -> None:
    context = multiprocessing.get_context(method)
    if kind == "pool":
        with context.Pool(1) as pool:
            for _ in range(memslope.begin(200)):
                pool.apply(work, (task == "leak",))
                memslope.tick()
    else:
        with ProcessPoolExecutor(1, context) as executor:
            for _ in range(memslope.begin(200)):
                executor.submit(work, task == "leak").result()
                memslope.tick()


if __name__ == "__main__":
    main(*sys.argv[1:])
