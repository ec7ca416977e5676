/* A test program is a table of named iterations: PROGRAM SCENARIO [AMOUNT [PERIOD]]. */
#ifndef MEMSLOPE_SCENARIO_H
#define MEMSLOPE_SCENARIO_H

#include <memslope.h>

struct scenario {
    const char *name;
    void (*iterate)(long iteration, long amount);
};

#define REQUIRE(condition) ((condition) ? (void)0 : (perror(#condition), exit(99)))

/* Keeps a block from being optimised away, and from being freed. */
static inline void *keep(void *block)
{
    static _Thread_local void *volatile kept;

    REQUIRE(block);
    kept = block;
    return kept;
}

static inline long number_argument(int argc, char **argv, int index, long otherwise)
{
    return argc > index ? strtol(argv[index], NULL, 10) : otherwise;
}

static inline const struct scenario *find_scenario(const struct scenario *scenario, int argc,
                                                   char **argv)
{
    while (scenario->name && (argc < 2 || strcmp(scenario->name, argv[1]) != 0))
        scenario++;
    REQUIRE(scenario->name);
    return scenario;
}

/* The scenario runs in every PERIODth iteration. The table ends with an empty row. */
static inline int run_scenario(const struct scenario *scenarios, int argc, char **argv)
{
    const struct scenario *scenario = find_scenario(scenarios, argc, argv);
    long amount = number_argument(argc, argv, 2, 1), period = number_argument(argc, argv, 3, 1);
    long count = memslope_begin(100);

    for (long i = 1; i <= count; i++) {
        if (i % period == 0)
            scenario->iterate(i, amount);
        memslope_tick();
    }
    return 0;
}

#endif
