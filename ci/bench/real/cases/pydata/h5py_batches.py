"""Usage: h5py_batches.py STEPS. Reads random batches of images and labels, as in training."""

import sys

import h5py
import numpy

random = numpy.random.default_rng(1)
with h5py.File("images.h5", "w") as file:
    file["images"] = random.random((500, 16, 16))
    file["labels"] = [f"class {index % 7}" for index in range(500)]
with h5py.File("images.h5") as file:
    for _ in range(int(sys.argv[1])):
        rows = numpy.sort(random.choice(500, 8, replace=False))
        images, labels = file["images"][rows], file["labels"].asstr()[rows]
