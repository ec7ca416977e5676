target_sources(memslope_core PRIVATE
  compare.c
  consistency.c
  entry.c
  environment.c
  file.c
  options.c
  schema.c
  suppress_paths.c
  trial.c)
