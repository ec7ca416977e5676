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

define_library(hdf5 PkgConfig::HDF5_SERIAL "")
pkg_search_module(HDF5_SERIAL QUIET IMPORTED_TARGET hdf5-serial hdf5)
if(NOT HDF5_SERIAL_FOUND)
  find_package(HDF5 QUIET COMPONENTS C)
  set(hdf5_target HDF5::HDF5)
  if(NOT TARGET HDF5::HDF5)
    set(hdf5_missing "HDF5 is not installed (apt: libhdf5-dev)")
  endif()
endif()

define_library(netcdf PkgConfig::NETCDF "")
pkg_check_modules(NETCDF QUIET IMPORTED_TARGET netcdf)
if(NOT NETCDF_FOUND)
  set(netcdf_missing "netCDF is not installed (apt: libnetcdf-dev)")
endif()

define_library(cuda CUDA::cudart "" gpu)
find_package(CUDAToolkit QUIET)
if(NOT TARGET CUDA::cudart)
  set(cuda_missing "the CUDA toolkit was not found (set CUDAToolkit_ROOT)")
endif()
