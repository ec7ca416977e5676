/* Whether anything in the heap keeps rising, so that a look is worth a stop. */
#ifndef MEMSLOPE_TRACKER_LOOKS_RISES_H
#define MEMSLOPE_TRACKER_LOOKS_RISES_H

#include "record/sketch.h"

#include <stdbool.h>
#include <stdint.h>

/* The holder of the marks' lock calls these. */
void rises_reset(void);

/* Of a stack of the heap, at each checkpoint of the loop at which it has changed. */
void rises_note(uint32_t stack, int64_t change);
bool rises_has_changed(uint32_t stack);
extern uint64_t rises_changed_stacks[]; /* the same, as bits for the supervisor to read */

/* Of the window that is open. The caller closes one each time that the loop's length doubles. */
bool rises_go_on(const struct sketch *heap);
void rises_close_window(void);

/* Whether a stack has begun to rise since the last look. */
bool rises_have_news(void);
void rises_note_look(void);

#endif
