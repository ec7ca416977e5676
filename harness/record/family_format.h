/*
 * The family: a small file that all the processes under one supervisor map. Through it a process
 * that ticks leads those that it has started, and they learn who was told to end and who crashed.
 * Zeroed is empty.
 */
#ifndef MEMSLOPE_FAMILY_FORMAT_H
#define MEMSLOPE_FAMILY_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

enum {
    FAMILY_MAX_LEADERS = 256,
    FAMILY_MAX_FOLLOWERS = 2048, /* each takes a record */
    FAMILY_MAX_CRASHES = 64,
    FAMILY_DISMISSALS = 4096,
    FAMILY_TEXT_SIZE = 1024,
};

struct leader {
    int32_t pid; /* 0 for a free place */
    int32_t rank;
    int64_t born_at; /* CLOCK_MONOTONIC, in nanoseconds */
    int64_t tick;
    uint32_t stop; /* the RECORD_STOPPED_* that a follower asks for, or 0 */
};

/* One process of the program sent another a signal that means "end". */
struct dismissal {
    int32_t pid, signal;
};

struct crash {
    int32_t pid; /* 0 if the parent did not learn it, as with pclose() */
    int32_t parent, signal;
};

struct family {
    int64_t started_at;   /* when its first process was born */
    int64_t highest_peak; /* of any one process, by the clock */
    int64_t leader_changes;
    int64_t followers, crash_count; /* these count on when there is no more room */
    uint64_t group_signals;         /* a bit for each that was sent to a whole process group */
    struct crash crashes[FAMILY_MAX_CRASHES];
    struct leader leaders[FAMILY_MAX_LEADERS];
    struct dismissal dismissals[FAMILY_DISMISSALS]; /* by the process id's remainder */
    int64_t other_users;          /* followers that have dropped root, and so have no record */
    char fault[FAMILY_TEXT_SIZE]; /* of a process that cannot write to the folder */
    char unseen_program[FAMILY_TEXT_SIZE]; /* why one that was started cannot be measured */
};

/* With that signal, or for 0 with any. Who was in a group is not known, so all may have been. */
static inline bool family_dismissed(const struct family *family, int pid, int signal)
{
    const struct dismissal *sent = &family->dismissals[(unsigned)pid % FAMILY_DISMISSALS];

    if (signal == 0)
        return sent->pid == pid;
    return (sent->pid == pid && sent->signal == signal) || family->group_signals >> signal % 64 & 1;
}

#endif
