"""Parses a table, joins it to another, and writes a summary."""

import io

import memslope
import pandas

ROWS = "".join(f"2020-01-{1 + row % 28:02},s{row % 5},{row * 0.5}\n" for row in range(200))
sites = pandas.DataFrame({"site": [f"s{index}" for index in range(5)], "height": range(5)})
for _ in range(memslope.begin(1000)):
    table = pandas.read_csv(io.StringIO("day,site,value\n" + ROWS), parse_dates=["day"])
    table.merge(sites).groupby("site").agg({"value": "mean", "height": "max"}).to_csv()
    memslope.tick()
