"""Stands for an installed package."""

import weakref

_registry, _cache, _watched, _live = [], [], weakref.WeakSet(), {}


def make(size):
    return bytearray(size)


def register(block):
    _registry.append(block)


def remember(size):
    _cache.append(make(size))


def watch(thing):
    _watched.add(thing)


class Listed:
    def __init__(self):
        self.data, _live[id(self)] = make(1000), make(4000)

    def __del__(self):
        del _live[id(self)]


class Store:
    def __init__(self):
        self._items = []

    def add(self, size):
        self._items.append(make(size))
