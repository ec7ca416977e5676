"""Fits a curve, minimises a function and solves a sparse system."""

import memslope
import numpy
from scipy import optimize, sparse
from scipy.sparse.linalg import spsolve

x = numpy.linspace(0, 4, 50)
random = numpy.random.default_rng(1)
matrix = sparse.diags([-1.0, 2.1, -1.0], [-1, 0, 1], shape=(50, 50), format="csc")
for _ in range(memslope.begin(1000)):
    y = 2.5 * numpy.exp(-1.3 * x) + random.normal(0, 0.01, x.size)
    best, _ = optimize.curve_fit(lambda x, a, b: a * numpy.exp(-b * x), x, y)
    optimize.minimize(lambda point: point @ point, best, method="BFGS")
    spsolve(matrix, y)
    memslope.tick()
