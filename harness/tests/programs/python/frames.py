"""Keeps memory on many kinds of stack, and writes what traceback says of each to expected.json."""

import asyncio
import ctypes
import importlib.util
import json
import threading
import traceback

import memslope

kept, expected = [], {}


def keep(block):
    kept.append(block)
    if len(block) not in expected:
        stack = traceback.extract_stack()[-2::-1]
        expected[len(block)] = [(frame.name, frame.filename, frame.lineno) for frame in stack]


class Grid:
    def __init__(self):
        keep(bytearray(10_000))

    @property
    def größe(self):
        keep(bytearray(20_000))


def generate():
    yield keep(bytearray(30_000))


def descend(depth):
    return descend(depth - 1) if depth else keep(bytearray(40_000))


async def wait():
    await asyncio.sleep(0)
    keep(bytearray(50_000))


@ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
def compare(left, right):
    keep(bytearray(60_000))
    return 0


def in_thread():
    keep(bytearray(70_000))


def over_lines():
    try:
        raise KeyError
    except KeyError:
        keep(bytearray(
            80_000))  # fmt: skip


def compiled_anew(step):
    """The code of one turn is freed, and that of the next takes its address."""
    size = 90_000 + step % 2 * 10_000
    exec(compile(f"keep(bytearray({size}))", f"turn{step % 2}.py", "exec"))


def sort():
    ctypes.CDLL(None).qsort((ctypes.c_int * 2)(), 2, 4, compare)


def imported():
    spec = importlib.util.spec_from_file_location("plugin", "plugin.py")
    plugin = importlib.util.module_from_spec(spec)
    plugin.keep = keep
    spec.loader.exec_module(plugin)


with open("plugin.py", "w") as file:
    file.write("\nkeep(bytearray(110_000))\n")
events = asyncio.new_event_loop()
for step in range(memslope.begin(100)):
    [Grid().größe for _ in generate()]
    sorted([30], key=descend)
    events.run_until_complete(wait())
    sort()
    thread = threading.Thread(target=in_thread)
    thread.start()
    thread.join()
    over_lines()
    compiled_anew(step)
    imported()
    memslope.tick()
events.close()
with open("expected.json", "w") as file:
    json.dump(expected, file)
