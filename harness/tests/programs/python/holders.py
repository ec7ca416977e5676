"""Keeps memory in each kind of variable, with a size for each. The package is made by the test."""

import weakref

import depot
import memslope

rows = []


class Monitor:
    shared = {}

    def __init__(self):
        self.name = "monitor"
        self.history = []
        self.gauge = Gauge()


class Gauge:
    __slots__ = ("readings",)

    def __init__(self):
        self.readings = []


class Record:
    def __init__(self):
        self.data = bytearray(80_000)


def main():
    monitor, store, pending, seen = Monitor(), depot.Store(), [], weakref.WeakSet()
    records = []

    def note(record):
        records.append(record)

    for step in range(memslope.begin(100)):
        rows.append(bytearray(10_000))
        Monitor.shared[step] = bytearray(20_000)
        monitor.history.append((step, bytearray(30_000)))
        monitor.gauge.readings.append(bytearray(40_000))
        pending.append(depot.make(50_000))
        depot.register(bytearray(60_000))
        store.add(70_000)
        note(Record())
        depot.watch(records[-1])
        seen.add(records[-1])
        memslope.tick()


main()
