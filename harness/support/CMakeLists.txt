target_sources(memslope_core PRIVATE error.c memory.c text.c units.c)
