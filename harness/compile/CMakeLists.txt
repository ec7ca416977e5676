target_sources(memslope_core PRIVATE compile.c flags.c headers.c languages.c prefix.c source_file.c)
