/*
 * The MPI probe's wrappers. Each function is wrapped under both its names: Open MPI's Fortran
 * bindings and profiling tools call the PMPI one.
 */
#include "probes/mpi/messages.h"
#include "probes/mpi/queues.h"

enum {
#define FUNCTION(name, ...) AT_##name, AT_P##name,
#include "probes/mpi/functions.def"
#undef FUNCTION
    REDIRECT_COUNT
};

static struct redirect redirects[REDIRECT_COUNT];

/* These lie on the path of each small message, so their handlers are compiled into them. */
#define FREQUENT(name, arity)                                                                      \
    __attribute__((flatten)) static word wrap_##name(ARGUMENTS_##arity(word)),                     \
        wrap_P##name(ARGUMENTS_##arity(word))
FREQUENT(MPI_Send, 6);
FREQUENT(MPI_Recv, 7);
FREQUENT(MPI_Isend, 7);
FREQUENT(MPI_Irecv, 7);
FREQUENT(MPI_Wait, 2);
FREQUENT(MPI_Test, 3);
FREQUENT(MPI_Waitall, 3);

#define FUNCTION(name, ...) DEFINE_WRAPPER(name, __VA_ARGS__) DEFINE_WRAPPER(P##name, __VA_ARGS__)
#include "probes/mpi/functions.def"
#undef FUNCTION

static struct redirect redirects[REDIRECT_COUNT] = {
#define FUNCTION(function, ...)                                                                    \
    {.name = #function, .wrapper = (void *)wrap_##function},                                       \
        {.name = "P" #function, .wrapper = (void *)wrap_P##function},
#include "probes/mpi/functions.def"
#undef FUNCTION
};

void memslope_probe_start(void)
{
    static struct watched_library mpi = {
        .title = "MPI",
        .marker = "PMPI_Get_processor_name",
        .stem = "MPI",
        .redirects = redirects,
        .redirect_count = REDIRECT_COUNT,
        .adopt = abi_adopt,
        .owns = is_open_mpi_component,
    };

    mpi.probe = counters_start();
    memslope_probe_watch(&mpi);
    messages_start();
    queues_start();
}
