# Tests of what the tracker records about stacks. They preload it directly, and read its record.
add_executable(stacks_dump dump.c)
target_link_libraries(stacks_dump PRIVATE memslope_core)

function(add_stacks_program name)
  add_executable(stacks_${name} ${ARGN})
  target_include_directories(stacks_${name} PRIVATE ..)
  target_link_libraries(stacks_${name} PRIVATE
    memslope_header memslope_internal Threads::Threads ${CMAKE_DL_LIBS})
  target_compile_options(stacks_${name} PRIVATE -O2 -g -fno-sanitize=all)
  target_link_options(stacks_${name} PRIVATE -fno-sanitize=all)
endfunction()

set(tracker ${PROJECT_SOURCE_DIR}/harness/tracker)

# A library that is built as the tracker is, from these sources.
function(add_preload name)
  add_library(${name} MODULE ${ARGN})
  foreach(property COMPILE_OPTIONS LINK_OPTIONS LINK_LIBRARIES C_VISIBILITY_PRESET)
    get_target_property(value memslope_tracker ${property})
    list(FILTER value EXCLUDE REGEX "version-script")
    set_target_properties(${name} PROPERTIES ${property} "${value}")
  endforeach()
endfunction()

if(NOT MEMSLOPE_LIBUNWIND)
  add_stacks_program(odd_frames odd_frames.c)
  set(capture kernel.c maps.c own_memory.c stacks/capture_cached.c stacks/frame_rule.c
      stacks/modules.c stacks/stack_table.c stacks/unwind.c)
  list(TRANSFORM capture PREPEND ${tracker}/)
  add_preload(stacks_cross_check cross_check.c ${capture})
endif()
