target_sources(memslope_core PRIVATE calls.c names.c object.c python_files.c ranges.c
               script_lines.c source.c symbols.c)
target_link_libraries(memslope_core PUBLIC PkgConfig::LIBDW ${CMAKE_DL_LIBS})
