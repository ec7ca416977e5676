"""Usage: stages.py ok|leak STEPS. With leak, the middle stage keeps 5 MB a second until it ends."""

import sys
import time
from typing import Any

import numpy

PAUSE = 0.02
mode, steps = sys.argv[1], int(sys.argv[2])


def load() -> list[Any]:
    blocks = []
    for _ in range(100):
        blocks.append(numpy.ones(125_000))
        time.sleep(PAUSE)
    return blocks


def solve(blocks: list[Any]) -> None:
    kept = []
    for step in range(steps):
        residual = blocks[step % len(blocks)][:12_500] * 2
        time.sleep(PAUSE)
        if mode == "leak":
            kept.append(residual)


def write(blocks: list[Any]) -> None:
    for block in blocks * 2:
        (block[:62_500] + 1).sum()
        time.sleep(PAUSE)


data = load()
solve(data)
write(data)
