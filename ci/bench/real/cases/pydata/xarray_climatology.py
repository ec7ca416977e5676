"""Monthly anomalies and a weighted mean of a field in memory."""

import memslope
import numpy
import xarray

coordinates = {"time": xarray.date_range("2000", periods=90), "lat": numpy.linspace(-80, 80, 20)}
field = xarray.DataArray(numpy.random.default_rng(1).random((90, 20)), coordinates)
for _ in range(memslope.begin(1000)):
    months = field.groupby("time.month")
    anomaly = months - months.mean()
    float(anomaly.weighted(numpy.cos(numpy.radians(field.lat))).mean())
    memslope.tick()
