# Finds MPICH and Open MPI side by side, for memslope's own tests and reproducers. FindMPI finds only
# one, so this asks pkg-config; PKG_CONFIG_PATH selects another installation.
#
# MEMSLOPE_MPIS lists `mpich` and `openmpi`, found or not. For each NAME in it:
#
#   MEMSLOPE_NAME_MISSING       why it cannot be used, for a skipped test; empty if it can
#   MEMSLOPE_NAME_HDF5_MISSING  the same for the parallel HDF5 built on it
#   memslope_mpi::NAME          the target to link
#   memslope_mpi::NAME_hdf5     that HDF5 and the MPI together
#   MEMSLOPE_NAME_VERSION
#   MEMSLOPE_NAME_MPIEXEC       its own launcher
#   MEMSLOPE_NAME_ENVIRONMENT   for a test's ENVIRONMENT: shared memory and loopback only, allowed
#                               as root, and tolerant of busy cores
#
# Include it in each folder that uses it.
set(MEMSLOPE_MPIS mpich openmpi)

# Ubuntu 24.04's MPICH cannot talk to its own launcher: every rank starts a job of one.
function(memslope_mpi_starts_singletons name result)
  set(cached MEMSLOPE_${name}_${MEMSLOPE_${name}_VERSION}_SIZES)
  if(NOT DEFINED ${cached})
    set(probe "${CMAKE_BINARY_DIR}/CMakeFiles/${name}_size")
    file(WRITE "${probe}.c" [[
      #include <mpi.h>
      #include <stdio.h>
      int main(void)
      {
          int size;
          MPI_Init(NULL, NULL);
          MPI_Comm_size(MPI_COMM_WORLD, &size);
          printf("size=%d\n", size);
          return MPI_Finalize();
      }]])
    try_compile(MEMSLOPE_${name}_LINKS "${probe}.dir" "${probe}.c"
                LINK_LIBRARIES memslope_mpi::${name} COPY_FILE "${probe}")
    execute_process(COMMAND env ${MEMSLOPE_${name}_ENVIRONMENT}
                            "${MEMSLOPE_${name}_MPIEXEC}" -n 2 "${probe}"
                    INPUT_FILE /dev/null OUTPUT_VARIABLE output ERROR_QUIET TIMEOUT 30)
    string(REGEX MATCHALL "size=[0-9]+" sizes "${output}")
    set(${cached} "${sizes}" CACHE INTERNAL "")
  endif()
  string(COMPARE EQUAL "${${cached}}" "size=1;size=1" singletons)
  set(${result} ${singletons} PARENT_SCOPE)
endfunction()

function(memslope_mpi_environment name result)
  set(environment UCX_TLS=self,sm FI_PROVIDER=tcp FI_TCP_IFACE=lo PMIX_MCA_ptl_base_if_include=lo)
  if(name STREQUAL "mpich")
    # MPICH spins without yielding, so two ranks must not share a core.
    set(hosts "${CMAKE_BINARY_DIR}/CMakeFiles/loopback_hosts")
    file(WRITE "${hosts}" "127.0.0.1\n")
    list(APPEND environment HYDRA_LAUNCHER=fork "HYDRA_HOST_FILE=${hosts}" HYDRA_BINDING=hwthread)
  else()
    # Open MPI yields by itself when ranks outnumber cores. Forcing mpi_yield_when_idle gives a busy
    # neighbour a whole time slice at every wait, which made tests over 20 times slower.
    list(APPEND environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
         OMPI_MCA_pml=ob1)
    if(MEMSLOPE_openmpi_VERSION VERSION_LESS 5)
      # Without plm=isolated it looks for ssh, which a minimal install lacks.
      list(APPEND environment OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
           OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_plm=isolated)
    else()
      list(APPEND environment OMPI_MCA_btl=self,sm
           PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
    endif()
  endif()
  set(${result} "${environment}" PARENT_SCOPE)
endfunction()

function(memslope_find_mpi name title module packages)
  set(self MEMSLOPE_${name})
  pkg_check_modules(${self} QUIET IMPORTED_TARGET GLOBAL ${module})
  pkg_check_modules(${self}_HDF5 QUIET IMPORTED_TARGET GLOBAL hdf5-${name})
  memslope_mpi_environment(${name} ${self}_ENVIRONMENT)

  if(${self}_FOUND)
    find_program(${self}_MPIEXEC NAMES mpiexec.${name} mpiexec
                 PATHS "${${self}_PREFIX}/bin" NO_DEFAULT_PATH)
  endif()
  set(missing "")
  if(NOT ${self}_FOUND OR NOT ${self}_MPIEXEC)
    set(missing "${title} is not installed (apt: ${packages})")
  else()
    if(NOT TARGET memslope_mpi::${name})
      add_library(memslope_mpi::${name} INTERFACE IMPORTED GLOBAL)
      target_link_libraries(memslope_mpi::${name} INTERFACE PkgConfig::${self})
    endif()
    memslope_mpi_starts_singletons(${name} singletons)
    if(singletons)
      set(missing "this build of ${title} is broken: its mpiexec -n 2 starts two jobs of one rank")
    endif()
  endif()

  set(hdf5_missing "${missing}")
  if(NOT missing AND NOT ${self}_HDF5_FOUND)
    set(hdf5_missing "HDF5 for ${title} is not installed (apt: libhdf5-${name}-dev)")
  elseif(NOT missing AND NOT TARGET memslope_mpi::${name}_hdf5)
    add_library(memslope_mpi::${name}_hdf5 INTERFACE IMPORTED GLOBAL)
    target_link_libraries(memslope_mpi::${name}_hdf5
                          INTERFACE PkgConfig::${self}_HDF5 memslope_mpi::${name})
  endif()

  set(${self}_MISSING "${missing}" PARENT_SCOPE)
  set(${self}_HDF5_MISSING "${hdf5_missing}" PARENT_SCOPE)
  set(${self}_ENVIRONMENT "${${self}_ENVIRONMENT}" PARENT_SCOPE)
endfunction()

memslope_find_mpi(mpich MPICH mpich "mpich libmpich-dev")
memslope_find_mpi(openmpi "Open MPI" ompi-c "openmpi-bin libopenmpi-dev")
