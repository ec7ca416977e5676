target_sources(memslope_core PRIVATE
  compile.c flags.c fortran.c headers.c languages.c prefix.c python.c python_imports.c source_file.c)
