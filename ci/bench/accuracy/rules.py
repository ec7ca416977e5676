"""The rules that the benchmark compares: memslope's own C code, and two from the textbooks."""

from __future__ import annotations

import math
import statistics
import subprocess
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

SIGMAS = 1.96
THEIL_SEN_POINTS = 128  # it takes quadratic time, so it sees an even sample


@dataclass(frozen=True)
class Answer:
    verdict: str
    slope: float
    low: float
    high: float  # for a pass, the growth that the rule says it could have missed
    next_count: int = 0  # of memslope's search; 0 if it ends here


def least_squares(values: Sequence[int]) -> Answer:
    """Growing if the slope passes a t-test."""
    times, levels = range(1, len(values)), values[1:]
    slope, intercept = statistics.linear_regression(times, levels)
    n = len(levels)
    residual = math.dist(levels, [intercept + slope * time for time in times])
    margin = SIGMAS * residual / math.sqrt((n - 2) * n * (n * n - 1) / 12)
    return Answer("growing" if slope > margin else "flat", slope, slope - margin, slope + margin)


def theil_sen(values: Sequence[int]) -> Answer:
    """The median slope of all pairs; growing if it is positive and passes Mann-Kendall's test."""
    points = [(i, values[i]) for i in range(1, len(values), len(values) // THEIL_SEN_POINTS)]
    slopes = sorted((w - v) / (j - i) for (i, v), (j, w) in combinations(points, 2))
    n, middle = len(points), len(slopes) // 2
    reach = math.ceil(SIGMAS * math.sqrt(n * (n - 1) * (2 * n + 5) / 18) / 2)
    balance = sum((slope > 0) - (slope < 0) for slope in slopes)
    verdict = "growing" if balance > 2 * reach and slopes[middle] > 0 else "flat"
    return Answer(verdict, slopes[middle], slopes[middle - reach], slopes[middle + reach])


class Memslope:
    """A running copy of harness/tests/accuracy/judge.c."""

    def __init__(self, program: str, budget: int) -> None:
        self.budget = budget
        self.process = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def judge(
        self, values: Sequence[int], ticks: Sequence[int], quantum: int, spent: int = 0
    ) -> Answer:
        assert self.process.stdin and self.process.stdout
        request = array("q", [quantum, len(ticks), values[0], self.budget, spent])
        request.extend(ticks)
        request.extend(map(values.__getitem__, ticks))
        self.process.stdin.write(request.tobytes())
        self.process.stdin.flush()
        verdict, slope, low, high, count = self.process.stdout.readline().decode().split()
        return Answer(verdict, float(slope), float(low), float(high), int(count))

    def close(self) -> None:
        self.process.communicate()
