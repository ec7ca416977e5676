target_sources(memslope_tracker PRIVATE calls.c census.c clock.c stubs.c)
