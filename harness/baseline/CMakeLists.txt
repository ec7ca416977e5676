target_sources(memslope_core PRIVATE
  compare.c consistency.c entry.c file.c options.c platform.c suppress_paths.c)
