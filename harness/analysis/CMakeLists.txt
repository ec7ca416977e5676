target_sources(memslope_core PRIVATE site.c site_blame.c site_one_time.c site_series.c site_tables.c)
target_sources(memslope_core PRIVATE curve.c pace.c rises.c surge.c teardown.c trend.c verdict.c)
