#include "run/retry.h"

enum { LONGEST_FACTOR = LONGER_FACTOR * LONGER_FACTOR };

enum retry retry_next(const struct retry_state *state)
{
    if (state->outcome == OUTCOME_INCONCLUSIVE && state->limit == LIMIT_ITERATIONS &&
        state->iterations / LONGEST_FACTOR < state->recorded_iterations &&
        state->iterations < INT64_MAX / LONGER_FACTOR)
        return RETRY_LONGER;
    if (state->confirming_runs == 0)
        return state->outcome == OUTCOME_WORSE ? RETRY_TO_CONFIRM : RETRY_NONE;
    if (state->outcome == OUTCOME_WORSE)
        return RETRY_NONE;
    return state->confirming_runs < CONFIRMING_RUNS ? RETRY_TO_CONFIRM : RETRY_NONE_UNCONFIRMED;
}
