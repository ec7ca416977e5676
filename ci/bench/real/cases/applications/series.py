"""Usage: series.py ok|leak PASSES. Averages a file with xarray. With leak, it keeps each field."""

import sys

import numpy
import xarray

xarray.Dataset({"t": (("lat", "lon"), numpy.random.rand(180, 360))}).to_netcdf("field.nc")
fields = []
for _ in range(int(sys.argv[2])):
    with xarray.open_dataset("field.nc") as dataset:
        float(dataset.t.mean())
        if sys.argv[1] == "leak":
            fields.append(dataset.t.values)
