/*
 * The verdict and the search's next count, for ci/bench/accuracy. Each request on standard input is
 * a run of int64_t: a struct request, every iteration, then every value.
 */
#include "measure/search/omens.h"
#include "measure/search/policy.h"
#include "support/memory.h"

#include <stdio.h>
#include <stdlib.h>

struct request {
    int64_t quantum, count, before;
    int64_t budget, spent; /* in iterations; this launch is among those spent */
};

/* 0 if the search ends here. An iteration takes a second, and a launch nothing more. */
static int64_t next_count(const struct request *request, const struct judgement *judgement)
{
    const struct metric heap = {.unit = UNIT_BYTES, .judgement = *judgement};
    const struct search_state state = {
        .launches_wanted = 1,
        .budget = (double)request->budget,
        .seconds_left = (double)(request->budget - request->spent),
        .reach = {(double)request->budget, LIMIT_BUDGET},
        .current = {.launches = 1,
                    .verdict = judgement->verdict,
                    .planned = request->count,
                    .iterations = request->count,
                    .seconds = (double)request->count,
                    .loop_seconds = (double)request->count,
                    .count_use = COUNT_TAKEN,
                    .may_grow_later = omens_in_metric(&heap)},
    };
    const struct search_step step = policy_next(&state);

    return step.action == SEARCH_LENGTHEN ? step.count : 0;
}

int main(void)
{
    static struct sketch sketch;
    struct request request;

    while (fread(&request, sizeof request, 1, stdin) == 1) {
        size_t count = (size_t)request.count;
        int64_t *numbers = xcalloc(2 * count, sizeof *numbers);
        if (fread(numbers, sizeof *numbers, 2 * count, stdin) != 2 * count) {
            fputs("judge: the request is cut short\n", stderr);
            free(numbers);
            return 1;
        }
        sketch_start(&sketch, request.before);
        for (size_t i = 0; i < count; i++)
            sketch_add(&sketch, numbers[i], numbers[count + i]);
        free(numbers);

        struct verdict_options options = VERDICT_EXACT_BYTES;
        options.quantum = request.quantum;
        struct judgement result = verdict_judge(&sketch, &options);
        printf("%s %.17g %.17g %.17g %lld\n", verdict_words[result.verdict], result.slope,
               result.slope_low, result.slope_high, (long long)next_count(&request, &result));
        fflush(stdout);
    }
    return 0;
}
