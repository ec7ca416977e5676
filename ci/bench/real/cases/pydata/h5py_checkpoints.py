"""Writes a checkpoint with groups, attributes and compression, and reads it back."""

import h5py
import memslope
import numpy

state = numpy.random.default_rng(1).random((64, 64))
for step in range(memslope.begin(1000)):
    with h5py.File("checkpoint.h5", "w") as file:
        fields = file.create_group("fields")
        fields.create_dataset("u", data=state, compression="gzip").attrs["units"] = "m/s"
        file.attrs["step"] = step
    with h5py.File("checkpoint.h5") as file:
        state = numpy.roll(file["fields/u"][...], 1)
    memslope.tick()
