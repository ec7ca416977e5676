#include "record/sketch.h"

void sketch_start(struct sketch *sketch, int64_t before)
{
    sketch->before = sketch->peak = before;
    sketch->first = sketch->last = (struct sample){0, before};
    sketch->count = sketch->shift = 0;
}

void sketch_widen(struct sketch *sketch, int64_t iteration)
{
    while (sketch_bucket(sketch, iteration) >= SKETCH_BUCKETS)
        sketch->shift++;

    uint32_t kept = 0;
    for (uint32_t i = 0; i < sketch->count; i++) {
        const struct sample point = sketch->points[i];
        if (kept == 0 || sketch_bucket(sketch, sketch->points[kept - 1].iteration) !=
                             sketch_bucket(sketch, point.iteration))
            sketch->points[kept++] = point;
        else if (point.value <= sketch->points[kept - 1].value)
            sketch->points[kept - 1] = point;
    }
    sketch->count = kept;
}
