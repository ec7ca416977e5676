/* Whose local variable a word of a thread's stack, or one of its registers, is. */
#ifndef MEMSLOPE_HOLDERS_FRAMES_H
#define MEMSLOPE_HOLDERS_FRAMES_H

#include "holders/target.h"
#include "holders/threads.h"

enum { RED_ZONE = 128 }; /* below the stack pointer, which a leaf function may use */

/* A register stands for the address that is its offset in struct user_regs_struct. */
struct owned_words {
    uint64_t start, end;
    uint64_t function; /* an address in it */
    const struct thread *thread;
};

struct frames {
    ARRAY_OF(struct owned_words) frames; /* by address */
    ARRAY_OF(struct owned_words) saved;  /* registers, and where callees have put them */
    ARRAY_OF(struct unwind_table) tables;
};

void frames_read(struct frames *frames, const struct target *target, const thread_list *threads);
void frames_close(const struct frames *frames);

/* An address in the function, or 0. `thread` is that of a register, and else NULL. */
uint64_t frames_owner(const struct frames *frames, uint64_t address, const struct thread *thread);

/* Whether an address lies in any frame, be it libc's or memslope's. */
bool frames_cover(const struct frames *frames, uint64_t address);

#endif
