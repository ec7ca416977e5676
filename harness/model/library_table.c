/* Data alone, since the tracker links it. See docs/internals/contributing.md. */
#include "model/libraries.h"

/* clang-format off */
#define WORDS(...)   (const char *const[]){__VA_ARGS__, NULL}
#define MODULES(...) (const struct module_pattern[]){__VA_ARGS__, {0}}
#define CACHE_LIST(...) (const struct cache_spec[]){__VA_ARGS__, {0}}
#define MAIN(name)   {name, true}
#define PART(name)   {name, false}

#define RETURNS(release, ...) {WORDS(__VA_ARGS__), release, .stores = false}
#define STORES(release, ...)  {WORDS(__VA_ARGS__), release, .stores = true}

/* From 1.8 to 2.2. test_probe_tables.py checks these two against the installed headers. */
static const struct uncounted_calls hdf5_uncounted[] = {
    {WORDS("H5Aread", "H5Aread_async", "H5Dread", "H5Dread_async", "H5Dread_multi*", "H5Dfill",
           "H5Pget_fill_value", "H5Tconvert"), "H5Treclaim, H5Dvlen_reclaim or H5free_memory",
     .allocators = WORDS("H5T_*conv_vlen*", "H5T_*vlen_*_write", "H5T_*conv_ref", "H5T_*ref_*_write",
                         "H5R_*decode*")},
    RETURNS("H5free_memory", "H5Eget_major", "H5Eget_minor", "H5Fget_metadata_read_retry_info",
            "H5Otoken_to_str", "H5Pget_class_name", "H5Pget_fapl_multi", "H5Pget_file_image",
            "H5Tget_member_name", "H5Tget_tag", "H5VLconnector_info_to_str", "H5VLtoken_to_str",
            "H5allocate_memory", "H5resize_memory", "H5FDsubfiling_get_file_mapping"),
    RETURNS("H5Rdestroy", "H5Rcreate_object", "H5Rcreate_region", "H5Rcreate_attr", "H5Rcopy"),
    RETURNS("H5ESfree_err_info", "H5ESget_err_info"),
    RETURNS("MPI_Comm_free and MPI_Info_free", "H5Pget_fapl_mpio", "H5Pget_mpi_params"),
    RETURNS("H5Pclose", "H5Pget_fapl_splitter", "H5Pget_fapl_subfiling", "H5Pget_fapl_ioc"),
    RETURNS("H5VLfree_connector_info", "H5Pget_vol_info", "H5VLcopy_connector_info",
            "H5VLconnector_str_to_info"),
    RETURNS("H5VLfree_lib_state", "H5VLretrieve_lib_state"),
    RETURNS("H5VLclose_lib_context or H5VLfinish_lib_state", "H5VLopen_lib_context",
            "H5VLstart_lib_state"),
    RETURNS("H5VLfree_wrap_ctx", "H5VLget_wrap_ctx"),
    RETURNS("H5VLunwrap_object", "H5VLwrap_object"),
    RETURNS("its H5VL*_close", "H5VL[adfgo]*_create", "H5VL[adfgo]*_open", "H5VLdatatype_commit"),
    RETURNS("H5FDclose", "H5FDopen"),

    STORES("H5Idestroy_type", "H5Iregister_type*"),
    STORES("the call that unregisters it", "H5[LTZ]register", "H5Pregister[12]",
           "H5VLregister_opt_operation"),
    STORES("H5PLremove", "H5PLappend", "H5PLprepend", "H5PLinsert"),
    STORES("H5Funmount", "H5Fmount"),
    STORES("H5Pclose", "H5Pinsert[12]", "H5Pset_virtual", "H5Pset_external",
           "H5Padd_merge_committed_dtype_path"),
    STORES("H5Tclose", "H5Tinsert", "H5Tenum_insert"),
    STORES("H5Sselect_none or H5Sclose", "H5Sselect_elements", "H5Sselect_hyperslab",
           "H5Smodify_select"),
    STORES("H5ESwait", "H5ESinsert_request"),
    STORES("H5close", "H5atclose"),
    {0},
};

/* Up to MPI 5.0. Open MPI's Fortran bindings make keys and error handlers by themselves. */
static const struct uncounted_calls mpi_uncounted[] = {
    RETURNS("MPI_T_cvar_handle_free", "MPI_T_cvar_handle_alloc"),
    RETURNS("MPI_T_pvar_handle_free", "MPI_T_pvar_handle_alloc"),
    RETURNS("MPI_T_pvar_session_free", "MPI_T_pvar_session_create"),
    RETURNS("MPI_T_event_handle_free", "MPI_T_event_handle_alloc", "MPI_T_event_register_callback"),
    RETURNS("MPI_Close_port", "MPI_Open_port"),
    RETURNS("MPIX_Stream_free", "MPIX_Stream_create"),
    RETURNS("the call that frees the key", "MPIX_*_create_keyval*"),
    {WORDS("MPI_*_create_keyval", "MPI_Keyval_create"), "the call that frees the key",
     .bindings = WORDS("libmpi_mpifh*")},
    {WORDS("MPI_*_create_errhandler", "MPI_Errhandler_create"), "MPI_Errhandler_free",
     .bindings = WORDS("libmpi_mpifh*")},

    STORES("its MPI_Remove_error call", "MPI_Add_error_*"),
    STORES("MPI_Unpublish_name", "MPI_Publish_name"),
    STORES("the call that detaches it", "MPI_Buffer_attach*", "MPI_*_attach_buffer*"),
    STORES("MPI_Win_detach", "MPI_Win_attach"),
    STORES("the call that deletes the attribute", "MPI_*_set_attr*", "MPI_Attr_put*"),
    STORES("MPI_Info_delete or MPI_Info_free", "MPI_Info_set", "MPIX_Info_set_hex"),
    STORES("MPI_Finalize", "MPI_Register_datarep*", "MPIX_Grequest_class_create"),
    {0},
};

/* Strings and variable-length data are allocated by HDF5's conversions, or copied by netCDF. */
static const struct uncounted_calls netcdf_uncounted[] = {
    RETURNS("nc_free_string", "nc_get_att_string", "nc_get_var*_string"),
    {WORDS("nc_get_att", "nc_get_var", "nc_get_var[1asm]", "nc_inq_var_fill"),
     "nc_free_string, nc_free_vlens or nc_reclaim_data",
     .allocators = WORDS("H5T_*conv_vlen*", "H5T_*vlen_*_write", "[nN][cC]_copy_data*")},
    RETURNS("free", "nc_close_memio"),
    {0},
};

const struct library_spec library_specs[] = {
    {
        "netcdf", "netCDF-C",
        .identity = {"libnetcdf", "nc_inq_libvers", .source = BANNER_CALL},
        .modules = MODULES(PART("libnetcdff*"), PART("libnetcdf[-_]c*"), MAIN("libnetcdf*")),
        .probe.uncounted = netcdf_uncounted,
        .build = {
            .title = "netCDF",
            .headers = WORDS("netcdf.h", "netcdf_par.h", "netcdf_mem.h"),
            .links = WORDS("netcdf"),
            .modules = WORDS("netcdf"), .mpi_modules = WORDS("netcdf-mpi"),
            .tool = "nc-config", .conda = "libnetcdf", .apt = "libnetcdf-dev",
            .brings = WORDS("libnetcdf"), .on_mpi = true, .python = WORDS("netcdf4"),
            .fortran = {WORDS("netcdf", "netcdf.inc"), WORDS("netcdff"),
                        .conda = "netcdf-fortran", .apt = "libnetcdff-dev"},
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
            .fortran = {WORDS("h5lt", "h5ds", "h5tb", "h5im"),
                        .links = WORDS("hdf5_hl_fortran", "hdf5hl_fortran")},
        },
    },
    {
        "hdf5", "HDF5",
        .identity = {"libhdf5", "H5_lib_vers_info_g", BANNER_STRING, .markers = WORDS("HDF5")},
        .modules = MODULES(PART("libhdf5*_hl*"), PART("libhdf5*_fortran*"), PART("libhdf5*_cpp*"),
                           MAIN("libhdf5*")),
        .is_one_project = true,
        .recycles = true,
        .archive = "libhdf5.a", .archive_functions = "H5[A-Z]*",
        .wrappers = WORDS("H5FL_*", "H5MM_*", "H5allocate_memory", "H5resize_memory"),
        .caches = CACHE_LIST(
            /* A node of a chunk index takes 10 times its size on disk, a small object's header 30. */
            {CACHE_HDF5_METADATA, "metadata cache", "file", "H5Pset_mdc_config",
             "libhdf5*", "H5[A-Z]*", .expansion = 64},
            {CACHE_HDF5_CHUNKS, "chunk cache", "dataset",
             "H5Pset_chunk_cache (in netCDF, nc_set_var_chunk_cache)", "libhdf5*", "H5[A-Z]*",
             .most = 0},
            /* The defaults in H5FL.c: 1, 4, 16 and 16 MiB for its four kinds. */
            {CACHE_HDF5_FREE_LISTS, "free lists", NULL, "H5set_free_list_limits",
             "libhdf5*", "H5[A-Z]*", .most = 37 << 20}),
        .probe = {
            .counts = "HDF5 identifiers", .counts_handles = true,
            .uncounted = hdf5_uncounted, .cleans_up = true, .has_free_lists = true,
            .opens_files = WORDS("H5Fopen", "H5Fcreate"),
        },
        .build = {
            .headers = WORDS("hdf5.h", "hdf5_hl.h"),
            .links = WORDS("hdf5", "hdf5_debug"),
            .modules = WORDS("hdf5-serial", "hdf5"), .mpi_modules = WORDS("hdf5-{mpi}"),
            .tool = "h5dump", .conda = "hdf5", .apt = "libhdf5-dev",
            .brings = WORDS("libhdf5", "libsz", "libcurl", "libcrypto"), .on_mpi = true,
            .python = WORDS("h5py"),
            .fortran = {WORDS("hdf5", "h5lt", "h5ds", "h5tb", "h5im"),
                        .links = WORDS("hdf5_fortran")},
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
        .modules = MODULES(MAIN("libmpi.so*"), MAIN("libmpich.so*"), MAIN("libmpi_abi.so*"),
                           PART("libmpi*"),
                           PART("libopen-pal*"), PART("libopen-rte*"), PART("mca_*")),
        .is_one_project = true,
        /* What it starts and talks through. In their own threads no frame of the MPI shows. */
        .serving_modules = WORDS("libpmi*", "libuc*", "libfabric*"),
        .owns_callees = true, .recycles = true,
        .wrappers = WORDS("ucs_malloc", "ucs_calloc", "ucs_realloc", "ucs_strdup",
                          "ucs_posix_memalign"),
        .probe = {.counts = "MPI handles", .counts_handles = true, .counts_messages = true,
                  .abandoning_call = "MPI_Request_free", .uncounted = mpi_uncounted},
        .build = {
            .headers = WORDS("mpi.h", "netcdf_par.h"),
            .links = WORDS("mpi", "mpich"),
            .modules = WORDS("{mpi}"),
            .tool = "mpicc", .conda = "{mpi}", .apt = "libmpich-dev or libopenmpi-dev",
            .brings = WORDS("libmpi", "libopen-", "libhwloc", "libucp", "libucs"),
            .fortran.uses = WORDS("mpi", "mpi_f08", "mpif.h"),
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
            .fortran = {.links = WORDS("mpi_usempif08", "mpi_usempi_ignore_tkr", "mpi_mpifh"),
                        .ask = WORDS("mpifort.openmpi", "--showme:compile")},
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
        .build = {
            .modules = WORDS("mpich"), .conda = "mpich", .apt = "mpich libmpich-dev",
            .fortran.links = WORDS("mpifort", "mpichfort"),
        },
        .settings = WORDS("MPIR_CVAR_CH4_*", "MPIR_CVAR_NEMESIS_*", "MPIR_CVAR_*_ALGORITHM",
                          "MPIR_CVAR_NOLOCAL", "MPIR_CVAR_ASYNC_PROGRESS"),
        .derivatives = WORDS("intelmpi", "mvapich", "craympich", "mpi"),
        .details = {.tool = "mpichversion", .variant = "MPICH Device"},
        .upstream = {"https://github.com/pmodels/mpich/issues", "The problem", "Environment"},
    },
    {
        "cuda", "CUDA",
        /* Even cudaRuntimeGetVersion() may load the driver. */
        .identity = {"libcudart", "cudaMalloc", .source = BANNER_FILE_NAME},
        .modules = MODULES(MAIN("libcuda*")),
        .archive = "libcudart_static.a", .archive_functions = "cuda[A-Z]*",
        .probe = {.counts = "device memory", .counts_device = true,
                  .built_with = "the CUDA toolkit"},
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
        /* A static runtime has no file. This one's real name ends in its version. */
        "cuda-driver", "the CUDA driver",
        .identity = {"libcuda.so", "cuInit", .source = BANNER_FILE_NAME, .drives = "cuda"},
    },
    {
        "python", "Python",
        .identity = {"libpython", "Py_GetVersion", .source = BANNER_CALL},
        .modules = MODULES(PART("libpython*"), PART("*.cpython-*"), PART("*.abi3.so"),
                           PART("libffi*")),
        .is_binding = true,
        .containers = WORDS("numpy"),
        .probe = {.counts = "Python frames", .has_free_lists = true,
                  .when_off = "The stacks have no lines of Python"},
        .wrappers = WORDS("PyMem_*", "_PyMem_*", "PyObject_*alloc", "_PyObject_*alloc",
                          "PyDataMem_*"),
        .caches = CACHE_LIST(
            {CACHE_PYTHON_LRU, "lru_cache", "function", "its maxsize", .most = 0},
            {CACHE_PANDAS_REFERENCES, "dead references in pandas", "array", "pandas", .most = 0},
            {CACHE_NUMPY_ARRAYS, "cache of small NumPy arrays", NULL, "NumPy", .most = 0}),
    },
    {"petsc", "PETSc", .wrappers = WORDS("PetscMalloc*", "PetscTrMalloc*")},
    {"lammps", "LAMMPS", .wrappers = WORDS("*LAMMPS_NS::Memory::*")},
    {"fftw", "FFTW", .wrappers = WORDS("fftw*_malloc*")},
    {"mkl", "MKL", .wrappers = WORDS("mkl_malloc", "mkl_serv_*alloc*")},
    {
        "sqlite", "SQLite",
        .wrappers = WORDS("sqlite3*Malloc*", "sqlite3*Realloc*", "sqlite3_malloc*",
                          "sqlite3_realloc*"),
        .caches = CACHE_LIST({CACHE_SQLITE_PAGES, "page cache", "database", "PRAGMA cache_size",
                              "libsqlite3*", "sqlite3*", .most = 0}),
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
