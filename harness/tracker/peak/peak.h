/*
 * Under --tick-every: the most that the heap and the touched mappings have held, even between two
 * ticks, and the last request that was refused. Each thread looks at the total after every so many
 * bytes that it allocates, so the hot path pays one comparison.
 */
#ifndef MEMSLOPE_PEAK_H
#define MEMSLOPE_PEAK_H

#include "tracker/heap/counters.h"

/* Whether the thread is to look, once it has counted so many more bytes. */
static ALWAYS_INLINE bool peak_look_is_due(const struct counters *counters, size_t size)
{
    return counters->allocated + size >= counters->next_look;
}

void peak_look_slowly(struct counters *counters, size_t size);

/* After a block has been counted. A resize counts both blocks at first, and looks when it ends. */
static ALWAYS_INLINE void peak_note_block(size_t size)
{
    struct counters *counters = thread_counters;

    if (UNLIKELY(counters && peak_look_is_due(counters, 0) && !counters->is_resizing))
        peak_look_slowly(counters, size);
}

/* Before it: a mapping counts once it is touched, and may have come and gone between two ticks. */
void peak_note_unmapping(const void *start, size_t size);

/* Charges it to the caller's stack. Not from within the allocator, which may hold its locks. */
void peak_note_refusal(size_t size);

/* Whether its heap is well above the peak of every process under its supervisor. */
bool peak_outdoes_family(void);

/* After each tick. Nothing is noted before the first. */
void peak_tick(void);

/* When the process starts to exit. */
void peak_finish(void);

void peak_after_fork(void);

#endif
