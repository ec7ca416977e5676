/*
 * How a probe feeds metrics to the tracker.
 *
 * A probe is a module that knows one library. The tracker loads each, RTLD_LOCAL, as a measured
 * process starts, and calls its memslope_probe_start(). A probe links none of the library that it
 * watches, never changes what the program does, and is left out of every stack.
 *
 * Any thread may call the other functions at any time, also before the first mark. What they return
 * lasts as long as the process, and passes to a forked child.
 */
#ifndef MEMSLOPE_PROBE_H
#define MEMSLOPE_PROBE_H

#include "record/record.h"

#include <stdbool.h>

#pragma GCC visibility push(default)

/* Each module defines this. The heap is paused while it runs. */
void memslope_probe_start(void);

struct probe;
struct probe_metric;

/* Any may be NULL. They run in the thread that makes a mark, before the metrics are read. */
struct probe_polls {
    /* At every begin, tick and phase mark, under the marks' lock: no dlopen(), dlsym() or such. */
    void (*at_mark)(void);
    /* At the first mark, at begin and at a few hundred ticks; the heap is paused, no lock held. */
    void (*at_survey)(void);
};

/* The probe starts as PROBE_IDLE. Both arguments must last; `polls` may be NULL. */
struct probe *memslope_probe_register(const char *name, const struct probe_polls *polls);

/*
 * Metrics are sampled only while their probe is PROBE_WATCHING. PROBE_OFF is final, withdraws them,
 * and needs a reason that completes "the counters are off: ". The reason is copied.
 */
void memslope_probe_set_state(struct probe *probe, enum probe_state state, const char *reason);

/* It starts at 0, and is gated. The name is copied. */
struct probe_metric *memslope_probe_metric(struct probe *probe, const char *name, enum unit unit);

/* For a metric that has no stacks. */
void memslope_probe_set(struct probe_metric *metric, int64_t level);
void memslope_probe_add(struct probe_metric *metric, int64_t amount);

/* Promises that one thread at a time changes the metric, which spares a bus lock. */
void memslope_probe_set_serial(struct probe_metric *metric, bool is_serial);

/*
 * Adds to the metric and charges the thread's present stack. `callee`, unless NULL, is a function
 * that has just returned, and becomes the innermost frame. Returns a receipt, with which any thread
 * later releases all or part of the amount.
 */
uint32_t memslope_probe_charge(struct probe_metric *metric, int64_t amount, const void *callee);
void memslope_probe_release(struct probe_metric *metric, uint32_t receipt, int64_t amount);

/* Zeroed memory that no metric counts and that is never freed. NULL fails the launch. */
void *memslope_probe_allocate(size_t size);

/* Between these, what this thread takes from malloc() is not counted. They nest. */
void memslope_probe_pause_heap(void);
void memslope_probe_resume_heap(void);

#pragma GCC visibility pop

#endif
