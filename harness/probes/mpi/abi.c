#include "probes/mpi/abi.h"

#include <string.h>

enum {
    MPICH_KIND_SHIFT = 30, /* the top bits of a handle give its kind */
    MPICH_INVALID = 0,     /* the kind of every null handle */
    MPICH_BUILTIN = 1,
    MPICH_GROUP_EMPTY = 0x48000000,
    MPICH_MESSAGE_NO_PROC = 0x6c000000,
    MOST_PREDEFINED = 5,
    STANDARD_PREDEFINED_END = 4096,
    THREAD_MULTIPLE = 3, /* the standard ABI has larger values for all but MPI_THREAD_SINGLE */
};

static const struct {
    int named, first_f90, last_f90;
} combiners[] = {
    [ABI_MPICH] = {1, 15, 17},
    [ABI_OPEN_MPI] = {0, 14, 16},
    [ABI_STANDARD] = {101, 113, 115},
};

/* Open MPI's predefined handles are the addresses of these. */
static const char *const open_mpi_names[HANDLE_KINDS][MOST_PREDEFINED] = {
    [REQUEST] = {"ompi_request_null"},
    [COMM] = {"ompi_mpi_comm_null"},
    [GROUP] = {"ompi_mpi_group_null", "ompi_mpi_group_empty"},
    [DATATYPE] = {"ompi_mpi_datatype_null"},
    [WINDOW] = {"ompi_mpi_win_null"},
    [MPI_FILE] = {"ompi_mpi_file_null"},
    [INFO] = {"ompi_mpi_info_null"},
    [OP] = {"ompi_mpi_op_null"},
    [ERRHANDLER] = {"ompi_mpi_errhandler_null", "ompi_mpi_errors_are_fatal",
                    "ompi_mpi_errors_return", "ompi_mpi_errors_abort",
                    "ompi_mpi_errors_throw_exceptions"},
    [SESSION] = {"ompi_mpi_instance_null"},
    [MESSAGE] = {"ompi_message_null", "ompi_message_no_proc"},
};

enum abi_family abi_family;
static word open_mpi_predefined[HANDLE_KINDS][MOST_PREDEFINED];

static int (*initialized)(int *flag);
static int (*get_envelope)(word type, int *integers, int *addresses, int *types, int *combiner);
static int (*get_large_envelope)(word type, int64_t *integers, int64_t *addresses, int64_t *counts,
                                 int64_t *types, int *combiner);

const char *abi_adopt(const char *file_name)
{
    initialized = (int (*)(int *))memslope_probe_symbol("PMPI_Initialized");
    *(void **)&get_envelope = memslope_probe_symbol("PMPI_Type_get_envelope");
    *(void **)&get_large_envelope = memslope_probe_symbol("PMPI_Type_get_envelope_c");
    for (enum handle_kind kind = 0; kind < HANDLE_KINDS; kind++)
        for (size_t i = 0; i < MOST_PREDEFINED && open_mpi_names[kind][i]; i++)
            open_mpi_predefined[kind][i] = (word)memslope_probe_symbol(open_mpi_names[kind][i]);

    bool known = initialized && get_envelope;
    if (strncmp(file_name, "libmpi_abi.so", strlen("libmpi_abi.so")) == 0)
        abi_family = ABI_STANDARD;
    else if (open_mpi_predefined[REQUEST][0])
        abi_family = ABI_OPEN_MPI;
    else if (memslope_probe_symbol("MPIR_Dup_fn")) /* MPI_DUP_FN: part of the ABI, so in all */
        abi_family = ABI_MPICH;
    else
        known = false;
    return known ? NULL : "this MPI has neither MPICH's ABI, nor Open MPI's, nor the standard one";
}

bool abi_calls_are_serial(void)
{
    int (*query_thread)(int *level) = (int (*)(int *))memslope_probe_symbol("PMPI_Query_thread");
    int level;

    return query_thread && query_thread(&level) == 0 && level < THREAD_MULTIPLE;
}

static bool is_predefined_in_open_mpi(enum handle_kind kind, word handle)
{
    if (kind == REQUEST) /* which lies on the path of each message */
        return handle == open_mpi_predefined[REQUEST][0];
    for (size_t i = 0; i < MOST_PREDEFINED; i++)
        if (handle == open_mpi_predefined[kind][i])
            return true;
    return false;
}

bool abi_needs_release(enum handle_kind kind, word handle)
{
    if (kind == KEYVAL)
        return true;
    if (abi_family == ABI_OPEN_MPI)
        return !is_predefined_in_open_mpi(kind, handle);
    if (abi_family == ABI_STANDARD || kind == MPI_FILE)
        return handle >= STANDARD_PREDEFINED_END;
    if ((kind == ERRHANDLER && handle >> MPICH_KIND_SHIFT == MPICH_BUILTIN) ||
        (kind == MESSAGE && handle == MPICH_MESSAGE_NO_PROC))
        return false;
    /* Other built-in ones count: completed sends get one, and in MPICH 5 the world's group. */
    return handle >> MPICH_KIND_SHIFT != MPICH_INVALID && handle != MPICH_GROUP_EMPTY;
}

struct envelope {
    int combiner;
    int64_t part_count;
};

static struct envelope envelope_of(word datatype)
{
    struct envelope envelope = {.combiner = combiners[abi_family].named};

    /* The older call is an error for a type that was made with large counts. */
    if (get_large_envelope) {
        int64_t unused[3];
        get_large_envelope(datatype, &unused[0], &unused[1], &unused[2], &envelope.part_count,
                           &envelope.combiner);
    } else {
        int unused[2], part_count = 0;
        get_envelope(datatype, &unused[0], &unused[1], &part_count, &envelope.combiner);
        envelope.part_count = part_count;
    }
    return envelope;
}

bool abi_datatype_is_derived(word datatype)
{
    if (!abi_needs_release(DATATYPE, datatype))
        return false;

    const int combiner = envelope_of(datatype).combiner;
    return combiner != combiners[abi_family].named && (combiner < combiners[abi_family].first_f90 ||
                                                       combiner > combiners[abi_family].last_f90);
}

size_t abi_datatype_part_count(word datatype)
{
    return (size_t)envelope_of(datatype).part_count;
}

bool abi_is_initialised(void)
{
    int flag = 0;
    return initialized && initialized(&flag) == 0 && flag;
}
