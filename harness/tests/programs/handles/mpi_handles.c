/* Uses MPI handles on one rank, rightly and wrongly: PROGRAM SCENARIO [THREADS]. */
#include "../scenario.h"

#include <mpi.h>
#include <pthread.h>

enum { BATCH = 100, MOST_THREADS = 4 };

static _Thread_local int tag, sent, received[BATCH];

static void post(MPI_Request *requests, int pairs)
{
    for (int i = 0; i < pairs; i++) {
        MPI_Irecv(&received[i], 1, MPI_INT, 0, tag, MPI_COMM_WORLD, &requests[i]);
        MPI_Isend(&sent, 1, MPI_INT, 0, tag, MPI_COMM_WORLD, &requests[pairs + i]);
    }
}

static void complete_in_every_way(void)
{
    MPI_Request requests[2 * BATCH];
    MPI_Status statuses[2 * BATCH];
    int done, index, indexes[4];

    post(requests, 1);
    MPI_Wait(&requests[0], statuses);
    for (done = 0; !done;)
        MPI_Test(&requests[1], &done, statuses);
    post(requests, BATCH);
    MPI_Waitall(2 * BATCH, requests, statuses);
    for (post(requests, 2), done = 0; !done;)
        MPI_Testall(4, requests, &done, statuses);
    for (post(requests, 2), index = 0; index != MPI_UNDEFINED;)
        MPI_Waitany(4, requests, &index, statuses);
    for (post(requests, 2), done = 0; !done || index != MPI_UNDEFINED;)
        MPI_Testany(4, requests, &index, &done, statuses);
    for (post(requests, 2), done = 0; done != MPI_UNDEFINED;)
        MPI_Waitsome(4, requests, &done, indexes, statuses);
    for (post(requests, 2), done = 0; done != MPI_UNDEFINED;)
        MPI_Testsome(4, requests, &done, indexes, statuses);

    post(requests, 1);
    MPI_Request_free(&requests[1]);
    MPI_Request copy = requests[0];
    MPI_Wait(&copy, statuses);

    MPI_Irecv(received, 1, MPI_INT, 0, tag, MPI_COMM_WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Isend(&sent, 1, MPI_INT, MPI_PROC_NULL, tag, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);

    MPI_Message message;
    MPI_Isend(&sent, 1, MPI_INT, 0, tag, MPI_COMM_WORLD, &requests[0]);
    MPI_Mprobe(0, tag, MPI_COMM_WORLD, &message, statuses);
    MPI_Imrecv(received, 1, MPI_INT, &message, &requests[1]);
    MPI_Waitall(2, requests, statuses);

    MPI_Recv_init(received, 1, MPI_INT, 0, tag, MPI_COMM_WORLD, &requests[0]);
    MPI_Send_init(&sent, 1, MPI_INT, 0, tag, MPI_COMM_WORLD, &requests[1]);
    for (int round = 0; round < 2; round++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static int free_inner(MPI_Comm outer, int key, void *inner, void *unused)
{
    (void)outer, (void)key, (void)unused;
    return MPI_Comm_free(inner);
}

static void use_communicators_and_groups(void)
{
    MPI_Comm outer, inner, none;
    MPI_Group first, again, empty;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int key;

    /* As PETSc does: one communicator is freed from within the call that frees another. */
    MPI_Comm_dup(MPI_COMM_WORLD, &outer);
    MPI_Comm_idup(MPI_COMM_WORLD, &inner, &requests[0]);
    MPI_Ibarrier(outer, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_inner, &key, NULL);
    MPI_Comm_set_attr(outer, key, &inner);
    MPI_Comm_free(&outer);
    MPI_Comm_free_keyval(&key);
    MPI_Comm_split(MPI_COMM_WORLD, MPI_UNDEFINED, 0, &none);

    MPI_Comm_group(MPI_COMM_WORLD, &first);
    MPI_Comm_group(MPI_COMM_WORLD, &again);
    MPI_Group_difference(first, again, &empty);
    MPI_Group_free(&first);
    MPI_Group_free(&again);
}

static void add_nothing(void *in, void *out, int *count,
                        MPI_Datatype *type) /* NOLINT: MPI's type */
{
    (void)in, (void)out, (void)count, (void)type;
}

/* Of the two parts, only the derived one is the caller's to free. */
static MPI_Datatype part_of_a_struct(void)
{
    MPI_Datatype parts[] = {MPI_DOUBLE_INT, MPI_DATATYPE_NULL}, whole;
    MPI_Aint offsets[] = {0, 64};
    int lengths[3] = {1, 1};

    MPI_Type_contiguous(2, MPI_INT, &parts[1]);
    MPI_Type_create_struct(2, lengths, offsets, parts, &whole);
    MPI_Type_free(&parts[1]);
    MPI_Type_get_contents(whole, 3, 2, 2, lengths, offsets, parts);
    MPI_Type_free(&whole);
    return parts[1];
}

static void ignore_error(MPI_Comm *comm, int *error, ...) /* NOLINT: MPI's type */
{
    (void)comm, (void)error;
}

static MPI_Message match_a_message(MPI_Request *send)
{
    MPI_Message message;
    int found;

    MPI_Improbe(0, 0, MPI_COMM_SELF, &found, &message, MPI_STATUS_IGNORE);
    REQUIRE(!found);
    MPI_Isend(&sent, 1, MPI_INT, 0, 0, MPI_COMM_SELF, send);
    while (!found)
        MPI_Improbe(0, 0, MPI_COMM_SELF, &found, &message, MPI_STATUS_IGNORE);
    return message;
}

struct one_of_each {
    MPI_Datatype type;
    MPI_Win window;
    MPI_File file;
    MPI_Info info;
    MPI_Op op;
    int key;
    MPI_Errhandler handler;
    MPI_Message message;
    MPI_Request send; /* of that */
    void *memory;
};

static struct one_of_each create_one_of_each(void)
{
    struct one_of_each made = {.type = part_of_a_struct()};
    void *base;

    MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &made.window);
    REQUIRE(MPI_File_open(MPI_COMM_WORLD, "file", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
                          &made.file) == MPI_SUCCESS);
    MPI_File_get_info(made.file, &made.info);
    MPI_Op_create(add_nothing, 1, &made.op);
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &made.key, NULL);
    MPI_Comm_create_errhandler(ignore_error, &made.handler);
    made.message = match_a_message(&made.send);
    MPI_Alloc_mem(1000, MPI_INFO_NULL, &made.memory);
    return made;
}

static void correct(long iteration, long amount)
{
    struct one_of_each made = create_one_of_each();
    char representation[MPI_MAX_DATAREP_STRING];
    MPI_Datatype element;
    MPI_Request request;
    MPI_Offset offset;

    (void)iteration, (void)amount;
    complete_in_every_way();
    use_communicators_and_groups();

    MPI_Win_lock_all(0, made.window);
    MPI_Rput(&sent, 1, MPI_INT, 0, 0, 1, MPI_INT, made.window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_unlock_all(made.window);

    MPI_Type_commit(&made.type);
    MPI_File_set_view(made.file, 0, MPI_INT, made.type, "native", MPI_INFO_NULL);
    MPI_Type_free(&made.type);
    MPI_File_get_view(made.file, &offset, &element, &made.type, representation);
    MPI_File_write_all(made.file, &sent, 1, MPI_INT, MPI_STATUS_IGNORE);
    if (element != MPI_INT)
        MPI_Type_free(&element);

    MPI_Type_free(&made.type);
    MPI_Win_free(&made.window);
    MPI_File_close(&made.file);
    MPI_Info_free(&made.info);
    MPI_Op_free(&made.op);
    MPI_Free_mem(made.memory);
    MPI_Type_free_keyval(&made.key);
    MPI_Mrecv(received, 1, MPI_INT, &made.message, MPI_STATUS_IGNORE);
    MPI_Wait(&made.send, MPI_STATUS_IGNORE);

    MPI_Errhandler predefined, again;
    MPI_Comm_get_errhandler(MPI_COMM_SELF, &predefined);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, made.handler);
    MPI_Comm_get_errhandler(MPI_COMM_SELF, &again);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, predefined);
    MPI_Errhandler_free(&again);
    MPI_Errhandler_free(&made.handler);
}

static void leak_everything(long iteration, long amount)
{
    MPI_Request request;
    MPI_Comm comm;
    MPI_Group group;

    (void)iteration, (void)amount;
    request = create_one_of_each().send;
    MPI_Request_free(&request);
    MPI_Comm_group(MPI_COMM_WORLD, &group);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Send_init(&sent, 1, MPI_INT, MPI_PROC_NULL, 0, comm, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Both sends get the same handle, which stands for any completed request. */
static void leak_the_later_twin(long iteration, long amount)
{
    MPI_Request waited, left;

    (void)iteration, (void)amount;
    MPI_Isend(&sent, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &waited);
    MPI_Isend(&sent, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &left); /* the twin */
    MPI_Wait(&waited, MPI_STATUS_IGNORE);
}

/* Holds a changing set of requests, and reports their number as a gauge. */
static void wander(long iteration, long amount)
{
    static MPI_Request requests[8 * BATCH];
    static unsigned seed = 5;
    static int count;

    (void)iteration, (void)amount;
    for (int step = 0; step < 50; step++) {
        const int choice = rand_r(&seed) % 100;
        if (choice < 30 && count < 8 * BATCH) {
            MPI_Isend(&sent, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &requests[count++]);
        } else if (choice < 55 && count < 8 * BATCH) {
            MPI_Irecv(received, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[count]);
            MPI_Cancel(&requests[count++]);
        } else if (count > 0) {
            MPI_Request *chosen = &requests[rand_r(&seed) % count];
            MPI_Wait(chosen, MPI_STATUS_IGNORE);
            *chosen = requests[--count];
        }
    }
    memslope_gauge("expected", count);
}

static void *work_in_thread(void *own_tag)
{
    tag = *(int *)own_tag;
    complete_in_every_way();
    leak_the_later_twin(0, 0);
    return NULL;
}

static void in_threads(long iteration, long count)
{
    pthread_t threads[MOST_THREADS];
    int tags[MOST_THREADS];

    (void)iteration;
    REQUIRE(count <= MOST_THREADS);
    for (int i = 0; i < count; i++) {
        tags[i] = i;
        REQUIRE(pthread_create(&threads[i], NULL, work_in_thread, &tags[i]) == 0);
    }
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void abandon_receive(long iteration, long amount)
{
    static MPI_Comm comm;
    MPI_Request request;

    (void)amount;
    if (iteration == 1)
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Irecv(received, 1, MPI_INT, 0, 0, comm, &request);
    MPI_Request_free(&request);
}

static void leak_key(long iteration, long amount)
{
    int key;

    (void)iteration, (void)amount;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
}

static void leak_one_of_two_sessions(long iteration, long amount)
{
    (void)iteration, (void)amount;
#if MPI_VERSION >= 4
    MPI_Session ended, left;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &ended);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &left); /* the session */
    MPI_Session_finalize(&ended);
#else
    memslope_skip("this MPI has no sessions");
#endif
}

static void leak_tool_session(long iteration, long amount)
{
    MPI_T_pvar_session session;
    int level;

    (void)amount;
    if (iteration == 1)
        MPI_T_init_thread(MPI_THREAD_SINGLE, &level);
    REQUIRE(MPI_T_pvar_session_create(&session) == MPI_SUCCESS);
}

static void add_info_key(long iteration, long amount)
{
    static MPI_Info info;
    char key[32];

    (void)amount;
    if (iteration == 1)
        MPI_Info_create(&info);
    snprintf(key, sizeof key, "key %ld", iteration);
    MPI_Info_set(info, key, "value");
}

/*
 * Stands in for a bug: memory grows within MPI although the handles are flat and every message is
 * received. Each type keeps the one before.
 */
static void grow_within_mpi(long iteration, long amount)
{
    static MPI_Datatype chain;
    MPI_Datatype longer;
    MPI_Message message;

    (void)amount;
    MPI_Type_dup(iteration == 1 ? MPI_INT : chain, &longer);
    if (iteration > 1)
        MPI_Type_free(&chain);
    chain = longer;
    MPI_Mprobe(MPI_PROC_NULL, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(received, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
}

static void grow_and_cancel(long iteration, long amount)
{
    MPI_Request request;

    grow_within_mpi(iteration, amount);
    MPI_Irecv(received, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"correct", correct},
        {"everything", leak_everything},
        {"twin", leak_the_later_twin},
        {"wander", wander},
        {"threads", in_threads},
        {"abandon", abandon_receive},
        {"within", grow_within_mpi},
        {"cancel", grow_and_cancel},
        {"key", leak_key},
        {"session", leak_one_of_two_sessions},
        {"tool", leak_tool_session},
        {"info", add_info_key},
        {0},
    };
    const int wanted = argc > 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    int level;

    MPI_Init_thread(NULL, NULL, wanted, &level);
    REQUIRE(level >= wanted);
    memslope_gauge("expected", 0);
    run_scenario(scenarios, argc, argv);
    /* An MPI may object to finalising with windows and files open. */
    if (find_scenario(scenarios, argc, argv)->iterate != leak_everything)
        MPI_Finalize();
    return 0;
}
