target_sources(memslope_core PRIVATE match.c parse.c)
