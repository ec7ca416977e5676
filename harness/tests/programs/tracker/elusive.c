/* Loops whose growth does not come through the usual calls, or stops at a limit. */
#include "plugins.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

static void program_break(long iteration, long amount)
{
    (void)iteration;
    REQUIRE(sbrk(amount) != (void *)-1);
}

static void program_break_returned(long iteration, long amount)
{
    void *before = sbrk(amount);

    (void)iteration;
    REQUIRE(before != (void *)-1 && brk(before) == 0);
}

static void deep_plugin(long iteration, long amount)
{
    static plugin_function *work;

    (void)iteration, (void)amount;
    if (!work)
        work = load_plugin(getenv("PLUGIN"), RTLD_DEEPBIND);
    keep(work());
}

/* As ctypes does it. */
static void *from_libc(const char *name)
{
    static void *libc;

    if (!libc)
        libc = dlopen("libc.so.6", RTLD_LAZY);
    REQUIRE(libc);
    return dlsym(libc, name);
}

static void malloc_by_name(long iteration, long amount)
{
    (void)iteration;
    keep(((__typeof__(malloc) *)from_libc("malloc"))((size_t)amount));
}

static void free_by_name(long iteration, long amount)
{
    ((__typeof__(free) *)from_libc("free"))(keep(malloc((size_t)(iteration * amount))));
}

static void *end_at_once(void *unused)
{
    return unused;
}

static void unjoined_thread(long iteration, long amount)
{
    pthread_t thread;

    (void)iteration, (void)amount;
    REQUIRE(pthread_create(&thread, NULL, end_at_once, NULL) == 0);
}

/* These three go on when the system refuses. */
static void blocks(long iteration, long amount)
{
    void *block = malloc((size_t)amount);

    (void)iteration;
    if (block)
        keep(block);
}

static void one_block(long iteration, long amount)
{
    static void *block;
    void *grown = realloc(block, (size_t)(iteration * amount));

    if (grown)
        block = grown;
}

static void mappings(long iteration, long amount)
{
    (void)iteration;
    (void)mmap(NULL, (size_t)amount, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* It sets in where surveys are thousands of ticks apart. */
static void late_mappings(long iteration, long amount)
{
    if (iteration > 400000)
        mappings(iteration, amount);
}

static pthread_barrier_t stack_used;

static void *use_stack_and_stay(void *unused)
{
    volatile char used[128 << 10];

    for (size_t i = 0; i < sizeof used; i += 1024)
        used[i] = 1;
    pthread_barrier_wait(&stack_used);
    pause();
    return unused;
}

static void late_threads(long iteration, long amount)
{
    pthread_t thread;

    (void)amount;
    if (iteration == 1)
        pthread_barrier_init(&stack_used, NULL, 2);
    if (iteration > 400000) {
        REQUIRE(pthread_create(&thread, NULL, use_stack_and_stay, NULL) == 0);
        pthread_barrier_wait(&stack_used);
    }
}

/* A cache that fills, beside requests that no process could be granted. */
static void absurd_requests(long iteration, long amount)
{
    volatile size_t most = (size_t)-1;

    if (iteration <= 10)
        keep(malloc((size_t)amount));
    REQUIRE(!malloc(most / 4) && !calloc(most, most));
}

static void largest_workspace(long iteration, long when)
{
    size_t size = (size_t)1 << 40;
    void *block = NULL;

    for (; iteration == when && !block; size /= 2)
        if ((block = malloc(size)))
            keep(block);
}

/* A cache that takes a refusal as its size. */
static void blocks_until_refused(long iteration, long amount)
{
    static int is_full;
    void *block = is_full ? NULL : malloc((size_t)amount);

    (void)iteration;
    if (block)
        keep(block);
    is_full = !block;
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"program_break", program_break},
        {"program_break_returned", program_break_returned},
        {"deep_plugin", deep_plugin},
        {"malloc_by_name", malloc_by_name},
        {"free_by_name", free_by_name},
        {"unjoined_thread", unjoined_thread},
        {"blocks", blocks},
        {"one_block", one_block},
        {"mappings", mappings},
        {"late_mappings", late_mappings},
        {"late_threads", late_threads},
        {"absurd_requests", absurd_requests},
        {"largest_workspace", largest_workspace},
        {"blocks_until_refused", blocks_until_refused},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
