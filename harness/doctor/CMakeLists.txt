target_sources(memslope_core PRIVATE checks.c checks_libraries.c sample_run.c)

add_executable(memslope_sample sample.c)
target_link_libraries(memslope_sample PRIVATE memslope_internal memslope_header ${CMAKE_DL_LIBS})
# It is measured, and a sanitizer would bring a malloc() of its own.
target_compile_options(memslope_sample PRIVATE -fno-sanitize=all)
target_link_options(memslope_sample PRIVATE -fno-sanitize=all)
set_target_properties(memslope_sample PROPERTIES
  OUTPUT_NAME memslope-sample
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${MEMSLOPE_HELPER_DIR})
