"""Usage: ext_leak.py STEPS, on two ranks. Rank 1 calls ext.c, which loses 8 kB and 4 kB a step."""

import sys

import ext
import numpy
from mpi4py import MPI

own, total = numpy.ones(1000), numpy.empty(1000)
for _ in range(int(sys.argv[1])):
    MPI.COMM_WORLD.Allreduce(own, total)
    if MPI.COMM_WORLD.rank == 1:
        ext.smooth(total)
        ext.plan()
