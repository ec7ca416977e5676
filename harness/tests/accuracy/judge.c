/*
 * The verdict, for ci/bench/accuracy. Each request on standard input is a run of int64_t: the
 * quantum, the number of samples, the level before the loop, every iteration, then every value.
 */
#include "analysis/series/verdict.h"
#include "support/memory.h"

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    static struct sketch sketch;
    struct {
        int64_t quantum, count, before;
    } request;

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
        printf("%s %.17g %.17g %.17g\n", verdict_words[result.verdict], result.slope,
               result.slope_low, result.slope_high);
        fflush(stdout);
    }
    return 0;
}
