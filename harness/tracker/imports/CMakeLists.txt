target_sources(memslope_tracker PRIVATE deep_binding.c dlsym.c image.c imports.c)
target_compile_options(memslope_tracker PRIVATE -foptimize-sibling-calls) # see dlsym.c
