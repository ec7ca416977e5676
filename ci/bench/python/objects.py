"""Usage: objects.py WORKLOAD STEPS. Python that does little but make and drop objects."""

from __future__ import annotations

import json
import sys
from dataclasses import dataclass
from typing import Any

import memslope


@dataclass
class Particle:
    name: str
    position: tuple[float, float, float]
    tags: list[int]

    def moved(self, step: float) -> Particle:
        x, y, z = self.position
        return Particle(self.name, (x + step, y * step, z - step), [*self.tags])


def records() -> None:
    particles = [Particle(f"p{n}", (n, n / 2, n / 3), [n, n + 1000]) for n in range(1000)]
    cells: dict[int, list[Particle]] = {}
    for particle in particles:
        cells.setdefault(particle.tags[1] % 97, []).append(particle.moved(0.5))
    sorted((len(cell), cell[0].name.upper()) for cell in cells.values())


def text() -> None:
    rows = [{"id": n, "name": f"row {n}", "values": [n / 7, n * 1000]} for n in range(500)]
    for row in json.loads(json.dumps(rows)):
        "-".join(word.title() for word in row["name"].split())


def grow(depth: int) -> Any:
    if depth == 0:
        return [depth]
    left = grow(depth - 1)
    return {"left": left, "right": grow(depth - 1)}


def trees() -> None:
    grow(12)


WORKLOADS = {"records": records, "text": text, "trees": trees}

for _ in range(memslope.begin(int(sys.argv[2]))):
    WORKLOADS[sys.argv[1]]()
    memslope.tick()
