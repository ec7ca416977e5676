target_sources(memslope_tracker PRIVATE choice.c host.c)

# It is preloaded only under --repeat, since it defines functions of MPI and glibc.
add_library(memslope_repeater MODULE
  repeater/handlers.c repeater/image.c repeater/mpi.c repeater/passes.c repeater/streams.c
  repeater/surroundings.c)
target_link_libraries(memslope_repeater PRIVATE
  memslope_internal Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(memslope_repeater PRIVATE
  -O2 -fno-sanitize=all -fasynchronous-unwind-tables)
target_link_options(memslope_repeater PRIVATE -fno-sanitize=all LINKER:-z,now)
set_target_properties(memslope_repeater PROPERTIES
  OUTPUT_NAME memslope-repeater
  C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${MEMSLOPE_HELPER_DIR})
