#include "probes/hdf5/counters.h"

#include "probes/handles.h"
#include "record/protocol.h"

#include <pthread.h>
#include <stdlib.h>

enum { FILE_MEMORY_KINDS = 7 }; /* H5FD_MEM_NTYPES */
enum { EAGER_SWEEPS = 16 };

static struct probe *probe;
static struct handles held;
static bool watching, has_wide_ids, keeps_free_lists;
static int (*is_valid)(word id);
static int (*limit_free_lists)(int, int, int, int, int, int), (*empty_free_lists)(void);
static size_t added_since_sweep, held_after_sweep, closes_since_find;

const char *counters_adopt(const char *file_name)
{
    (void)file_name;
    /* H5get_libversion() would initialise the library. This came with 64-bit hid_t, in 1.10. */
    has_wide_ids = memslope_probe_symbol("H5Pset_virtual") != NULL;
    is_valid = (int (*)(word))memslope_probe_symbol("H5Iis_valid");
    *(void **)&limit_free_lists = memslope_probe_symbol("H5set_free_list_limits");
    *(void **)&empty_free_lists = memslope_probe_symbol("H5garbage_collect");
    return is_valid ? NULL : "this HDF5 is older than 1.8.3";
}

/* Errors are negative, and H5P_DEFAULT is 0. */
static int64_t id_in(word value)
{
    return has_wide_ids ? (int64_t)value : (int32_t)value;
}

static bool succeeded(word result)
{
    return (int)result >= 0;
}

/* Only after a call that succeeded: these would start the library, and clear its errors. */
static void turn_off_free_lists(void)
{
    if (!keeps_free_lists && limit_free_lists && empty_free_lists) {
        limit_free_lists(0, 0, 0, 0, 0, 0);
        empty_free_lists();
    }
}

/*
 * `call` lies on the stack, so it tells from how deep the call was made. Of several references to
 * one identifier, a function is taken to close one that it got itself.
 */
static void note_held(const struct wrapped_call *call, int64_t id)
{
    if (id <= 0)
        return;
    if (UNLIKELY(!LOAD(watching))) {
        memslope_probe_set_state(probe, PROBE_WATCHING, NULL);
        STORE(watching, true);
        turn_off_free_lists();
    }
    handles_add(&held, (word)id, call, 1, call->function);
    STORE(added_since_sweep, LOAD(added_since_sweep) + 1);
}

word opens(const struct wrapped_call *call, size_t at)
{
    const word result = wrapped_call_make(call);

    (void)at;
    /* A connector or a tool may have opened it on the caller's behalf. */
    if (!handles_contain(&held, (word)id_in(result)))
        note_held(call, id_in(result));
    return result;
}

word shares(const struct wrapped_call *call, size_t at)
{
    const word result = wrapped_call_make(call);

    (void)at;
    note_held(call, id_in(result));
    return result;
}

static word stores_array(const struct wrapped_call *call, size_t at, size_t count)
{
    const word result = wrapped_call_make(call);
    const void *ids = (void *)call->arguments[at];

    for (size_t i = 0; ids && succeeded(result) && i < count; i++)
        note_held(call, has_wide_ids ? ((const int64_t *)ids)[i] : ((const int32_t *)ids)[i]);
    return result;
}

word stores(const struct wrapped_call *call, size_t at)
{
    return stores_array(call, at, 1);
}

word stores_members(const struct wrapped_call *call, size_t at)
{
    return stores_array(call, at, FILE_MEMORY_KINDS);
}

word retains(const struct wrapped_call *call, size_t at)
{
    const word result = wrapped_call_make(call);

    if (succeeded(result))
        note_held(call, id_in(call->arguments[at]));
    return result;
}

word closes(const struct wrapped_call *call, size_t at)
{
    const word result = wrapped_call_make(call);

    if (succeeded(result))
        handles_remove(&held, (word)id_in(call->arguments[at]), call);
    return result;
}

word removes(const struct wrapped_call *call, size_t at)
{
    const word object = wrapped_call_make(call), id = (word)id_in(call->arguments[at]);

    while (object && handles_contain(&held, id))
        handles_remove(&held, id, NULL);
    return object;
}

static bool is_open(word id)
{
    return is_valid(id) > 0;
}

/*
 * A sweep at every close would make a leaking loop quadratic. So it is made while sweeps find
 * something, and otherwise ever more rarely.
 */
static bool is_sweep_due(void)
{
    const size_t number = LOAD(closes_since_find) + 1;

    STORE(closes_since_find, number);
    return number <= EAGER_SWEEPS || (number & (number - 1)) == 0 ||
           2 * LOAD(added_since_sweep) >= LOAD(held_after_sweep);
}

/*
 * Asks HDF5 which identifiers are left. This thread has just made a call that succeeded, so it may
 * make more, and there are no errors for them to clear.
 */
static word sweep_after(word result)
{
    if (succeeded(result) && is_sweep_due()) {
        if (handles_sweep(&held, is_open))
            STORE(closes_since_find, 0);
        STORE(added_since_sweep, 0);
        STORE(held_after_sweep, LOAD(held.count));
    }
    return result;
}

word closes_more(const struct wrapped_call *call, size_t at)
{
    return sweep_after(closes(call, at));
}

word may_close(const struct wrapped_call *call, size_t at)
{
    (void)at;
    return sweep_after(wrapped_call_make(call));
}

static bool never(word id)
{
    (void)id;
    return false;
}

/* Any call after H5close() would start the library again. */
word closes_all(const struct wrapped_call *call, size_t at)
{
    const word result = wrapped_call_make(call);

    (void)at;
    handles_sweep(&held, never);
    STORE(held_after_sweep, 0);
    return result;
}

word sets_free_lists(const struct wrapped_call *call, size_t at)
{
    const word result = wrapped_call_make(call);

    (void)at;
    if (succeeded(result))
        turn_off_free_lists();
    return result;
}

static void after_fork(void)
{
    handles_after_fork(&held);
}

struct probe *counters_start(void)
{
    const char *free_lists = getenv(SETTING_FREE_LISTS);

    keeps_free_lists = !free_lists || strcmp(free_lists, "0") != 0;
    probe = memslope_probe_register("hdf5", NULL);
    handles_start(&held, probe, "hdf5.ids", UNIT_COUNT);
    held.favours_opener = true;
    pthread_atfork(NULL, NULL, after_fork);
    return probe;
}
