add_library(memslope_tracker MODULE
  lifecycle.c
  heap/allocator.c heap/counters.c heap/glibc_malloc.c heap/heap.c heap/malloc.c heap/operator_new.c
  garbage/collector.c garbage/cpython.c garbage/schedule.c
  heap/quarantine.c heap/resizes.c heap/shadow.c heap/spare_blocks.c
  looks/request.c looks/rises.c looks/schedule.c
  mappings/charged_ranges.c mappings/owners.c mappings/range_set.c mappings/unseen_mappings.c
  unwind/modules.c
  stacks/levels.c stacks/script_functions.c stacks/scripts.c stacks/stack_table.c stacks/stacks.c
  imports/deep_binding.c imports/dlsym.c imports/image.c imports/imports.c
  libraries/libraries.c libraries/probe_host.c
  ticks/callable_names.c ticks/calls.c ticks/clock.c ticks/hooks.c ticks/marks.c ticks/stubs.c
  ticks/tallies.c
  family/descriptor_calls.c family/endings.c family/exec_calls.c family/family.c
  family/follower.c
  sampling/breakdown.c sampling/footprint.c sampling/kernel_metrics.c sampling/memory_files.c
  sampling/meters.c sampling/phases.c sampling/thread_stacks.c
  watch/watch.c watch/watch_search.c
  peak/peak.c peak/touched.c
  limits/guard.c limits/pressure.c limits/refusals.c
  output/allocation_log.c output/journal.c output/record_writer.c output/stack_writer.c
  runtime/kernel.c runtime/loader.c runtime/maps.c runtime/own_memory.c runtime/settings.c
  runtime/spare_stack.c
  ../model/library_table.c ../model/metrics.c
  ../record/group_name.c ../record/protocol.c ../record/sketch.c ../watch/spec.c
  ../watch/symbol_file.c)
target_link_libraries(memslope_tracker PRIVATE
  memslope_internal memslope_header Threads::Threads ${CMAKE_DL_LIBS})

# It is optimised and unsanitised in every build, since it runs inside other people's programs.
# C++ exceptions pass through its frames. The compiler must not reason about our malloc() as libc's.
target_compile_options(memslope_tracker PRIVATE
  -O2 -fno-sanitize=all -fasynchronous-unwind-tables -fno-plt
  -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-realloc -fno-builtin-free
  -foptimize-sibling-calls) # see imports/dlsym.c
# Lazy binding would run the loader inside malloc().
target_link_options(memslope_tracker PRIVATE
  -fno-sanitize=all LINKER:-z,now LINKER:-z,defs LINKER:-Bsymbolic-functions)
set_target_properties(memslope_tracker PROPERTIES
  OUTPUT_NAME memslope-tracker
  C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${MEMSLOPE_HELPER_DIR})

if(x86_64) # see ticks/stubs.c
  set_source_files_properties(runtime/own_memory.c runtime/spare_stack.c PROPERTIES
    COMPILE_OPTIONS -mgeneral-regs-only)
endif()

add_subdirectory(repeat)

if(MEMSLOPE_LIBUNWIND)
  # Its header only: the library is loaded at run time.
  target_include_directories(memslope_tracker PRIVATE ${LIBUNWIND_INCLUDE_DIRS})
  target_sources(memslope_tracker PRIVATE unwind/capture_libunwind.c)
  target_compile_definitions(memslope_tracker PRIVATE STACKS_WITH_LIBUNWIND)
else()
  target_sources(memslope_tracker PRIVATE unwind/capture_cached.c unwind/frame_rule.c unwind/unwind.c)
endif()

# Without the version that glibc gives mmap(), mappings have no stacks.
if(x86_64)
  set(first_glibc_version GLIBC_2.2.5)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|ppc64le)$")
  set(first_glibc_version GLIBC_2.17)
endif()
if(first_glibc_version)
  configure_file(mappings/symbol_versions.map.in symbol_versions.map @ONLY)
  target_sources(memslope_tracker PRIVATE mappings/mapping_calls.c)
  target_compile_definitions(memslope_tracker PRIVATE FIRST_GLIBC_VERSION="${first_glibc_version}")
  target_link_options(memslope_tracker PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/symbol_versions.map)
endif()
