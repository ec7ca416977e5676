target_sources(memslope_core PRIVATE sketch.c stack_reader.c)
