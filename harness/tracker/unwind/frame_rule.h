/* How to step from an x86-64 frame to its caller's, as derived from .eh_frame. */
#ifndef MEMSLOPE_FRAME_RULE_H
#define MEMSLOPE_FRAME_RULE_H

#include <stdbool.h>
#include <stdint.h>

/*
 * At a call, compilers find the frame from rsp, from rbp, or (Intel's, and the loader's
 * trampolines) from rbx. No other register needs to be followed.
 */
enum base {
    BASE_RBX,
    BASE_RBP,
#ifdef WITH_ALL_SAVED_REGISTERS /* for the supervisor, which asks whose each value is */
    BASE_R12,
    BASE_R13,
    BASE_R14,
    BASE_R15,
#endif
    BASE_RSP,
    BASE_CFA,       /* the canonical frame address: the caller's rsp */
    BASE_UNCHANGED, /* the register still holds the caller's value */
    BASE_UNKNOWN,
};

enum { SAVED_REGISTERS = BASE_RSP };

struct place {
    enum base base;
    int32_t offset;
};

struct frame_rule {
    struct place cfa;
    struct place saved[SAVED_REGISTERS];
    struct place return_address; /* unknown in a thread's outermost frame */
    bool cfa_is_stored;          /* at that place, as in a realigned stack or a signal frame */
    bool is_signal_frame;
};

/* Finds the rule at an instruction, given its module's .eh_frame_hdr. False if none covers it. */
bool frame_rule_find(const void *eh_frame_hdr, uintptr_t instruction, struct frame_rule *rule);

#endif
