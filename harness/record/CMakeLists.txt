target_sources(memslope_core PRIVATE group_name.c protocol.c reader.c sketch.c stack_reader.c)
