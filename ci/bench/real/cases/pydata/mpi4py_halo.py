"""Usage: mpi4py_halo.py STEPS. Diffusion on a ring of ranks."""

import sys

import numpy
from mpi4py import MPI

world = MPI.COMM_WORLD
left, right = (world.rank - 1) % world.size, (world.rank + 1) % world.size
field, total = numpy.random.default_rng(world.rank).random(1002), numpy.zeros(1)
for _ in range(int(sys.argv[1])):
    requests = [world.Irecv(field[:1], left, 0), world.Irecv(field[-1:], right, 1)]
    requests += [world.Isend(field[-2:-1], right, 0), world.Isend(field[1:2], left, 1)]
    MPI.Request.Waitall(requests)
    field[1:-1] += 0.1 * numpy.diff(field, 2)
    world.Allreduce(field[1:-1].sum(keepdims=True), total)
