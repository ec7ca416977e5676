target_sources(memslope_tracker PRIVATE
  allocation_log.c
  charged_ranges.c
  journal.c
  levels.c
  modules.c
  stack_table.c
  stack_writer.c
  stacks.c
  unseen_mappings.c)

if(MEMSLOPE_LIBUNWIND)
  pkg_check_modules(LIBUNWIND REQUIRED libunwind) # for its header: the library is loaded at run time
  target_include_directories(memslope_tracker PRIVATE ${LIBUNWIND_INCLUDE_DIRS})
  target_sources(memslope_tracker PRIVATE capture_libunwind.c)
  target_compile_definitions(memslope_tracker PRIVATE STACKS_WITH_LIBUNWIND)
else()
  target_sources(memslope_tracker PRIVATE capture_cached.c frame_rule.c unwind.c)
endif()

# Without the version that glibc gives mmap(), mappings have no stacks.
if(x86_64)
  set(first_glibc_version GLIBC_2.2.5)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|ppc64le)$")
  set(first_glibc_version GLIBC_2.17)
endif()
if(first_glibc_version)
  configure_file(symbol_versions.map.in symbol_versions.map @ONLY)
  target_sources(memslope_tracker PRIVATE mapping_calls.c)
  target_compile_definitions(memslope_tracker PRIVATE FIRST_GLIBC_VERSION="${first_glibc_version}")
  target_link_options(memslope_tracker PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/symbol_versions.map)
endif()
