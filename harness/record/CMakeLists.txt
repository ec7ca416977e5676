target_sources(memslope_core PRIVATE group_name.c look_reader.c protocol.c reader.c sketch.c stack_reader.c)
