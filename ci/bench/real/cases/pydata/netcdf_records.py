"""Writes a netCDF file with a time axis and reads it back. Each Dataset ends as a cycle."""

import memslope
import netCDF4
import numpy

field = numpy.ones((4, 30, 60), "f4")
for step in range(memslope.begin(1000)):
    with netCDF4.Dataset("day.nc", "w") as dataset:
        for name, size in ("time", None), ("lat", 30), ("lon", 60):
            dataset.createDimension(name, size)
        time = dataset.createVariable("time", "f8", ("time",))
        time.units = "hours since 2000-01-01"
        time[:] = step + numpy.arange(4)
        dataset.createVariable("t", "f4", ("time", "lat", "lon"), zlib=True)[:] = field
    with netCDF4.Dataset("day.nc") as dataset:
        dates = netCDF4.num2date(dataset["time"][:], dataset["time"].units)
    memslope.tick()
