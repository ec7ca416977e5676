"""Keeps the last 100 spectra of 8 kB. With the argument leak, all of them."""

import sys
from collections import deque

import memslope
import numpy

spectra: deque[object] = deque(maxlen=None if "leak" in sys.argv else 100)
for _ in range(memslope.begin(1000)):
    signal = numpy.random.rand(1000)
    spectra.append(numpy.fft.rfft(signal))
    memslope.tick()
