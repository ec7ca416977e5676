"""Usage: xr_loop.py make|ok|dask|leak PASSES. With leak, a view pins each field of 260 kB."""

import sys

import numpy
import xarray

FILES = 20
mode, passes = sys.argv[1], int(sys.argv[2])
rows = []


def make(day: int) -> None:
    field = numpy.random.rand(1, 180, 360).astype("f4")
    coordinates = {
        "time": ("time", [float(day)], {"units": "days since 2000-01-01"}),
        "lat": ("lat", numpy.arange(180.0) - 89.5, {"units": "degrees_north"}),
        "lon": ("lon", numpy.arange(360.0), {"units": "degrees_east"}),
    }
    dataset = xarray.Dataset({"t": (("time", "lat", "lon"), field)}, coords=coordinates)
    dataset.to_netcdf(f"day{day}.nc", unlimited_dims="time")


def read(day: int) -> None:
    chunks = {"lat": 45} if mode == "dask" else None
    with xarray.open_dataset(f"day{day}.nc", chunks=chunks) as dataset:
        field = dataset.t.values
        float(dataset.t.mean())
    if mode == "leak":
        rows.append(field[0, 90, :10])


for index in range(passes):
    (make if mode == "make" else read)(index % FILES)
