# The programs and libraries that the tests of the handle counters use.
function(test_library name source)
  add_library(program_${name} SHARED ${source})
  set_target_properties(program_${name} PROPERTIES OUTPUT_NAME ${name})
  target_compile_definitions(program_${name} PRIVATE _GNU_SOURCE)
  target_compile_options(program_${name} PRIVATE -g -fno-sanitize=all)
  target_link_options(program_${name} PRIVATE -fno-sanitize=all)
  target_link_libraries(program_${name} PRIVATE ${ARGN})
endfunction()

set(reproducers ${PROJECT_SOURCE_DIR}/reproducers)

test_library(tick handles/tick.c memslope::memslope)
test_library(foreign_mpi handles/foreign_mpi.c)
test_program(lookups handles/lookups.c LIBRARIES ${CMAKE_DL_LIBS})

foreach(mpi ${MEMSLOPE_MPIS})
  set(with_mpi MISSING "${MEMSLOPE_${mpi}_MISSING}" LIBRARIES memslope_mpi::${mpi})
  test_program(mpi_handles_${mpi} handles/mpi_handles.c ${with_mpi})
  test_program(mpi_handles_no_pie_${mpi} handles/mpi_handles.c ${with_mpi} -no-pie
               OPTIONS -fno-pie -fno-plt)
  test_program(pml_free_list_${mpi} ${reproducers}/mpi/pml_free_list.c ${with_mpi})
  if(NOT MEMSLOPE_${mpi}_MISSING)
    test_library(profiler_${mpi} handles/profiler.c memslope_mpi::${mpi} ${CMAKE_DL_LIBS})
  endif()
endforeach()

if(NOT hdf5_missing)
  test_library(eager_plugin handles/eager_plugin.c PkgConfig::TEST_HDF5)
endif()
set(with_hdf5 MISSING "${hdf5_missing}" LIBRARIES PkgConfig::TEST_HDF5 ${CMAKE_DL_LIBS})
test_program(hdf5_ids handles/hdf5_ids.c ${with_hdf5})
test_program(hdf5_ids_no_pie handles/hdf5_ids.c ${with_hdf5} -no-pie OPTIONS -fno-pie)
test_program(hdf5_blame handles/hdf5_blame.c ${with_hdf5})
test_program(vlen_compound ${reproducers}/hdf5/vlen_compound.c ${with_hdf5})

pkg_check_modules(TEST_NETCDF QUIET IMPORTED_TARGET netcdf)
if(NOT TEST_NETCDF_FOUND)
  set(netcdf_missing "netCDF is not installed (apt: libnetcdf-dev)")
endif()
foreach(name netcdf_strings netcdf_unclosed)
  test_program(${name} handles/${name}.c MISSING "${netcdf_missing}"
               LIBRARIES PkgConfig::TEST_NETCDF)
endforeach()
