target_sources(memslope_core PRIVATE protocol.c reader.c sketch.c stack_reader.c)
