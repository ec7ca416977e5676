"""Seeded memory series whose truth is known.

A shape is an endless process. Value 0 is the level before the loop, and value i the level after
iteration i. `scale` places its events, so that a longer run continues the same process. Only
Random.random() is used: it is the one stream that Python keeps stable between versions.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, chain, count, repeat

PAGE = 4096
MEGABYTE = 1 << 20


@dataclass(frozen=True)
class Process:
    values: Iterator[float]
    slope: float | None = None  # the long-run growth per iteration, where it is constant
    quantum: int = 1


class Rng:
    def __init__(self, seed: str) -> None:
        self.unit: Callable[[], float] = random.Random(seed).random

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.unit()

    def size(self, low: int, high: int) -> int:
        """A log-uniform integer."""
        return round(low * math.pow(high / low, self.unit()))

    def normal(self) -> float:
        radius = math.sqrt(-2 * math.log(1 - self.unit()))
        return radius * math.cos(math.tau * self.unit())


Shape = Callable[[Rng, int], Process]


def leaking(shape: Shape, least: int, most: int) -> Shape:
    """The shape, with a steady leak added."""

    def with_leak(rng: Rng, scale: int) -> Process:
        process, slope = shape(rng, scale), rng.size(least, most)
        return Process((v + slope * i for i, v in enumerate(process.values)), slope)

    return with_leak


def paged(shape: Shape) -> Shape:
    def in_pages(rng: Rng, scale: int) -> Process:
        process = shape(rng, scale)
        return replace(process, values=(v // PAGE * PAGE for v in process.values), quantum=PAGE)

    return in_pages


def flat(_rng: Rng, _scale: int) -> Process:
    return Process(repeat(0))


def init_step(rng: Rng, _scale: int) -> Process:
    """The first call initialises the library."""
    return Process(chain([0], repeat(rng.size(64, 4 * MEGABYTE))))


def late_step(rng: Rng, scale: int) -> Process:
    """One lazy allocation."""
    size, at = rng.size(64, 4 * MEGABYTE), int(scale * rng.between(0.05, 0.95))
    return Process(chain(repeat(0, at), repeat(size)))


def pool_steps(rng: Rng, scale: int) -> Process:
    """A clean MPI loop: two pools each grow once, at any time."""
    a, b = (24576 if rng.unit() < 0.5 else MEGABYTE for _ in range(2))
    first, second = sorted(int(scale * rng.unit()) for _ in range(2))
    return Process(chain(repeat(0, first), repeat(a, second - first), repeat(a + b)))


def cache(rng: Rng, scale: int, fill: float) -> Process:
    """Fills at a steady rate until about fill * scale."""
    entry, full = rng.size(16, 4096), int(scale * fill * rng.between(0.9, 1.1))
    return Process(chain(range(0, entry * full, entry), repeat(entry * full)))


def early_cache(rng: Rng, scale: int) -> Process:
    return cache(rng, scale, rng.between(0.05, 0.4))


def coupon(rng: Rng, scale: int) -> Process:
    """Random keys from a finite set, each cached on first use."""
    keys, entry = rng.size(max(2, scale // 1000), max(2, scale // 8)), rng.size(16, 4096)

    def values() -> Iterator[float]:
        seen: set[int] = set()
        while True:
            yield entry * len(seen)
            seen.add(int(rng.unit() * keys))

    return Process(values())


def sawtooth(rng: Rng, scale: int) -> Process:
    """Garbage, collected at jittered intervals."""
    period, garbage = rng.size(8, max(8, scale // 16)), rng.size(64, 4096)
    ages = (int(period * rng.between(0.8, 1.2)) for _ in count())
    return Process(chain.from_iterable(range(0, garbage * age, garbage) for age in ages))


def noise(rng: Rng, _scale: int) -> Process:
    sigma = rng.size(4096, 65536)
    return Process(sigma * rng.normal() for _ in count())


def ar1(rng: Rng, _scale: int) -> Process:
    """Noise that is correlated over 5 to 500 iterations."""
    phi, sigma = 1 - 1 / rng.size(5, 500), rng.size(1024, 32768)
    kick = sigma * math.sqrt(1 - phi * phi)
    kicks = (kick * rng.normal() for _ in count())
    return Process(accumulate(kicks, lambda v, k: phi * v + k, initial=sigma * rng.normal()))


def bounded_walk(rng: Rng, _scale: int) -> Process:
    """A queue whose depth walks between empty and a cap."""
    size, cap = rng.size(64, 4096), rng.size(16, 512)
    moves = (size if rng.unit() < 0.5 else -size for _ in count())
    return Process(accumulate(moves, lambda v, m: min(size * cap, max(0, v + m)), initial=0))


def shrinking(rng: Rng, scale: int) -> Process:
    total = rng.size(4096, 4 * MEGABYTE)
    return Process(chain((total * (1 - i / scale) for i in range(scale)), repeat(0)))


def periodic(rng: Rng, _scale: int, size: int, period: int) -> Process:
    phase = int(rng.unit() * period)
    return Process((size * (i // period) for i in count(phase)), size / period)


def staircase(rng: Rng, scale: int, chunk: int) -> Process:
    """One object is lost per iteration, from a pool that grows a chunk at a time."""
    return periodic(rng, scale, rng.size(16, 1024) * chunk, chunk)


def random_leak(rng: Rng, size: int, chance: float) -> Process:
    steps = (size * (rng.unit() < chance) for _ in count())
    return Process(accumulate(steps, initial=0), size * chance)


def rare_poisson(rng: Rng, _scale: int) -> Process:
    return random_leak(rng, 64, 0.01)


def sparse_random(rng: Rng, scale: int) -> Process:
    """An error path that is taken 12 to 80 times in a run, on average."""
    return random_leak(rng, rng.size(16, 65536), rng.size(12, 80) / scale)


def bursts(rng: Rng, scale: int) -> Process:
    """Leaks while on. A run has 4 to 40 cycles, and each spell varies by half its length."""
    rate, cycle, duty = rng.size(8, 4096), scale / rng.size(4, 40), rng.between(0.1, 0.7)

    def steps() -> Iterator[int]:
        yield from repeat(0, int(cycle * (1 - duty) * rng.unit()))
        while True:
            yield from repeat(rate, round(cycle * duty * rng.between(0.5, 1.5)))
            yield from repeat(0, round(cycle * (1 - duty) * rng.between(0.5, 1.5)))

    return Process(accumulate(steps(), initial=0), rate * duty)


def table(rng: Rng, _scale: int, factor: float) -> Process:
    """A vector that grows by a factor when full: nearly always still, yet unbounded."""
    size, start = rng.size(8, 256), rng.size(4, 64)
    slots = accumulate(count(1), lambda n, i: int(n * factor) if i > n else n, initial=start)
    return Process(size * n for n in slots)


def quadratic(rng: Rng, _scale: int) -> Process:
    factor = rng.size(1, 1000) / 1000
    return Process(factor * i * i for i in count())


def logarithmic(rng: Rng, _scale: int) -> Process:
    factor = rng.size(256, 65536)
    return Process(factor * math.log1p(i) for i in count())


def late_leak(rng: Rng, scale: int) -> Process:
    """Starts when a reserve runs out."""
    slope, start = rng.size(1, 1024), int(scale * rng.between(0.1, 0.7))
    return Process(chain(repeat(0, start), count(0, slope)), slope)


CLEAN: dict[str, Shape] = {
    "flat": flat,
    "init_step": init_step,
    "late_step": late_step,
    "pool_steps": pool_steps,
    "cache_10": partial(cache, fill=0.1),
    "cache_40": partial(cache, fill=0.4),
    "cache_80": partial(cache, fill=0.8),
    "coupon": coupon,
    "sawtooth": sawtooth,
    "noise": noise,
    "rss_ar1": paged(ar1),
    "bounded_walk": bounded_walk,
    "shrinking": shrinking,
}

# Leaks with no randomness after their start, whose slope can be known exactly.
EXACT: dict[str, Shape] = {
    "linear_1b": leaking(init_step, 1, 1),
    "rare_periodic": partial(periodic, size=64, period=100),
    "page_per_1000": paged(partial(periodic, size=PAGE, period=1000)),
    "megabyte_per_1800": partial(periodic, size=MEGABYTE, period=1800),
    "staircase_64": partial(staircase, chunk=64),
    "staircase_1024": partial(staircase, chunk=1024),
    "late_leak": late_leak,
    "cache_then_leak": leaking(early_cache, 1, 64),
    "step_and_leak": leaking(late_step, 1, 64),
}

GROWING: dict[str, Shape] = {
    **EXACT,
    "rare_poisson": rare_poisson,
    "sparse_random": sparse_random,
    "bursts": bursts,
    "doubling": partial(table, factor=2),
    "growth_x1.5": partial(table, factor=1.5),
    "quadratic": quadratic,
    "sawtooth_rising": leaking(sawtooth, 1, 64),
    "noise_leak": leaking(noise, 16, 256),
    "rss_ar1_leak": paged(leaking(ar1, 16, 256)),
}

# A cache that is not yet full is a leak, and logarithmic growth is a cache that is nearly full.
UNDECIDABLE: dict[str, Shape] = {
    "cache_beyond": partial(cache, fill=2.0),
    "logarithmic": logarithmic,
}

SHAPES = CLEAN | GROWING | UNDECIDABLE


def start(shape: str, seed: int, scale: int) -> Process:
    return SHAPES[shape](Rng(f"{shape}/{seed}"), scale)


def survey_ticks(seed: int, iterations: int) -> list[int]:
    """Ticks like those at which the tracker reads the kernel's metrics."""
    rng, ticks, tick = Rng(f"survey/{seed}"), [], 1
    while tick < iterations:
        ticks.append(tick)
        stride = min(tick / 32, iterations / 128)
        tick += max(1, round(stride * rng.between(0.5, 1.5)))
    return [*ticks, iterations]
