"""Starts and ends an event loop, and keeps nothing."""

import asyncio

import memslope

for _ in range(memslope.begin(1000)):
    asyncio.run(asyncio.sleep(0))
    memslope.tick()
