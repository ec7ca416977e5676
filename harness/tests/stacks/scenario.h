/* What the programs of test_stack_record.py share. Each takes the name of one of its scenarios. */
#ifndef MEMSLOPE_SCENARIO_H
#define MEMSLOPE_SCENARIO_H

#include "workloads/workload.h"

#include <memslope.h>

enum { ITERATIONS = 200 };

#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition);                        \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/* A function of this name that allocates, so that a test can find its stacks. */
#define ALLOCATOR(name)                                                                            \
    static OWN_FRAME void *name(size_t size)                                                       \
    {                                                                                              \
        void *block = malloc(size);                                                                \
        KEEP(block);                                                                               \
        KEEP(#name);                                                                               \
        return block;                                                                              \
    }

struct scenario {
    const char *name;
    void (*run)(void);
};

static inline void loop(void (*body)(void))
{
    for (long n = memslope_begin(ITERATIONS); n > 0; n--) {
        body();
        memslope_tick();
    }
}

/* The list ends with an empty entry. */
static inline int run_scenario(const struct scenario *scenarios, int argc, char **argv)
{
    REQUIRE(argc > 1);
    for (; scenarios->name && strcmp(scenarios->name, argv[1]) != 0; scenarios++)
        continue;
    REQUIRE(scenarios->name);
    scenarios->run();
    NO_TAIL_CALL();
    return 0;
}

#endif
