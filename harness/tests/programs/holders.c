/* Loops whose memory is held, or lost, in a known way. usage: holders CASE [NUMBER] */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <memslope.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT_APART __attribute__((noinline))

enum { WORKERS = 4, ROW = 64, TABLE_SLOTS = 1 << 16 };

struct node {
    struct node *next;
    long value;
    struct node *last_word;
};

struct registry {
    struct node **rows;
    size_t count;
};

/* Not static, or the compiler could see that nothing reads them. */
struct node *first_list, *second_list, *slot_table[TABLE_SLOTS], *name_cache;
struct registry *registry;
_Thread_local struct node *threads_own;
void *volatile sink;
static long number, count;
static atomic_bool finished;

static void check(int succeeded, const char *what)
{
    if (!succeeded) {
        perror(what);
        exit(2);
    }
}

static KEPT_APART struct node *new_node(struct node *next)
{
    struct node *node = calloc(1, sizeof *node);

    check(node != NULL, "calloc");
    node->next = next;
    return node;
}

#define LOOP(i)                                                                                    \
    for (long(i) = (count = memslope_begin(1000), 0); (i) < count; memslope_tick(), (i)++)

static void in_a_global(void)
{
    LOOP (i)
        first_list = new_node(first_list);
}

static void lost(void)
{
    LOOP (i)
        sink = malloc(4096);
}

/* The allocator's own pointer to its free space lies in the newest of these. */
static void lost_list(void)
{
    struct node *newest = NULL;

    LOOP (i) {
        for (int j = 0; j < ROW; j++)
            newest = new_node(newest);
        newest = NULL;
    }
}

/* One stack: half in one list, a quarter in another, and a quarter lost. */
static void in_shares(void)
{
    static struct node *dropped;
    struct node **volatile lists[] = {&first_list, &second_list, &first_list, &dropped};

    LOOP (i) {
        dropped = NULL;
        *lists[i % 4] = new_node(*lists[i % 4]);
    }
}

/* By a seeded chance, each block hangs from an older one, in the middle or not, or from nothing. */
static void in_a_random_graph(void)
{
    unsigned seed = (unsigned)number;
    struct node *held = first_list = new_node(NULL);
    long lost_blocks = 0;

    LOOP (i) {
        const int fate = rand_r(&seed) % 3;
        struct node *node = calloc(1, sizeof *node + (size_t)rand_r(&seed) % 3000);

        node->last_word = rand_r(&seed) % 2 ? node : held;
        if (fate > 0) {
            held->next = fate == 1 ? node : (struct node *)&node->value;
            held = node;
        }
        lost_blocks += fate == 0 && i >= count / 2; /* NOLINT(clang-analyzer-unix.Malloc) */
    }

    const long later_half = count - count / 2;
    printf("%f\n", (double)lost_blocks / (double)later_half);
}

static KEPT_APART void open_registry(void)
{
    registry = calloc(1, sizeof *registry);
}

static KEPT_APART void enlarge_registry(void)
{
    registry->rows = reallocarray(registry->rows, ++registry->count, sizeof(void *));
    check(registry->rows != NULL, "realloc");
}

static void through_blocks(void)
{
    open_registry();
    LOOP (i) {
        enlarge_registry();
        registry->rows[i] = new_node(NULL);
    }
}

static void in_an_array(void)
{
    LOOP (i)
        slot_table[i * 7919 % TABLE_SLOTS] = new_node(NULL);
}

static void in_a_cache(void)
{
    LOOP (i)
        name_cache = new_node(name_cache);
}

static KEPT_APART void in_a_local(void)
{
    struct node *list = NULL;

    LOOP (i)
        list = new_node(list);
    sink = list;
}

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turned = PTHREAD_COND_INITIALIZER;
static long asked_for, made;

static KEPT_APART void litter_the_stack(struct node *list)
{
    struct node *volatile copies[4 * ROW];

    for (size_t i = 0; i < 4 * (size_t)ROW; i++)
        copies[i] = list;
    (void)copies;
}

static void *make_on_request(void *unused)
{
    struct node *volatile list = NULL;

    pthread_mutex_lock(&turn);
    for (;;) {
        for (; made < asked_for; made++)
            list = new_node(list);
        pthread_cond_signal(&turned);
        litter_the_stack(list);
        pthread_cond_wait(&turned, &turn);
    }
    return unused;
}

/* A thread's stack lies just below its own variables, and has old pointers beyond its top. */
static void in_another_thread(void)
{
    pthread_t thread;

    pthread_mutex_lock(&turn);
    pthread_create(&thread, NULL, make_on_request, NULL);
    LOOP (i) {
        asked_for++;
        pthread_cond_signal(&turned);
        while (made < asked_for)
            pthread_cond_wait(&turned, &turn);
    }
}

static void in_a_thread_local(void)
{
    LOOP (i)
        threads_own = new_node(threads_own);
}

/* The rest of the mapping is never touched, and a look must leave it so. */
static void in_mapping(int flags)
{
    const size_t size = (size_t)512 << 20;
    struct node **slots = mmap(NULL, size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);

    check(slots != MAP_FAILED && madvise(slots, size, MADV_DONTFORK) == 0, "mmap");
    LOOP (i)
        slots[i] = new_node(NULL);
}

static void in_a_mapping(void)
{
    in_mapping(MAP_PRIVATE);
}

static void in_shared_memory(void)
{
    in_mapping(MAP_SHARED);
}

/* A cache of NUMBER entries, and 24 bytes lost in every 1,000th iteration. */
static void rarely_lost(void)
{
    LOOP (i) {
        if (i < number)
            name_cache = new_node(name_cache);
        if (i % 1000 == 999) {
            sink = malloc(24);
            sink = NULL;
        }
    }
}

/* Only the table that is being moved, and registers, point to the rows. */
static void *churn(void *seed_given)
{
    unsigned seed = (unsigned)(uintptr_t)seed_given;
    void **table = calloc(ROW, sizeof *table);

    while (!finished) {
        const int row = rand_r(&seed) % ROW;
        table = realloc(table, ROW * sizeof *table + (size_t)rand_r(&seed) % 200000);
        table[row] = realloc(table[row], 1 + (size_t)rand_r(&seed) % 64);
    }
    for (int row = 0; row < ROW; row++)
        free(table[row]);
    free(table);
    return NULL;
}

static void *wait_for_pipe(void *read_end)
{
    struct epoll_event event = {.events = EPOLLIN};
    const int poller = epoll_create1(0);

    check(epoll_ctl(poller, EPOLL_CTL_ADD, *(int *)read_end, &event) == 0, "epoll_ctl");
    check(epoll_wait(poller, &event, 1, -1) == 1, "epoll_wait");
    return NULL;
}

/* With a NUMBER of 0 nothing grows. */
static void beside_threads(void)
{
    pthread_t threads[WORKERS + 1];
    int ends[2];

    check(pipe(ends) == 0, "pipe");
    pthread_create(&threads[WORKERS], NULL, wait_for_pipe, ends);
    for (uintptr_t i = 0; i < WORKERS; i++)
        pthread_create(&threads[i], NULL, churn, (void *)i);
    LOOP (i)
        for (long j = 0; j < number; j++)
            first_list = new_node(first_list);
    finished = 1;
    check(write(ends[1], "", 1) == 1, "write");
    for (int i = 0; i <= WORKERS; i++)
        pthread_join(threads[i], NULL);
}

/* It dies if it so much as asks for a look. */
static void never_asking(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_connect, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    void *ring[ROW] = {0};
    unsigned seed = 1;

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, filter}) != 0) {
        memslope_skip("seccomp is not available");
        return;
    }
    for (int i = 0; i < ROW; i++)
        ring[i] = malloc(500);
    LOOP (i) {
        ring[i % ROW] = realloc(ring[i % ROW], 1 + (size_t)rand_r(&seed) % 1000);
        if (i == 2 || number > 0)
            sink = malloc(100000);
    }
}

static void undumpable(void)
{
    check(prctl(PR_SET_DUMPABLE, 0) == 0, "prctl");
    lost();
}

static void debugged(void)
{
    int status;

    if (fork() == 0) {
        check(ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0, "ptrace");
        lost();
        return;
    }
    check(wait(&status) > 0 && WIFEXITED(status), "wait");
}

static void *lose_in_thread(void *unused)
{
    lost();
    exit(unused != NULL);
}

static void after_the_main_thread(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, lose_in_thread, NULL);
    pthread_exit(NULL);
}

int main(int argc, char **argv)
{
    /* clang-format off */
#define CASE(function) {#function, function}
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        CASE(in_a_global), CASE(lost), CASE(lost_list), CASE(in_shares), CASE(in_a_random_graph),
        CASE(through_blocks), CASE(in_an_array), CASE(in_a_cache), CASE(in_a_local),
        CASE(in_a_thread_local), CASE(in_a_mapping), CASE(in_shared_memory), CASE(rarely_lost),
        CASE(beside_threads), CASE(never_asking), CASE(undumpable), CASE(debugged),
        CASE(after_the_main_thread), CASE(in_another_thread)};
    /* clang-format on */

    number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    fputs("usage: holders CASE [NUMBER]\n", stderr);
    return 2;
}
