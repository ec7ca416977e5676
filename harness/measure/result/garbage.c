#include "measure/result/garbage.h"

#include "support/units.h"

/* A short launch cannot show what this much in each iteration piles up to. */
static const double LARGE_SLOPE = 1e6;
static const double SEEN_PILE = 4; /* iterations' worth */

static struct texts classes_of(const struct record_garbage *garbage)
{
    char *names = pool_printf("%.*s", (int)sizeof garbage->classes, garbage->classes), *rest;
    struct texts classes = {0};

    for (char *name = strtok_r(names, " ", &rest); name; name = strtok_r(NULL, " ", &rest))
        *LIST_PUSH(classes) = name;
    return classes;
}

static void add_size(struct result *result, const struct rank *rank)
{
    const double slope = (double)rank->garbage.freed / (double)rank->iterations;

    if (rank->garbage.largest < GARBAGE_WORTH_TELLING && slope < LARGE_SLOPE)
        return;

    const struct result_garbage *garbage = result->garbage =
        POOL_NEW(struct result_garbage, axis_rate(&result->x, slope), (double)rank->garbage.largest,
                 classes_of(&rank->garbage));
    const char *classes =
        pool_printf(" Its objects include %s.", texts_join(garbage->classes, ", "));
    const char *pile =
        garbage->peak >= SEEN_PILE * slope
            ? pool_printf("and at least %s of it piles up before Python collects it",
                          format_bytes(garbage->peak).text)
            : "which can pile up, as Python's collector counts objects and not bytes";
    texts_add(&result->notes,
              "The program leaves %s of cyclic garbage per %s, %s.%s That is no leak, and the "
              "verdict leaves it out. To save the memory, call gc.collect() in the loop, or break "
              "the cycles.",
              format_bytes(garbage->slope).text, *result->x.unit ? result->x.unit : "iteration",
              pile, garbage->classes.count > 0 ? classes : "");
}

/* Why garbage may be what keeps this process's heap from a pass, or NULL. */
static const char *doubt_of(const struct rank *rank)
{
    const struct metric *heap = rank_metric(rank, metric_specs[METRIC_HEAP].name);

    if (!heap || verdict_passes(heap->judgement.verdict))
        return NULL;
    if (rank->garbage.state == GARBAGE_COLLECTOR_OFF)
        return "The program has turned Python's collector off, so any cyclic garbage counts as "
               "growth.";
    if (rank->garbage.state == GARBAGE_UNREACHED)
        return "Python's main thread ran no Python code for most of the loop, so memslope could "
               "not collect cyclic garbage or clear the interpreter's caches, and they count as "
               "growth. With memslope.tick() in the loop, it can.";
    return NULL;
}

void result_add_garbage(struct result *result, const struct measurement *measurement)
{
    const struct launch *launch = measurement_worst_launch(measurement);
    const struct rank *most = NULL;

    for (const struct rank *rank = launch->ranks; rank < launch->ranks + launch->rank_count;
         rank++) {
        if (doubt_of(rank))
            texts_add_once(&result->notes, doubt_of(rank));
        if (rank->iterations > 0 && (!most || rank->garbage.largest > most->garbage.largest))
            most = rank;
    }
    if (most)
        add_size(result, most);
}
