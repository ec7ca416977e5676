target_sources(memslope_core PRIVATE
  compare.c consistency.c document.c entry.c file.c moves.c options.c platform.c suite.c suppress_paths.c)
