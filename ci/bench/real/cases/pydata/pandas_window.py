"""Usage: pandas_window.py STEPS. Keeps statistics of the latest 100 readings of a stream."""

import sys

import numpy
import pandas

random = numpy.random.default_rng(1)
window = pandas.DataFrame({"value": random.random(100)})
for step in range(int(sys.argv[1])):
    reading = pandas.DataFrame({"value": [random.random()]}, index=[100 + step])
    window = pandas.concat([window.iloc[1:], reading])
    window.rolling(10).mean().describe()
