#include "cli/case_flags.h"

#include "compile/compile.h"

#define FIELD(name) offsetof(struct compile_options, name)

const struct option_spec compile_flags[] = {
    {"cflags", "FLAGS", OPTION_TEXT, FIELD(cflags),
     .help = "more flags for the compiler; {prefix} is the prefix"},
    {"libs", "FLAGS", OPTION_TEXT, FIELD(libs),
     .help = "libraries to link, such as -lsqlite3; HDF5, netCDF,\n"
             "MPI and CUDA are found from the #include lines; for a\n"
             "script under --conda, more packages to install"},
    {"mpi", "NAME", OPTION_TEXT, FIELD(mpi), .help = "mpich or openmpi, where there is a choice"},
    {0},
};
