"""Keeps nothing, but SciPy's solvers are cyclic garbage, which piles up between collections."""

import memslope
import numpy
from scipy.integrate import solve_ivp

state = numpy.ones(50_000)
for _ in range(memslope.begin(1000)):
    state = solve_ivp(lambda _, y: -0.01 * y, (0, 0.01), state, t_eval=[0.01]).y[:, -1]
    memslope.tick()
