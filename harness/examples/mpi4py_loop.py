"""Commits a datatype at every step. mpi4py never frees one by itself; with "clean" this does.

memslope run --launcher 'mpiexec -n 2' -- python3 mpi4py_loop.py
"""

import sys
from array import array

import memslope
from mpi4py import MPI


def main() -> None:
    row = array("d", range(8))
    for _ in range(memslope.begin(1000)):
        row_type = MPI.DOUBLE.Create_contiguous(len(row)).Commit()
        MPI.COMM_WORLD.Bcast([row, 1, row_type])
        if "clean" in sys.argv:
            row_type.Free()
        memslope.tick()


if __name__ == "__main__":
    main()
