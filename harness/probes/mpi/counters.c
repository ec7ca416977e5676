#include "probes/mpi/counters.h"

#include "probes/handles.h"
#include "probes/mpi/messages.h"
#include "probes/mpi/queues.h"

#include <pthread.h>
#include <stdlib.h>

enum { MEMORY = HANDLE_KINDS, COUNTERS, REQUESTS_ON_STACK = 64 };

static const char *const metric_names[COUNTERS] = {
    [REQUEST] = "mpi.requests",
    [COMM] = "mpi.comms",
    [GROUP] = "mpi.groups",
    [DATATYPE] = "mpi.datatypes",
    [WINDOW] = "mpi.windows",
    [MPI_FILE] = "mpi.files",
    [INFO] = "mpi.infos",
    [OP] = "mpi.ops",
    [MEMORY] = "mpi.alloc_mem",
    [KEYVAL] = "mpi.keyvals",
    [ERRHANDLER] = "mpi.errhandlers",
    [SESSION] = "mpi.sessions",
    [MESSAGE] = "mpi.messages",
};

static struct probe *probe;
static struct handles held[COUNTERS];
static bool saw_initialisation, has_sessions;

/* How often this thread has changed each counter. */
static THREAD_LOCAL unsigned changes[COUNTERS];

struct outcome {
    word result;
    bool succeeded;
    bool counted; /* by a profiling tool's own calls */
};

static ALWAYS_INLINE struct outcome make(const struct wrapped_call *call, size_t counter)
{
    const unsigned before = changes[counter];
    const word result = wrapped_call_make(call);

    return (struct outcome){result, (int)result == 0,
                            wrapped_call_has_tool(call) && changes[counter] != before};
}

static void note_created(const struct wrapped_call *call, enum handle_kind kind, const void *place)
{
    const word handle = abi_read_handle(kind, place);

    if (abi_needs_release(kind, handle)) {
        changes[kind]++;
        handles_add(&held[kind], handle, place, 1, call->function);
    }
}

static void note_if_derived(const struct wrapped_call *call, const void *place)
{
    if (abi_datatype_is_derived(abi_read_handle(DATATYPE, place)))
        note_created(call, DATATYPE, place);
}

void counters_note_if_released(enum handle_kind kind, word before, const void *place)
{
    if (abi_read_handle(kind, place) != before) {
        changes[kind]++;
        handles_remove(&held[kind], before, place);
    }
}

word creates(const struct wrapped_call *call, enum handle_kind kind, size_t at)
{
    const struct outcome outcome = make(call, kind);
    const void *place = (void *)call->arguments[at];

    if (outcome.succeeded && !outcome.counted && place) {
        note_created(call, kind, place);
        if (kind == COMM)
            queues_add(abi_read_handle(COMM, place));
    }
    return outcome.result;
}

word creates_if_found(const struct wrapped_call *call, enum handle_kind kind, size_t at)
{
    const struct outcome outcome = make(call, kind);

    if (outcome.succeeded && !outcome.counted && *(const int *)call->arguments[at - 1])
        note_created(call, kind, (void *)call->arguments[at]);
    return outcome.result;
}

word creates_with_request(const struct wrapped_call *call, enum handle_kind kind, size_t at)
{
    const struct outcome outcome = make(call, REQUEST);

    if (outcome.succeeded && !outcome.counted) {
        note_created(call, kind, (void *)call->arguments[at]);
        note_created(call, REQUEST, (void *)call->arguments[at + 1]);
    }
    return outcome.result;
}

word creates_view(const struct wrapped_call *call, enum handle_kind kind, size_t at)
{
    const struct outcome outcome = make(call, kind);

    if (outcome.succeeded && !outcome.counted) {
        note_if_derived(call, (void *)call->arguments[at]);
        note_if_derived(call, (void *)call->arguments[at + 1]);
    }
    return outcome.result;
}

word creates_parts(const struct wrapped_call *call, enum handle_kind kind, size_t at)
{
    const struct outcome outcome = make(call, kind);
    const size_t count =
        outcome.succeeded && !outcome.counted ? abi_datatype_part_count(call->arguments[0]) : 0;

    for (size_t i = 0; i < count; i++)
        note_if_derived(call, (char *)call->arguments[at] + i * abi_handle_size(kind));
    return outcome.result;
}

word releases(const struct wrapped_call *call, enum handle_kind kind, size_t at)
{
    const void *place = (void *)call->arguments[at];

    if (!place)
        return wrapped_call_make(call);

    const word before = abi_read_handle(kind, place);
    if (kind == COMM)
        queues_remove(before);

    const struct outcome outcome = make(call, kind);
    if (!outcome.counted)
        counters_note_if_released(kind, before, place);
    return outcome.result;
}

static SLOW_PATH word *allocate_copy(size_t count)
{
    memslope_probe_pause_heap();
    word *copy = malloc(count * sizeof *copy);
    memslope_probe_resume_heap();
    if (!copy)
        memslope_probe_set_state(probe, PROBE_OFF, "there was no memory for their tables");
    return copy;
}

word releases_some(const struct wrapped_call *call, enum handle_kind kind, size_t at)
{
    const char *array = (char *)call->arguments[at];
    const int count = (int)call->arguments[at - 1];
    const size_t size = abi_handle_size(kind);
    word on_stack[REQUESTS_ON_STACK];
    word *before = count > REQUESTS_ON_STACK ? allocate_copy((size_t)count) : on_stack;
    const size_t known = array && before && count > 0 ? (size_t)count : 0;

    for (size_t i = 0; i < known; i++)
        before[i] = abi_read_handle(kind, array + i * size);

    const struct outcome outcome = make(call, kind);
    for (size_t i = 0; i < known && !outcome.counted; i++)
        counters_note_if_released(kind, before[i], array + i * size);
    if (before != on_stack)
        free(before);
    return outcome.result;
}

word allocates(const struct wrapped_call *call, enum handle_kind kind, size_t at)
{
    const struct outcome outcome = make(call, MEMORY);
    const int64_t size = (int64_t)call->arguments[0];

    (void)kind;
    if (outcome.succeeded && !outcome.counted && size > 0) {
        changes[MEMORY]++;
        handles_add(&held[MEMORY], *(word *)call->arguments[at], NULL, size, call->function);
    }
    return outcome.result;
}

word frees(const struct wrapped_call *call, enum handle_kind kind, size_t at)
{
    const struct outcome outcome = make(call, MEMORY);

    (void)kind;
    if (outcome.succeeded && !outcome.counted) {
        changes[MEMORY]++;
        handles_remove(&held[MEMORY], call->arguments[at], NULL);
    }
    return outcome.result;
}

static void begin_watching(void)
{
    STORE(saw_initialisation, true);
    memslope_probe_set_state(probe, PROBE_WATCHING, NULL);
}

static word finish_initialising(word result, bool of_session)
{
    if ((int)result == 0) {
        /* Each session has a thread level of its own. */
        has_sessions |= of_session;
        const bool is_serial = !has_sessions && abi_calls_are_serial();
        handles_set_serial(&held[REQUEST], is_serial);
        messages_open(is_serial);
        queues_open();
    }
    return result;
}

word initialises(const struct wrapped_call *call, enum handle_kind kind, size_t at)
{
    (void)kind, (void)at;
    begin_watching();
    return finish_initialising(wrapped_call_make(call), false);
}

word creates_session(const struct wrapped_call *call, enum handle_kind kind, size_t at)
{
    begin_watching();
    return finish_initialising(creates(call, kind, at), true);
}

word finalises(const struct wrapped_call *call, enum handle_kind kind, size_t at)
{
    (void)kind, (void)at;
    queues_close();
    return wrapped_call_make(call);
}

/* Whatever got MPI_Init past the wrappers gets the other calls past them too. */
static void check_for_bypass(void)
{
    if (!LOAD(saw_initialisation) && abi_is_initialised() && !LOAD(saw_initialisation))
        memslope_probe_set_state(probe, PROBE_OFF,
                                 "MPI was initialised by a call that passed them");
}

static void after_fork(void)
{
    for (size_t i = 0; i < COUNTERS; i++)
        handles_after_fork(&held[i]);
}

struct probe *counters_start(void)
{
    probe = memslope_probe_register("mpi", &(struct probe_polls){.at_survey = check_for_bypass});
    for (size_t i = 0; i < COUNTERS; i++)
        handles_start(&held[i], probe, metric_names[i], i == MEMORY ? UNIT_BYTES : UNIT_COUNT);
    pthread_atfork(NULL, NULL, after_fork);
    return probe;
}
