"""Scatters pickled tasks, and gathers their results."""

import memslope
from mpi4py import MPI

world = MPI.COMM_WORLD
for step in range(memslope.begin(1000)):
    task = world.scatter([{"step": step, "items": list(range(50))}] * world.size)
    results = world.gather({"rank": world.rank, "sum": sum(task["items"])})
    memslope.tick()
