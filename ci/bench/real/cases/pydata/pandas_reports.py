"""Builds a table, joins it to another, and writes a summary."""

import memslope
import pandas

rows = [(f"2020-01-{1 + row % 28:02}", f"s{row % 5}", row * 0.5) for row in range(200)]
sites = pandas.DataFrame({"site": [f"s{index}" for index in range(5)], "height": range(5)})
for _ in range(memslope.begin(1000)):
    table = pandas.DataFrame(rows, columns=["day", "site", "value"])
    table["day"] = pandas.to_datetime(table["day"])
    table.merge(sites).groupby("site").agg({"value": "mean", "height": "max"}).to_csv()
    memslope.tick()
