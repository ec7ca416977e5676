/* Gives each function of a script a small number for the life of the process. Lock-free. */
#ifndef MEMSLOPE_SCRIPT_FUNCTIONS_H
#define MEMSLOPE_SCRIPT_FUNCTIONS_H

#include "record/stack_format.h"
#include "tracker/unwind/backtrace.h"

enum { MAX_SCRIPT_FUNCTIONS = 1 << 20 };

/* In place of a module's id. The frame's address is then a script_address(). */
enum { SCRIPT_MODULE_ID = UINT16_MAX };

struct script_function {
    uint32_t next;   /* in its hash chain */
    uint32_t number; /* the stack writer's */
    const char *name;
    char file[];
};

static inline uint64_t frame_in_script(uint32_t function, uint32_t line)
{
    return (uint64_t)SCRIPT_MODULE_ID << FRAME_ADDRESS_BITS | script_address(function, line);
}

/* For a number from memslope_probe_function(). */
struct script_function *script_function_get(uint32_t id);

void script_functions_forget_numbers(void);

#endif
