target_sources(memslope_core PRIVATE verdict.c)
