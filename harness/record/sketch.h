/*
 * A series of any length in fixed space: the lowest sample of each bucket of iterations, the latest
 * on ties. When the buckets run out they merge in pairs. A leak never lowers the floor of a series,
 * so the floor is all that a verdict needs.
 *
 * A zeroed sketch is empty. The tracker writes sketches straight into the record, so this layout is
 * part of the record's format, and the code calls nothing.
 */
#ifndef MEMSLOPE_SKETCH_H
#define MEMSLOPE_SKETCH_H

#include <stdint.h>

enum { SKETCH_BUCKETS = 1024 };

struct sample {
    int64_t iteration; /* from 1: the value was read after this many iterations */
    int64_t value;
};

struct sketch {
    int64_t before; /* the level when the loop started */
    int64_t peak;   /* the highest level since, `before` included */
    struct sample first, last;
    uint32_t count; /* of points; a bucket that got no sample has none */
    uint32_t shift; /* a bucket is 1 << shift iterations wide */
    struct sample points[SKETCH_BUCKETS];
};

void sketch_start(struct sketch *sketch, int64_t before);

/* Merges buckets until the iteration has one. The slow path of sketch_add(). */
void sketch_widen(struct sketch *sketch, int64_t iteration);

static inline int64_t sketch_bucket(const struct sketch *sketch, int64_t iteration)
{
    return (iteration - 1) >> sketch->shift;
}

static inline void sketch_note_peak(struct sketch *sketch, int64_t value)
{
    if (value > sketch->peak)
        sketch->peak = value;
}

/* Iterations must rise from call to call, and may leave gaps. */
static inline void sketch_add(struct sketch *sketch, int64_t iteration, int64_t value)
{
    const struct sample sample = {iteration, value};

    if (__builtin_expect(sketch_bucket(sketch, iteration) >= SKETCH_BUCKETS, 0))
        sketch_widen(sketch, iteration);

    uint32_t count = sketch->count;
    if (count == 0)
        sketch->first = sample;
    if (count == 0 || sketch_bucket(sketch, sketch->points[count - 1].iteration) !=
                          sketch_bucket(sketch, iteration)) {
        sketch->points[count] = sample;
        /* The point comes before the count, in case the process is killed between them. */
        __atomic_store_n(&sketch->count, count + 1, __ATOMIC_RELEASE);
    } else if (value <= sketch->points[count - 1].value) {
        sketch->points[count - 1] = sample;
    }
    sketch->last = sample;
    sketch_note_peak(sketch, value);
}

#endif
