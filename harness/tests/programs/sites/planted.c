/*
 * Leaks whose place and size are known. Each argument names something to do in every iteration.
 * The tests find a leak's line by the comment on it.
 */
#include <dlfcn.h>
#include <memslope.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define NOINLINE __attribute__((noinline))

int outer_step(void);

void *volatile kept;
static long iteration;

NOINLINE void leak_directly(void)
{
    kept = malloc(64); /* @direct */
}

NOINLINE void leak_a_little(void)
{
    kept = calloc(1, 16); /* @little */
}

NOINLINE void leak_a_lot(void)
{
    kept = malloc(4000); /* @lot */
}

static inline __attribute__((always_inline)) void inlined_helper(void)
{
    kept = malloc(48); /* @inlined */
}

NOINLINE void leak_inlined(void)
{
    inlined_helper(); /* @inliner */
}

NOINLINE void leak_through_libc(void)
{
    const char *volatile text = "twenty-three characters";
    kept = strdup(text); /* @strdup */
}

NOINLINE void *make_node(void)
{
    return malloc(40); /* @tail */
}

NOINLINE void leak_by_tail_call(void)
{
    kept = make_node();
}

NOINLINE void descend(long depth)
{
    if (depth > 0)
        descend(depth - 1);
    else
        kept = malloc(32); /* @recursive */
    kept = NULL;
}

NOINLINE void leak_at_many_depths(void)
{
    descend(iteration % 40);
}

static struct node {
    struct node *next;
    char payload[72];
} * list;

static void free_list(void)
{
    for (struct node *next; list; list = next) {
        next = list->next;
        free(list);
    }
}

NOINLINE void grow_until_exit(void)
{
    struct node *node = malloc(sizeof *node); /* @list */

    if (!node || (!list && atexit(free_list) != 0))
        abort();
    node->next = list;
    list = node;
}

NOINLINE void call_library(void)
{
    if (outer_step() != 0) /* @library */
        abort();
}

static void *plugin;

NOINLINE void call_plugin(void)
{
    if (!plugin)
        plugin = dlopen(getenv("PLUGIN"), RTLD_NOW);
    int (*step)(void) = plugin ? (int (*)(void))dlsym(plugin, "inner_step") : NULL;
    if (!step || step() != 0) /* @plugin */
        abort();
}

static void *leak_in_worker(void *result)
{
    kept = malloc(56); /* @thread */
    return result;
}

NOINLINE void start_thread_that_leaks(void)
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, leak_in_worker, NULL) != 0 || pthread_join(thread, NULL) != 0)
        abort();
}

static size_t random_below(size_t limit)
{
    static unsigned long long state = 1;

    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 33) % limit;
}

/* About 8 MB in entries of any size, replaced at random. */
NOINLINE void churn_cache(void)
{
    static void *volatile entries[256];

    for (size_t i = 0; i < (iteration ? 8 : 256); i++) {
        size_t slot = iteration ? random_below(256) : i;
        free(entries[slot]);
        entries[slot] = malloc(1 + random_below(1 << 16));
    }
}

/* A full cache whose entries, made at the start, are replaced from another line one at a time. */
NOINLINE void replace_entries(void)
{
    static void *volatile entries[1 << 14];

    for (size_t i = 0; iteration == 0 && i < 1 << 14; i++)
        entries[i] = malloc(64);
    free(entries[iteration % (1 << 14)]);
    entries[iteration % (1 << 14)] = calloc(1, 64);
}

NOINLINE void allocate_large_blocks(void)
{
    if (iteration != 2)
        return;
    kept = malloc(3000000); /* @large */
    free(kept);
    kept = mmap(NULL, 1 << 22, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static const struct action {
    const char *name;
    void (*run)(void);
} actions[] = {
    {"direct", leak_directly},
    {"little", leak_a_little},
    {"lot", leak_a_lot},
    {"inlined", leak_inlined},
    {"strdup", leak_through_libc},
    {"tail", leak_by_tail_call},
    {"recursive", leak_at_many_depths},
    {"list", grow_until_exit},
    {"library", call_library},
    {"plugin", call_plugin},
    {"thread", start_thread_that_leaks},
    {"cache", churn_cache},
    {"replace", replace_entries},
    {"large", allocate_large_blocks},
    {NULL, NULL},
};

/* "lot@1" is for rank 1 alone. */
static int is_for_this_rank(const char *argument)
{
    const char *wanted = strchr(argument, '@'), *rank = getenv("PMI_RANK");
    return !wanted || (rank && strcmp(wanted + 1, rank) == 0);
}

int main(int argc, char **argv)
{
    const long iterations = memslope_begin(100);

    for (; iteration < iterations; iteration++) {
        for (int i = 1; i < argc; i++) {
            const struct action *action = actions;
            while (action->name && strncmp(action->name, argv[i], strcspn(argv[i], "@")) != 0)
                action++;
            if (!action->name)
                abort();
            if (is_for_this_rank(argv[i]))
                action->run(); /* @main */
        }
        memslope_tick();
    }
    return plugin ? dlclose(plugin) : 0;
}
