target_sources(memslope_core PRIVATE
  cache.c
  case.c
  conda.c
  progress.c)
