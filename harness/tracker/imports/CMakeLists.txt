target_sources(memslope_tracker PRIVATE dlsym.c image.c imports.c)
target_compile_options(memslope_tracker PRIVATE -foptimize-sibling-calls) # see dlsym.c
