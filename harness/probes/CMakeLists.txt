# memslope_add_probe(NAME SOURCE...) makes the target memslope_probe_NAME. The command has the
# tracker load those that model/library_table.c gives a probe.
function(memslope_add_probe name)
  set(target memslope_probe_${name})
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE memslope_internal Threads::Threads ${CMAKE_DL_LIBS})
  # As for the tracker, which also supplies the functions of probe.h.
  target_compile_options(${target} PRIVATE
    -O2 -fno-sanitize=all -fasynchronous-unwind-tables -fno-plt)
  target_link_options(${target} PRIVATE -fno-sanitize=all LINKER:-z,now)
  set_target_properties(${target} PROPERTIES
    PREFIX ""
    OUTPUT_NAME memslope-probe-${name}
    C_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${MEMSLOPE_HELPER_DIR})
  add_dependencies(memslope_tracker ${target})
  set_property(GLOBAL APPEND PROPERTY MEMSLOPE_PROBES ${target})
endfunction()

# These find what they need in the running process, so every build has them.
memslope_add_probe(mpi handles.c mpi/abi.c mpi/counters.c mpi/messages.c mpi/queues.c
                   mpi/wrappers.c)
memslope_add_probe(hdf5 handles.c hdf5/counters.c hdf5/wrappers.c)
memslope_add_probe(python python/allocators.c python/attach.c python/evaluator.c python/frames.c
                   python/free_lists.c ../model/python_strings.c)

add_subdirectory(cuda)

# For the frequent calls in mpi/wrappers.c.
include(CheckIPOSupported)
if(NOT DEFINED MEMSLOPE_HAS_LTO)
  check_ipo_supported(RESULT has_lto LANGUAGES C)
  set(MEMSLOPE_HAS_LTO ${has_lto} CACHE INTERNAL "")
endif()
if(MEMSLOPE_HAS_LTO) # by hand, as clang-tidy rejects the flags that CMake gives gcc
  target_compile_options(memslope_probe_mpi PRIVATE -flto)
  target_link_options(memslope_probe_mpi PRIVATE -O2 -flto $<$<C_COMPILER_ID:GNU>:-flto-partition=one>)
endif()
