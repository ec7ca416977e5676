"""Usage: netcdf_stations.py STEPS. Opens a classic file for each masked reading."""

import sys

import netCDF4
import numpy

with netCDF4.Dataset("stations.nc", "w", format="NETCDF3_CLASSIC") as dataset:
    dataset.createDimension("station", 1000)
    rain = dataset.createVariable("rain", "f4", ("station",), fill_value=-1)
    rain[:] = numpy.arange(1000.0) % 9 - 1

total = 0.0
for step in range(int(sys.argv[1])):
    with netCDF4.Dataset("stations.nc") as dataset:
        total += float(dataset["rain"][step % 900 :].mean())
