/* Stops every thread of a process, and lets them go on as if nothing had happened. x86-64 only. */
#ifndef MEMSLOPE_HOLDERS_THREADS_H
#define MEMSLOPE_HOLDERS_THREADS_H

#include "holders/effort.h"

#include <stdbool.h>
#include <sys/types.h>
#include <sys/user.h>

enum { VECTOR_WORDS = 2688 / 8 }; /* the saved state, as far as AVX-512's registers reach */

struct thread {
    pid_t id;
    bool is_stopped; /* else it has ended */
    int signal;      /* that it was about to take */
    struct user_regs_struct registers;
    uint64_t vectors[VECTOR_WORDS]; /* memcpy() keeps what it moves in these */
};

typedef ARRAY_OF(struct thread) thread_list;

/* The calling thread becomes their tracer, and has to end soon after it has released them. */
void threads_stop(thread_list *threads, pid_t process);
void threads_release(const thread_list *threads);

#endif
