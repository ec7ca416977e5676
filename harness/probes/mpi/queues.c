#include "probes/mpi/queues.h"

#include "probes/mpi/abi.h"
#include "record/protocol.h"
#include "tracker/tracker.h"

#include <stdlib.h>
#include <string.h>

enum { QUEUES = 2, PVAR_CLASS_SIZE = 2, COMPONENT_HEADER_SIZE = 128 };

static struct queue {
    const char *variable, *metric_name;
    int index;
    struct probe_metric *metric;
} queues[QUEUES] = {
    {.variable = "pml_ob1_unexpected_msgq_length", .metric_name = METRIC_UNEXPECTED},
    {.variable = "pml_ob1_posted_recvq_length", .metric_name = METRIC_POSTED},
};

/* Each variable is bound to a communicator, and has a length for each of its ranks. */
struct binding {
    struct binding *next;
    word comm;
    void *handles[QUEUES];
    int peer_count;
};

static struct {
    int (*query_thread)(int *level);
    int (*test_inter)(word comm, int *flag);
    int (*init)(int required, int *provided);
    int (*finalize)(void);
    int (*get_index)(const char *name, int class, int *index);
    int (*create_session)(void **session);
    int (*free_session)(void **session);
    int (*bind)(void *session, int index, word *comm, void **handle, int *count);
    int (*unbind)(void *session, void **handle);
    int (*read)(void *session, void *handle, unsigned *values);
} mpi;

static struct probe *probe; /* NULL unless the user asked */
static struct lock lock;
static void *session;
static struct binding *bindings;
static unsigned *lengths;
static int length_capacity;

static void read_queues(void)
{
    if (!lock_try(&lock)) /* the last reading stands */
        return;
    for (size_t i = 0; i < QUEUES && session; i++) {
        int64_t total = 0;
        for (const struct binding *binding = bindings; binding; binding = binding->next)
            if (mpi.read(session, binding->handles[i], lengths) == 0)
                for (int peer = 0; peer < binding->peer_count; peer++)
                    total += lengths[peer];
        memslope_probe_set(queues[i].metric, total);
    }
    lock_release(&lock);
}

void queues_start(void)
{
    const char *wanted = getenv(SETTING_MPI_QUEUES);

    if (!wanted || strcmp(wanted, "0") == 0)
        return;
    probe = memslope_probe_register(PROBE_QUEUES, &(struct probe_polls){.at_mark = read_queues});
    for (size_t i = 0; i < QUEUES; i++)
        queues[i].metric = memslope_probe_metric(probe, queues[i].metric_name, UNIT_COUNT);
}

static bool find(void *function_pointer, const char *name)
{
    void *function = memslope_probe_symbol(name);

    memcpy(function_pointer, &function, sizeof function);
    return function != NULL;
}

static bool find_functions(void)
{
    return find(&mpi.query_thread, "PMPI_Query_thread") &&
           find(&mpi.test_inter, "PMPI_Comm_test_inter") && find(&mpi.init, "PMPI_T_init_thread") &&
           find(&mpi.finalize, "PMPI_T_finalize") &&
           find(&mpi.get_index, "PMPI_T_pvar_get_index") &&
           find(&mpi.create_session, "PMPI_T_pvar_session_create") &&
           find(&mpi.free_session, "PMPI_T_pvar_session_free") &&
           find(&mpi.bind, "PMPI_T_pvar_handle_alloc") &&
           find(&mpi.unbind, "PMPI_T_pvar_handle_free") && find(&mpi.read, "PMPI_T_pvar_read");
}

/* ob1's variables exist whichever layer is in use, and would misread another's communicators. */
static bool uses_ob1(void)
{
    const void *component = memslope_probe_symbol("mca_pml_base_selected_component");
    return component && memmem(component, COMPONENT_HEADER_SIZE, "ob1", sizeof "ob1");
}

/* Returns NULL, or why there is no session. */
static const char *open_session(void)
{
    int level;

    if (abi_family != ABI_OPEN_MPI || !find_functions())
        return "only Open MPI publishes its queues";
    if (!abi_is_initialised())
        return "the program uses MPI sessions";
    if (!uses_ob1())
        return "only the ob1 layer publishes its queues; set OMPI_MCA_pml=ob1";
    /* Open MPI takes the level that is asked for here as the whole program's. */
    if (mpi.query_thread(&level) != 0 || mpi.init(level, &level) != 0)
        return "MPI_T could not be initialised";

    bool found = true;
    for (size_t i = 0; i < QUEUES; i++)
        found &= mpi.get_index(queues[i].variable, PVAR_CLASS_SIZE, &queues[i].index) == 0;
    if (found && mpi.create_session(&session) == 0)
        return NULL;
    mpi.finalize();
    return "this Open MPI does not publish its queues";
}

void queues_open(void)
{
    if (!probe || session)
        return;
    memslope_probe_pause_heap();
    const char *problem = open_session();
    memslope_probe_resume_heap();
    memslope_probe_set_state(probe, problem ? PROBE_OFF : PROBE_WATCHING, problem);
    queues_add((word)memslope_probe_symbol("ompi_mpi_comm_world"));
}

static bool bind_queues(struct binding *binding)
{
    for (size_t i = 0; i < QUEUES; i++)
        if (mpi.bind(session, queues[i].index, &binding->comm, &binding->handles[i],
                     &binding->peer_count) != 0)
            return false;
    if (binding->peer_count > length_capacity) {
        length_capacity = 2 * binding->peer_count;
        lengths = memslope_probe_allocate((size_t)length_capacity * sizeof *lengths);
    }
    return lengths != NULL;
}

void queues_add(word comm)
{
    int is_inter;

    /* The variables size an intercommunicator's queues by the wrong group. */
    if (!session || !abi_needs_release(COMM, comm) || mpi.test_inter(comm, &is_inter) != 0 ||
        is_inter)
        return;
    lock_acquire(&lock);
    memslope_probe_pause_heap();

    struct binding *binding = calloc(1, sizeof *binding);
    if (binding)
        *binding = (struct binding){.next = bindings, .comm = comm};
    if (binding && bind_queues(binding)) {
        bindings = binding;
    } else {
        free(binding);
        memslope_probe_set_state(probe, PROBE_OFF, "MPI_T refused a communicator");
    }
    memslope_probe_resume_heap();
    lock_release(&lock);
}

static void drop(struct binding **link)
{
    struct binding *binding = *link;

    *link = binding->next;
    for (size_t i = 0; i < QUEUES; i++)
        mpi.unbind(session, &binding->handles[i]);
    free(binding);
}

void queues_remove(word comm)
{
    struct binding **link = &bindings;

    if (!session)
        return;
    lock_acquire(&lock);
    while (*link && (*link)->comm != comm)
        link = &(*link)->next;
    if (*link)
        drop(link);
    lock_release(&lock);
}

void queues_close(void)
{
    if (!session)
        return;
    lock_acquire(&lock);
    while (bindings)
        drop(&bindings);
    mpi.free_session(&session);
    session = NULL;
    mpi.finalize();
    lock_release(&lock);
}
