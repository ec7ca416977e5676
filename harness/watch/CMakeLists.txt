# The tracker compiles these too, so they allocate nothing.
target_sources(memslope_core PRIVATE spec.c symbol_file.c)
