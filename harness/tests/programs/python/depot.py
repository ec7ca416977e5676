"""Stands for an installed package."""

import weakref

_registry, _cache, _watched = [], [], weakref.WeakSet()


def make(size):
    return bytearray(size)


def register(block):
    _registry.append(block)


def remember(size):
    _cache.append(make(size))


def watch(thing):
    _watched.add(thing)


class Store:
    def __init__(self):
        self._items = []

    def add(self, size):
        self._items.append(make(size))
