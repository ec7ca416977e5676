target_sources(memslope_core PRIVATE compile.c flags.c headers.c prefix.c source_file.c)
