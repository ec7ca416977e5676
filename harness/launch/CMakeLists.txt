target_sources(memslope_core PRIVATE
  descendants.c
  executable.c
  launcher.c
  process.c
  scratch.c
  tool.c
  words.c)

add_executable(memslope_supervisor supervisor.c ../record/protocol.c)
target_link_libraries(memslope_supervisor PRIVATE memslope_internal)
set_target_properties(memslope_supervisor PROPERTIES
  OUTPUT_NAME memslope-rank
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${MEMSLOPE_HELPER_DIR})
