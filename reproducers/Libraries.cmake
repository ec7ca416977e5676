# The libraries that a reproducer can use. For each, NAME_target is what to link, NAME_missing says
# why it cannot be used (or is empty), and NAME_labels are its CTest labels. A library that exists
# once per MPI is defined as NAME.mpich and NAME.openmpi.
include(MemslopeMpi)

macro(define_library name target missing)
  set(${name}_target ${target})
  set(${name}_missing "${missing}")
  set(${name}_labels reproducer ${ARGN})
endmacro()

foreach(mpi IN LISTS MEMSLOPE_MPIS)
  define_library(mpi.${mpi} memslope_mpi::${mpi} "${MEMSLOPE_${mpi}_MISSING}" mpi)
  define_library(parallel_hdf5.${mpi} memslope_mpi::${mpi}_hdf5 "${MEMSLOPE_${mpi}_HDF5_MISSING}" mpi)
endforeach()

# Takes a library from the first of these prefixes that has it. FindHDF5 would run the prefix's h5cc,
# which is often broken, and would keep its cached answer when the prefix changes.
function(use_library_in_prefixes name)
  foreach(prefix ${ARGN})
    # A parallel build needs its MPI too, which only pkg-config or FindHDF5 can tell.
    file(GLOB parallel "${prefix}/bin/h5pcc")
    foreach(lib lib64 lib)
      set(file "${prefix}/${lib}/lib${name}.so")
      if(EXISTS "${prefix}/include/${name}.h" AND EXISTS "${file}" AND NOT parallel)
        message(STATUS "Reproducers use ${file}")
        add_library(prefix_${name} INTERFACE)
        target_include_directories(prefix_${name} SYSTEM INTERFACE "${prefix}/include")
        target_link_libraries(prefix_${name} INTERFACE "${file}")
        target_link_options(prefix_${name} INTERFACE
                            LINKER:--allow-shlib-undefined,--disable-new-dtags)
        set(${name}_target prefix_${name} PARENT_SCOPE)
        return()
      endif()
    endforeach()
  endforeach()
endfunction()

string(REPLACE ":" ";" prefixes "${CMAKE_PREFIX_PATH};$ENV{CMAKE_PREFIX_PATH}")

define_library(hdf5 PkgConfig::HDF5_SERIAL "")
use_library_in_prefixes(hdf5 ${HDF5_ROOT} $ENV{HDF5_ROOT} ${prefixes})
if(NOT TARGET prefix_hdf5)
  pkg_search_module(HDF5_SERIAL QUIET IMPORTED_TARGET hdf5-serial hdf5)
endif()
if(NOT TARGET ${hdf5_target})
  find_package(HDF5 QUIET COMPONENTS C)
  set(hdf5_target HDF5::HDF5)
  if(NOT TARGET HDF5::HDF5)
    set(hdf5_missing "HDF5 is not installed (apt: libhdf5-dev)")
  endif()
endif()

define_library(netcdf PkgConfig::NETCDF "")
use_library_in_prefixes(netcdf ${netCDF_ROOT} $ENV{netCDF_ROOT} ${prefixes})
if(NOT TARGET prefix_netcdf)
  pkg_check_modules(NETCDF QUIET IMPORTED_TARGET netcdf)
endif()
if(NOT TARGET ${netcdf_target})
  set(netcdf_missing "netCDF is not installed (apt: libnetcdf-dev)")
endif()

# For a file that only HDF5 can write.
define_library(netcdf_hdf5 "${netcdf_target};${hdf5_target}" "${netcdf_missing}")
if(hdf5_missing)
  set(netcdf_hdf5_missing "${hdf5_missing}")
endif()

define_library(cuda CUDA::cudart "" gpu)
find_package(CUDAToolkit QUIET)
if(NOT TARGET CUDA::cudart)
  set(cuda_missing "the CUDA toolkit was not found (set CUDAToolkit_ROOT)")
endif()
