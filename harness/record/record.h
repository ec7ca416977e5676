/*
 * The record: one file for each process that makes a mark, or follows one that does. The tracker
 * maps it and updates it in place, so it is whole however the process ends. It lives only until the
 * command has read it.
 */
#ifndef MEMSLOPE_RECORD_H
#define MEMSLOPE_RECORD_H

#include "model/libraries.h"
#include "model/metrics.h"
#include "record/sketch.h"
#include "record/tallied_calls.h"

#include <stdbool.h>
#include <stddef.h>

#define RECORD_MAGIC "memslope record"

enum {
    RECORD_FORMAT = 1,
    RECORD_NAME_SIZE = 256, /* of a gauge or a phase, with its NUL */
    RECORD_TEXT_SIZE = 1024,
    RECORD_MAX_GAUGES = 1024, /* with the metrics of probes and watches */
    RECORD_MAX_PHASES = 256,
    RECORD_MAX_LIBRARIES = 16,
    RECORD_MAX_PROBES = 8,
    RECORD_MAX_ANCESTORS = 16,
};

/* Every record starts with the built-in metrics. Gauges follow. */
enum { RECORD_MAX_SERIES = BUILTIN_METRICS + RECORD_MAX_GAUGES };

enum record_state {
    RECORD_RUNNING,
    RECORD_EXITED,
    RECORD_SKIPPED,
    RECORD_STOPPED_BY_GROWTH,
    RECORD_STOPPED_BY_WRITES,
    RECORD_STOPPED_BY_TIME,
};

struct record_series {
    char name[RECORD_NAME_SIZE];
    uint32_t unit;
    uint32_t probe; /* 1 + the index of the probe that feeds it, or 0 */
    struct sketch sketch;
    int64_t phase_changes[RECORD_MAX_PHASES];
    /* The kernel's metrics only: the levels when the first phase opened and when one was last
     * charged. Estimated changes are made to add up to their difference. */
    int64_t phases_from, phases_to;
};

struct record_phase {
    char name[RECORD_NAME_SIZE];
    int64_t visits;
    int64_t surveyed_visits; /* if fewer, the changes in the kernel's metrics are estimates */
    uint32_t in_loop;        /* it was open at some time between the loop's start and a tick */
};

struct record_library {
    char family[16]; /* its name in the table of libraries */
    char path[RECORD_TEXT_SIZE];
    char banner[RECORD_TEXT_SIZE]; /* what the library says of its version */
    char build_id[48];             /* hexadecimal, or empty */
};

enum probe_state {
    PROBE_IDLE, /* the process does not use its library */
    PROBE_WATCHING,
    PROBE_OFF, /* it cannot see all that it counts, so its series are void */
};

struct record_probe {
    char name[16];
    uint32_t state;
    char reason[RECORD_NAME_SIZE]; /* PROBE_OFF */
};

enum shortage {
    SHORTAGE_NONE,
    SHORTAGE_DESCRIPTORS,
    SHORTAGE_THREADS,
    SHORTAGE_MAPPINGS,
    SHORTAGE_ADDRESS_SPACE,
    SHORTAGE_KINDS,
};

/* What a longer launch could run out of, beside the metrics. */
struct record_pressure {
    int64_t written; /* bytes, since the first tick */
    int64_t first_mappings, last_mappings;
    int64_t descriptor_limit, thread_limit, address_space_left;
    uint32_t shortage; /* what the process had run out of at the last survey */
};

/* How well the allocator's mappings can be told from the program's. From best to worst. */
enum allocator_sight {
    ALLOCATOR_SEEN,
    ALLOCATOR_UNSEEN,  /* it passes mmap() by, so `mapped` lacks anonymous pages that do likewise */
    ALLOCATOR_MINGLED, /* another module maps for it, so `mapped` lacks all anonymous pages */
};

enum allocator_series {
    ALLOCATOR_SPARE,        /* what it has from the kernel, less the live bytes; from any origin */
    ALLOCATOR_EXTRA_ARENAS, /* the arenas of threads, but for the largest */
    ALLOCATOR_SURPLUS,      /* not glibc's: what it has resident, less the live bytes; or 0 */
    ALLOCATOR_SERIES,
};

enum { MOST_BLOCK_OVERHEAD = 31 }; /* for each live byte: glibc gives 32 for 1 */

/* What the allocator holds beside the live blocks, at surveys. */
struct record_allocator {
    uint32_t is_glibc, sight;
    /* A rise in what is spare, or 0; and the part of it that is headers and padding. */
    int64_t weighed_spare, weighed_overhead;
    struct sketch series[ALLOCATOR_SERIES];
};

enum garbage_state {
    GARBAGE_UNKNOWN, /* as in a process that is not Python */
    GARBAGE_COLLECTED,
    GARBAGE_COLLECTOR_OFF, /* by the program */
    GARBAGE_UNREACHED,     /* Python did not come to a point at which it is safe to collect */
};

enum { GARBAGE_WORTH_TELLING = 16 << 20 };

/* Python's cyclic garbage, in bytes, since the first tick. */
struct record_garbage {
    uint32_t state;
    int64_t freed, largest;         /* by all collections, and by any one */
    char classes[RECORD_NAME_SIZE]; /* the commonest, each followed by a space */
};

/* Detail that the tracker had no room for. The metrics are exact all the same. */
enum gap {
    GAP_STACK_RECORD = 1 << 0, /* it lacks its latest checkpoints */
    GAP_FRAMES = 1 << 1,       /* a stack that changed in the loop was too deep */
    GAP_MODULES = 1 << 2,
    GAP_MAPPINGS = 1 << 3, /* some are charged to no stack */
    GAP_LIBRARIES = 1 << 4,
    GAP_OTHER_USER = 1 << 16, /* the reason for GAP_STACK_RECORD: the process has dropped root */
};

/* Where a process comes from. Times are those of CLOCK_MONOTONIC, in nanoseconds. */
struct record_lineage {
    int32_t ancestors[RECORD_MAX_ANCESTORS]; /* its parent first, and 0 after the last */
    int32_t supervisor;
    uint64_t command; /* a hash that the workers of one pool share */
    int64_t born_at, seen_at;

    /* A follower's iterations are its leader's ticks, less `origin`. */
    int32_t leader; /* 0 for a process that has ticks of its own */
    int64_t origin;
    int64_t
        left_at; /* the leader's tick when it exited; 0 if it never did, or outlived the leader */
    int64_t previous_look; /* it misses ticks while it is idle: the last but one that it took */
    int64_t longest_pause; /* between two, up to that one */
};

/* Under --tick-every: of the heap and the touched part of `mapped`. Times are as in the lineage. */
struct record_peak {
    int64_t bytes;
    int64_t from, until;   /* until the first tick that found it well below that */
    int64_t resident;      /* the most ever, as the kernel said once the peak was over; else 0 */
    int64_t inherited;     /* the level at which fork() made the process */
    int64_t watched_until; /* the latest tick, or its exit */
    uint32_t is_paused;    /* for a look, so it lives though it does not tick */
};

/* The last request for memory that was refused. Likewise only under --tick-every. */
struct record_refusal {
    int64_t count; /* of all such */
    uint64_t bytes;
    int64_t held, at;
    uint32_t stack; /* its number in the stack record, or 0 */
};

struct record {
    char magic[16];
    uint32_t format;
    int32_t rank, world_size, pid;
    char host[RECORD_NAME_SIZE];
    char program[RECORD_NAME_SIZE];
    struct record_lineage lineage;

    uint32_t state;
    int32_t exit_status;                /* RECORD_EXITED */
    uint32_t exited_at_once;            /* RECORD_EXITED: by _exit() */
    char skip_reason[RECORD_TEXT_SIZE]; /* RECORD_SKIPPED */
    char fault[RECORD_TEXT_SIZE];       /* as in FILE_FAULT, which a full disk may not take */
    uint32_t gaps;                      /* a set of enum gap */

    uint32_t began;       /* the loop started at memslope_begin() */
    uint32_t asked_count; /* that was called, if only after a tick or under --tick-on */
    int64_t own_count;    /* the argument of memslope_begin() */
    int64_t iterations;
    struct record_peak peak;
    struct record_refusal refusal;
    struct sketch clock; /* nanoseconds since the loop started, less the tracker's surveys */
    struct record_pressure pressure;
    struct record_allocator allocator;
    struct record_garbage garbage;
    struct sketch shared_pages; /* by the clock: the part of `rss` that falls to other processes */
    struct call_tally tallies[TALLIED_COUNT];

    uint32_t library_count, phase_count, series_count;
    struct record_library libraries[RECORD_MAX_LIBRARIES];
    struct record_probe probes[RECORD_MAX_PROBES];
    struct record_phase phases[RECORD_MAX_PHASES];
    struct record_series series[]; /* the file grows as they are added */
};

static inline size_t record_size(size_t series_count)
{
    return sizeof(struct record) + series_count * sizeof(struct record_series);
}

static inline bool record_series_is_void(const struct record *record, size_t index)
{
    const uint32_t probe = record->series[index].probe;
    return probe > 0 && probe <= RECORD_MAX_PROBES && record->probes[probe - 1].state == PROBE_OFF;
}

#endif
