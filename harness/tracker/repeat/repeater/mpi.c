/*
 * MPI can be initialised only once. So the first pass does that and the last finalises it, and in
 * between each pass is told what it expects to hear. Sessions can be repeated, and are left alone.
 *
 * There is no mpi.h here. Fortran's bindings and profiling tools call the PMPI names.
 */
#include "repeater.h"

#include <stdint.h>
#include <string.h>

/* MPI_COMM_SELF is one more than either. */
enum { SUCCESS = 0, MPICH_WORLD = 0x44000000, STANDARD_WORLD = 0x101 };
enum { MOST_KEYS = 1024 };

typedef uintptr_t handle;

static bool is_running;                     /* in truth */
static bool was_initialised, was_finalised; /* as far as this pass knows */
static handle world, self;
static int (*barrier)(handle communicator);
static int (*query_thread)(int *provided);
static int (*delete_attribute)(handle communicator, int key);

/* Of the attributes that the program itself has put on MPI_COMM_SELF, oldest first. */
static int keys[MOST_KEYS];
static size_t key_count;

static handle find_communicator(const char *name_in_open_mpi, handle after_world)
{
    Dl_info library;

    if (dladdr((void *)barrier, &library) && strstr(library.dli_fname, "libmpi_abi."))
        return STANDARD_WORLD + after_world;

    /* Not RTLD_NEXT: the program may hold the copy that counts. */
    void *open_mpi = dlsym(RTLD_DEFAULT, name_in_open_mpi);
    open_mpi = open_mpi ? open_mpi : passes_find(name_in_open_mpi, (void *)barrier);
    dlerror();
    return open_mpi ? (handle)open_mpi : MPICH_WORLD + after_world;
}

static int note_start(int error, const void *caller)
{
    if (error == SUCCESS && passes_remain() && !is_running) {
        *(void **)&barrier = passes_find("PMPI_Barrier", caller);
        *(void **)&query_thread = passes_find("PMPI_Query_thread", caller);
        *(void **)&delete_attribute = passes_find("PMPI_Comm_delete_attr", caller);
        world = find_communicator("ompi_mpi_comm_world", 0);
        self = find_communicator("ompi_mpi_comm_self", 1);
        is_running = was_initialised = true;
        surroundings_keep_environment();
    }
    return error;
}

/*
 * Starting and ending both wait for the other ranks, as the real calls do. Or else one pass's
 * messages and files would meet the next one's.
 */
static int start_again(int *provided)
{
    was_initialised = true;
    if (provided)
        query_thread(provided);
    return barrier(world);
}

/* A library's attributes stay, since they would shut it down. MPICH's handles have 32 bits. */
static int note_attribute(int error, handle communicator, int key, bool is_due)
{
    size_t kept = 0;

    if (error != SUCCESS || !is_running || (uint32_t)communicator != (uint32_t)self)
        return error;
    for (size_t i = 0; i < key_count; i++)
        if (keys[i] != key)
            keys[kept++] = keys[i];
    if (is_due && kept < MOST_KEYS)
        keys[kept++] = key;
    key_count = kept;
    return error;
}

/* MPI_Finalize() begins by deleting those attributes, which programs use as exit handlers. */
static int end_for_now(void)
{
    while (key_count > 0)
        delete_attribute(self, keys[--key_count]);
    was_finalised = true;
    return barrier(world);
}

static int answer(int *flag, bool value)
{
    *flag = value;
    return SUCCESS;
}

void mpi_end_pass(void)
{
    was_initialised = was_finalised = false;
}

/* A program without MPI may still ask after it, through a weak symbol. */
#define DEFINE_STAND_INS(init, init_thread, finalize, initialized, finalized, abort)               \
    STAND_IN int init(int *argc, char ***argv);                                                    \
    STAND_IN int init_thread(int *argc, char ***argv, int required, int *provided);                \
    STAND_IN int finalize(void);                                                                   \
    STAND_IN int initialized(int *flag);                                                           \
    STAND_IN int finalized(int *flag);                                                             \
    STAND_IN int abort(handle communicator, int code);                                             \
                                                                                                   \
    int init(int *argc, char ***argv)                                                              \
    {                                                                                              \
        if (is_running && !was_initialised)                                                        \
            return start_again(NULL);                                                              \
        return note_start(REAL(init)(argc, argv), CALLER);                                         \
    }                                                                                              \
    int init_thread(int *argc, char ***argv, int required, int *provided)                          \
    {                                                                                              \
        if (is_running && !was_initialised)                                                        \
            return start_again(provided);                                                          \
        return note_start(REAL(init_thread)(argc, argv, required, provided), CALLER);              \
    }                                                                                              \
    int finalize(void)                                                                             \
    {                                                                                              \
        if (is_running && passes_remain())                                                         \
            return end_for_now();                                                                  \
        is_running = false;                                                                        \
        return REAL(finalize)();                                                                   \
    }                                                                                              \
    int initialized(int *flag)                                                                     \
    {                                                                                              \
        if (is_running || !REAL(initialized))                                                      \
            return answer(flag, was_initialised);                                                  \
        return REAL(initialized)(flag);                                                            \
    }                                                                                              \
    int finalized(int *flag)                                                                       \
    {                                                                                              \
        if (is_running || !REAL(finalized))                                                        \
            return answer(flag, was_finalised);                                                    \
        return REAL(finalized)(flag);                                                              \
    }                                                                                              \
    int abort(handle communicator, int code)                                                       \
    {                                                                                              \
        passes_abandon();                                                                          \
        return REAL(abort)(communicator, code);                                                    \
    }

#define DEFINE_ATTRIBUTE_STAND_INS(set, unset)                                                     \
    STAND_IN int set(handle communicator, int key, void *value);                                   \
    STAND_IN int unset(handle communicator, int key);                                              \
                                                                                                   \
    int set(handle communicator, int key, void *value)                                             \
    {                                                                                              \
        return note_attribute(REAL(set)(communicator, key, value), communicator, key,              \
                              image_contains(CALLER));                                             \
    }                                                                                              \
    int unset(handle communicator, int key)                                                        \
    {                                                                                              \
        return note_attribute(REAL(unset)(communicator, key), communicator, key, false);           \
    }

/* NOLINTBEGIN(clang-analyzer-core.CallAndMessage): the caller was linked to the real one */
DEFINE_STAND_INS(MPI_Init, MPI_Init_thread, MPI_Finalize, MPI_Initialized, MPI_Finalized, MPI_Abort)
DEFINE_STAND_INS(PMPI_Init, PMPI_Init_thread, PMPI_Finalize, PMPI_Initialized, PMPI_Finalized,
                 PMPI_Abort)
DEFINE_ATTRIBUTE_STAND_INS(MPI_Comm_set_attr, MPI_Comm_delete_attr)
DEFINE_ATTRIBUTE_STAND_INS(MPI_Attr_put, MPI_Attr_delete)
/* NOLINTEND(clang-analyzer-core.CallAndMessage) */
