/* One look, from the request to the answer. */
#ifndef MEMSLOPE_HOLDERS_LOOK_H
#define MEMSLOPE_HOLDERS_LOOK_H

#include "record/look_format.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct look_order {
    pid_t process;
    struct look_request request;
    int64_t cpu_nanoseconds;
    int connection; /* for the answer */
};

/* It is a thread's whole work, since a tracer's end frees whatever is still attached to it. */
void *look_answer(void *order);

#endif
