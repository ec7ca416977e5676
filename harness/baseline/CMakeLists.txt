target_sources(memslope_core PRIVATE compare.c entry.c environment.c file.c options.c schema.c trial.c)
