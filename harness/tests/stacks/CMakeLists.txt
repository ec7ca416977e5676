# What command/test_stack_*.py run. Most of those preload the tracker themselves, and read its record.
add_executable(stacks_dump dump.c)
target_link_libraries(stacks_dump PRIVATE memslope_core)

function(set_up_stacks_target target)
  target_include_directories(${target} PRIVATE ..)
  target_link_libraries(${target} PRIVATE
    memslope_header memslope_internal Threads::Threads ${CMAKE_DL_LIBS})
  target_compile_options(${target} PRIVATE -O2 -g -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all LINKER:--build-id)
endfunction()

function(add_stacks_program name)
  add_executable(stacks_${name} ${ARGN})
  set_up_stacks_target(stacks_${name})
endfunction()

add_stacks_program(blocks blocks.c)
add_stacks_program(flows flows.c)

foreach(leak 10 30)
  add_library(stacks_plugin_${leak} MODULE plugin.c)
  target_compile_definitions(stacks_plugin_${leak} PRIVATE LEAK=${leak})
  set_up_stacks_target(stacks_plugin_${leak})
endforeach()

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  add_stacks_program(exceptions exceptions.cpp)
  target_compile_options(stacks_exceptions PRIVATE -std=c++17)
endif()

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
  set(capture runtime/kernel.c runtime/loader.c runtime/maps.c runtime/own_memory.c
      runtime/spare_stack.c stacks/stack_table.c
      unwind/capture_cached.c unwind/frame_rule.c unwind/modules.c unwind/unwind.c)
  list(TRANSFORM capture PREPEND ${tracker}/)
  add_preload(stacks_cross_check cross_check.c ${capture})
endif()

# The tracker as other architectures and older C libraries get it, with tables that tests can fill.
pkg_check_modules(LIBUNWIND QUIET libunwind)
if(LIBUNWIND_FOUND)
  get_target_property(sources memslope_tracker SOURCES)
  list(FILTER sources EXCLUDE REGEX "/(capture_[a-z]+|frame_rule|unwind|mapping_calls)[.]c$")
  list(TRANSFORM sources PREPEND ${tracker}/ REGEX "^[^/]")
  add_preload(stacks_portable_tracker ${sources} ${tracker}/unwind/capture_libunwind.c probe.c)
  target_include_directories(stacks_portable_tracker PRIVATE ${LIBUNWIND_INCLUDE_DIRS})
  target_compile_definitions(stacks_portable_tracker PRIVATE
    STACKS_WITH_LIBUNWIND STACKS_WITHOUT_FIND_OBJECT WITH_SMALL_TABLES)
endif()
