# The supervisor's search for pointers. It is optimised in every build, as the program waits for it.
add_library(memslope_holders OBJECT look.c service.c)
target_link_libraries(memslope_holders PUBLIC memslope_internal Threads::Threads)
target_compile_options(memslope_holders PRIVATE -O2)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  target_sources(memslope_holders PRIVATE
    blocks.c caches.c effort.c frames.c graph.c paths.c summary.c target.c threads.c
    ../model/library_table.c ../probes/hdf5/caches.c ../probes/sqlite/caches.c
    ../probes/python/caches.c
    python/members.c python/objects.c ../model/python_strings.c
    python/variables.c
    ../tracker/unwind/frame_rule.c)
  target_compile_definitions(memslope_holders PRIVATE WITH_ALL_SAVED_REGISTERS)
endif()
set_target_properties(memslope_holders PROPERTIES UNITY_BUILD OFF)
target_link_libraries(memslope_supervisor PRIVATE memslope_holders)
