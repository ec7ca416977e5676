"""Empty iterations in a process that has many objects, so that a full collection is slow."""

import importlib

import memslope

importlib.import_module("scipy.integrate")
for _ in range(memslope.begin(1000)):
    memslope.tick()
