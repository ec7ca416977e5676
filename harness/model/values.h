/* What results and baselines are made of, beside plain numbers and texts. */
#ifndef MEMSLOPE_MODEL_VALUES_H
#define MEMSLOPE_MODEL_VALUES_H

#include "support/pool.h"

#include <math.h>

/* A number whose absence means something. Its value is then 0. */
struct optional {
    bool known;
    double value;
};

static inline struct optional known(double value)
{
    return (struct optional){true, value};
}

/* Likewise, true or false. */
enum answer { ANSWER_UNKNOWN, ANSWER_NO, ANSWER_YES };

static inline enum answer answer(bool yes)
{
    return yes ? ANSWER_YES : ANSWER_NO;
}

struct numbers {
    LIST_OF(double);
};

/* 0 for one that is missing, or has no bound. */
static inline double numbers_at(struct numbers numbers, size_t index)
{
    return index < numbers.count && isfinite(numbers.items[index]) ? numbers.items[index] : 0;
}

static inline struct numbers numbers_pair(double low, double high)
{
    return (struct numbers){pool_copy((double[]){low, high}, 2 * sizeof(double)), 2};
}

#endif
