/* The time and memory that one look may take. A look that has to give up leaves by a long jump. */
#ifndef MEMSLOPE_HOLDERS_EFFORT_H
#define MEMSLOPE_HOLDERS_EFFORT_H

#include "record/look_format.h"

#include <setjmp.h>
#include <stddef.h>

/* Starts the count. effort_give_up() jumps to `exit`, with the outcome. */
void effort_begin(jmp_buf *exit, int64_t cpu_nanoseconds);
void effort_end(void); /* frees all that the functions below returned */

_Noreturn void effort_give_up(enum look_outcome outcome);
void effort_check_time(void);

/* For loops whose steps are short. */
static inline void effort_step(size_t step)
{
    if (step % 65536 == 0)
        effort_check_time();
}

/* Zeroed. Only what is touched takes memory. */
void *effort_allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *effort_enlarge(void *items, size_t *capacity, size_t size) __attribute__((returns_nonnull));

/* Zeroed is empty. Adding moves the items. */
#define ARRAY_OF(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define APPEND(array, ...)                                                                         \
    do {                                                                                           \
        if ((array).count == (array).capacity)                                                     \
            (array).items = effort_enlarge((array).items, &(array).capacity,                       \
                                           sizeof(__typeof__(*(array).items)));                    \
        (array).items[(array).count++] = (__VA_ARGS__);                                            \
    } while (0)

#define EACH(item, array)                                                                          \
    for (__typeof__(*(array).items) *(item) = (array).items;                                       \
         (item) < (array).items + (array).count; (item)++)

#endif
