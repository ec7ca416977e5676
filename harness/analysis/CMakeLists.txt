target_sources(memslope_core PRIVATE verdict.c)
target_sources(memslope_core PRIVATE site.c site_blame.c site_one_time.c site_series.c site_tables.c)
