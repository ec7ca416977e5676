set(x86_64 OFF)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  set(x86_64 ON)
endif()
include(CMakeDependentOption)
cmake_dependent_option(MEMSLOPE_LIBUNWIND
  "Take stacks from libunwind, as on other architectures than x86-64" OFF x86_64 ON)

add_library(memslope_tracker MODULE
  allocator.c
  breakdown.c
  counters.c
  glibc_malloc.c
  guard.c
  heap.c
  kernel.c
  libraries.c
  lifecycle.c
  loader.c
  malloc.c
  maps.c
  marks.c
  meters.c
  operator_new.c
  own_memory.c
  phases.c
  pressure.c
  probe_host.c
  quarantine.c
  record_writer.c
  refusals.c
  settings.c
  shadow.c
  survey.c
  thread_stacks.c
  watch.c
  watch_search.c
  ../record/group_name.c
  ../record/protocol.c
  ../record/sketch.c
  ../watch/spec.c
  ../watch/symbol_file.c)
target_link_libraries(memslope_tracker PRIVATE
  memslope_internal memslope_header Threads::Threads ${CMAKE_DL_LIBS})

# It is optimised and unsanitised in every build, since it runs inside other people's programs.
# C++ exceptions pass through its frames. The compiler must not reason about our malloc() as libc's.
target_compile_options(memslope_tracker PRIVATE
  -O2 -fno-sanitize=all -fasynchronous-unwind-tables -fno-plt
  -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-realloc -fno-builtin-free)
# Lazy binding would run the loader inside malloc().
target_link_options(memslope_tracker PRIVATE
  -fno-sanitize=all LINKER:-z,now LINKER:-z,defs LINKER:-Bsymbolic-functions)
set_target_properties(memslope_tracker PROPERTIES
  OUTPUT_NAME memslope-tracker
  C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${MEMSLOPE_HELPER_DIR})

add_subdirectory(imports)
add_subdirectory(stacks)
add_subdirectory(ticks)
