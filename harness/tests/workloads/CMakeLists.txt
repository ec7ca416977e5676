# The programs of ci/bench/speed, which the tests of stack capture run too. Their flags are fixed,
# so that the figures do not depend on the build type.
function(add_workload name source)
  add_executable(workload_${name} ${source})
  target_link_libraries(workload_${name} PRIVATE memslope_header ${ARGN})
  target_compile_options(workload_${name} PRIVATE -O2 -fomit-frame-pointer -fno-sanitize=all)
  target_link_options(workload_${name} PRIVATE -fno-sanitize=all)
  set_target_properties(workload_${name} PROPERTIES OUTPUT_NAME ${name})
endfunction()

add_workload(live_blocks live_blocks.c)
add_workload(many_stacks many_stacks.c)
add_workload(ticks ticks.c)
add_workload(held_heap held_heap.c)
add_workload(storm storm.c Threads::Threads)
add_workload(storm_threads storm.c Threads::Threads)
target_compile_definitions(workload_storm_threads PRIVATE THREADS=2)

pkg_search_module(WORKLOAD_HDF5 QUIET IMPORTED_TARGET hdf5-serial hdf5)
if(WORKLOAD_HDF5_FOUND)
  add_workload(h5_loop h5_loop.c PkgConfig::WORKLOAD_HDF5)
endif()

pkg_check_modules(WORKLOAD_XML QUIET IMPORTED_TARGET libxml-2.0)
if(WORKLOAD_XML_FOUND)
  add_workload(xml_loop xml_loop.c PkgConfig::WORKLOAD_XML)
endif()

# For ci/bench/handles.
include(MemslopeMpi)
foreach(mpi ${MEMSLOPE_MPIS})
  if(NOT MEMSLOPE_${mpi}_MISSING)
    add_workload(ping_pong_${mpi} ping_pong.c memslope_mpi::${mpi})
  endif()
endforeach()
