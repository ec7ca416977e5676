/* What the benchmark's programs share. */
#ifndef BENCH_CASE_H
#define BENCH_CASE_H

#include <memslope.h>
#include <stdbool.h>

#define REQUIRE(condition) require((condition), #condition)

static inline void require(bool holds, const char *condition)
{
    if (!holds) {
        fprintf(stderr, "failed: %s\n", condition);
        exit(2);
    }
}

/* Whether the word is one of the program's arguments. */
static inline bool asked(int argc, char **argv, const char *word)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], word) == 0)
            return true;
    return false;
}

/* Keeps the compiler from removing an allocation. Only the latest block is pointed to. */
static inline void *use(void *block)
{
    __attribute__((unused)) static void *volatile latest;

    REQUIRE(block);
    latest = block;
    return block;
}

#endif
