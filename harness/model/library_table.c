/* Data alone, since the tracker links it. See docs/internals/contributing.md. */
#include "model/libraries.h"

/* clang-format off */
#define WORDS(...)   (const char *const[]){__VA_ARGS__, NULL}
#define MODULES(...) (const struct module_pattern[]){__VA_ARGS__, {0}}
#define MAIN(name)   {name, true}
#define PART(name)   {name, false}

const struct library_spec library_specs[] = {
    {
        "netcdf", "netCDF-C",
        .identity = {"libnetcdf", "nc_inq_libvers", .source = BANNER_CALL},
        .modules = MODULES(PART("libnetcdff*"), PART("libnetcdf[-_]c*"), MAIN("libnetcdf*")),
        .build = {
            .title = "netCDF",
            .headers = WORDS("netcdf.h", "netcdf_par.h", "netcdf_mem.h"),
            .links = WORDS("netcdf"),
            .modules = WORDS("netcdf"), .mpi_modules = WORDS("netcdf-mpi"),
            .tool = "nc-config", .conda = "libnetcdf", .apt = "libnetcdf-dev",
            .brings = WORDS("libnetcdf"), .on_mpi = true,
        },
        .details = {.file = "libnetcdf.settings"},
        .upstream = {"https://github.com/Unidata/netcdf-c/issues",
                     "Summary of Issue", "Environment Information"},
    },
    {
        /* Only to link. It has no module of pkg-config's: HDF5's flags find it. */
        "hdf5_hl", "HDF5's high-level library",
        .build = {
            .headers = WORDS("hdf5_hl.h", "H5LTpublic.h", "H5DSpublic.h"),
            .links = WORDS("hdf5_hl"),
            .conda = "hdf5", .apt = "libhdf5-dev", .on_mpi = true,
        },
    },
    {
        "hdf5", "HDF5",
        .identity = {"libhdf5", "H5_lib_vers_info_g", BANNER_STRING, WORDS("HDF5")},
        .modules = MODULES(PART("libhdf5*_hl*"), PART("libhdf5*_fortran*"), PART("libhdf5*_cpp*"),
                           MAIN("libhdf5*")),
        .is_one_project = true,
        .recycles = true,
        .archive = "libhdf5.a", .archive_functions = "H5[A-Z]*",
        .wrappers = WORDS("H5FL_*", "H5MM_*", "H5allocate_memory", "H5resize_memory"),
        .probe = {
            .counts = "HDF5 identifiers", .counts_handles = true,
            .returning_calls = WORDS("H5Aread", "H5Dread", "H5Dread_multi", "H5Eget_major",
                                     "H5Eget_minor", "H5Pget_class_name", "H5Tget_member_name",
                                     "H5Tget_tag", "H5allocate_memory", "H5resize_memory"),
            .freeing_calls = "H5Treclaim, H5Dvlen_reclaim or H5free_memory",
        },
        .build = {
            .headers = WORDS("hdf5.h", "hdf5_hl.h"),
            .links = WORDS("hdf5", "hdf5_debug"),
            .modules = WORDS("hdf5-serial", "hdf5"), .mpi_modules = WORDS("hdf5-{mpi}"),
            .tool = "h5dump", .conda = "hdf5", .apt = "libhdf5-dev",
            .brings = WORDS("libhdf5", "libsz", "libcurl", "libcrypto"), .on_mpi = true,
        },
        .sample = {"H5Screate(H5S_SCALAR);", "", "return 0;"},
        .settings = WORDS("HDF5_USE_FILE_LOCKING", "HDF5_DRIVER", "HDF5_NOCLEANUP"),
        .details = {"H5libhdf5_settings", "SUMMARY OF THE HDF5 CONFIGURATION",
                    .file = "libhdf5.settings"},
        .upstream = {"https://github.com/HDFGroup/hdf5/issues", "Describe the bug", "Platform"},
    },
    {
        "mpi", "MPI",
        .identity = {"libmpi", "PMPI_Get_library_version", .source = BANNER_MPI_CALL},
        .modules = MODULES(MAIN("libmpi.so*"), MAIN("libmpich.so*"), PART("libmpi*"),
                           PART("libopen-pal*"), PART("libopen-rte*"), PART("mca_*")),
        .is_one_project = true,
        /* What it starts and talks through. In their own threads no frame of the MPI shows. */
        .serving_modules = WORDS("libpmi*", "libuc*", "libfabric*"),
        .owns_callees = true, .recycles = true,
        .wrappers = WORDS("ucs_malloc", "ucs_calloc", "ucs_realloc", "ucs_strdup",
                          "ucs_posix_memalign"),
        .probe = {.counts = "MPI handles", .counts_handles = true, .counts_messages = true,
                  .abandoning_call = "MPI_Request_free"},
        .build = {
            .headers = WORDS("mpi.h", "netcdf_par.h"),
            .links = WORDS("mpi", "mpich"),
            .modules = WORDS("{mpi}"),
            .tool = "mpicc", .conda = "{mpi}", .apt = "libmpich-dev or libopenmpi-dev",
            .brings = WORDS("libmpi", "libopen-", "libhwloc", "libucp", "libucs"),
        },
        .sample = {"MPI_Info_create(&info);", "MPI_Info info; MPI_Init(0, 0);\n",
                   "return MPI_Finalize();"},
        .settings = WORDS("UCX_TLS", "UCX_RNDV_THRESH", "UCX_RNDV_SCHEME", "UCX_MEMTYPE_CACHE",
                          "UCX_RCACHE_ENABLE", "FI_PROVIDER", "FI_MR_CACHE_*"),
    },
    {
        "openmpi", "Open MPI", .implements = "mpi",
        .identity.markers = WORDS("Open MPI"),
        .wrappers = WORDS("opal_malloc", "opal_calloc", "opal_realloc", "opal_obj_new*",
                          "pmix_obj_new*", "mca_mpool_default_alloc"),
        .build = {
            .modules = WORDS("ompi-c"), .conda = "openmpi", .apt = "openmpi-bin libopenmpi-dev",
            .parts = WORDS("libopen-*"),
        },
        .settings = WORDS("OMPI_MCA_pml", "OMPI_MCA_btl", "OMPI_MCA_mtl", "OMPI_MCA_osc",
                          "OMPI_MCA_coll", "OMPI_MCA_io", "OMPI_MCA_fcoll", "OMPI_MCA_pml_ob1_*",
                          "OMPI_MCA_btl_*_limit", "OMPI_MCA_*_free_list_*",
                          "OMPI_MCA_coll_tuned_*", "OMPI_MCA_io_ompio_*",
                          "OMPI_MCA_mpi_leave_pinned"),
        .details = {.tool = "ompi_info"},
        .upstream = {"https://github.com/open-mpi/ompi/issues",
                     "Details of the problem", "Background information"},
    },
    /* The banners of MPICH's derivatives mention it too, so they come before it. */
    {
        "intelmpi", "Intel MPI", .implements = "mpi",
        .identity.markers = WORDS("Intel(R) MPI"),
        .settings = WORDS("I_MPI_FABRICS"),
    },
    {
        "mvapich", "MVAPICH", .implements = "mpi",
        .identity.markers = WORDS("MVAPICH2", "MVAPICH"),
    },
    {
        "craympich", "Cray MPICH", .implements = "mpi",
        .identity.markers = WORDS("CRAY MPICH"),
    },
    {
        "mpich", "MPICH", .implements = "mpi",
        .identity.markers = WORDS("MPICH"),
        .wrappers = WORDS("MPL_tr*", "MPL_malloc", "MPL_calloc", "MPL_realloc"),
        .build = {.modules = WORDS("mpich"), .conda = "mpich", .apt = "mpich libmpich-dev"},
        .settings = WORDS("MPIR_CVAR_CH4_*", "MPIR_CVAR_NEMESIS_*", "MPIR_CVAR_*_ALGORITHM",
                          "MPIR_CVAR_NOLOCAL", "MPIR_CVAR_ASYNC_PROGRESS"),
        .details = {.tool = "mpichversion", .variant = "MPICH Device"},
        .upstream = {"https://github.com/pmodels/mpich/issues", "The problem", "Environment"},
    },
    {
        "cuda", "CUDA",
        /* Even cudaRuntimeGetVersion() may load the driver. */
        .identity = {"libcudart", "cudaMalloc", .source = BANNER_FILE_NAME},
        .modules = MODULES(MAIN("libcuda*")),
        .archive = "libcudart_static.a", .archive_functions = "cuda[A-Z]*",
        .probe = {.counts = "device memory", .built_with = "the CUDA toolkit"},
        .build = {
            .title = "the CUDA runtime",
            .headers = WORDS("cuda_runtime.h", "cuda_runtime_api.h"),
            .links = WORDS("cudart"),
            .modules = WORDS("cudart"),
            .tool = "nvcc", .apt = "nvidia-cuda-toolkit",
            .brings = WORDS("libcudart", "libcuda."), .home = "/usr/local/cuda",
        },
        .settings = WORDS("CUDA_MODULE_LOADING"),
    },
    {
        "python", "Python",
        .modules = MODULES(PART("libpython*"), PART("*.cpython-*"), PART("*.abi3.so"),
                           PART("libffi*")),
        .is_binding = true,
        .wrappers = WORDS("PyMem_*", "_PyMem_*", "PyObject_*alloc", "_PyObject_*alloc"),
    },
    {"petsc", "PETSc", .wrappers = WORDS("PetscMalloc*", "PetscTrMalloc*")},
    {"fftw", "FFTW", .wrappers = WORDS("fftw*_malloc*")},
    {"mkl", "MKL", .wrappers = WORDS("mkl_malloc", "mkl_serv_*alloc*")},
    {
        "sqlite", "SQLite",
        .wrappers = WORDS("sqlite3*Malloc*", "sqlite3*Realloc*", "sqlite3_malloc*",
                          "sqlite3_realloc*"),
    },
    {
        "glib", "GLib",
        .wrappers = WORDS("g_malloc*", "g_realloc*", "g_try_*alloc*", "g_slice_alloc*", "g_strdup",
                          "g_strndup"),
    },
    {
        "runtime", "the C, C++ and OpenMP runtimes",
        .wrappers = WORDS("xmalloc", "xcalloc", "xrealloc", "xreallocarray", "xstrdup", "xstrndup",
                          "operator new*"),
        .build.brings = WORDS("libc.", "libm.", "libdl.", "libpthread.", "librt.", "libstdc++",
                              "libgcc"),
        .build.parts = WORDS("libc", "libm", "libdl", "librt", "libpthread", "libutil", "ld-*",
                             "linux-*", "libgcc_s", "libgfortran", "libquadmath", "libstdc++",
                             "libatomic"),
        .settings = WORDS("OMP_NUM_THREADS", "MALLOC_ARENA_MAX", "MALLOC_MMAP_THRESHOLD_",
                          "MALLOC_TRIM_THRESHOLD_"),
    },
    {0},
};
/* clang-format on */
