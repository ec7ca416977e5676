"""Rewrites a dataset at every step, and keeps each Dataset object. With "clean" it keeps none.

memslope run -- python3 h5py_loop.py
memslope run --tick-on H5Dwrite -- python3 h5py_loop.py
"""

import sys

import h5py
import memslope


def main() -> None:
    kept = []
    with h5py.File("state.h5", "w", driver="core", backing_store=False) as file:
        file.create_dataset("state", (16,), "f8")
        for step in range(memslope.begin(1000)):
            dataset = file["state"]
            dataset[0] = step
            if "clean" not in sys.argv:
                kept.append(dataset)
            memslope.tick()


if __name__ == "__main__":
    main()
