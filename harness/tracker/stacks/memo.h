/* Remembers answers by a 64-bit hash of the question, and may forget any. Lock-free. */
#ifndef MEMSLOPE_MEMO_H
#define MEMSLOPE_MEMO_H

#include "tracker/tracker.h"

enum { MEMO_SET_BITS = 14, MEMO_WAYS = 4 };

/* A slot that two threads have written at once fails the check, and so is merely forgotten. */
struct memo_slot {
    uint64_t check; /* the key, exclusive-or the answer */
    uint64_t answer;
};

/* Zeroed is empty. */
struct memo {
    struct memo_slot sets[1 << MEMO_SET_BITS][MEMO_WAYS];
};

static ALWAYS_INLINE uint64_t memo_mix(uint64_t key, uint64_t value)
{
    return ((key << 29 | key >> 35) ^ value) * UINT64_C(0x9e3779b97f4a7c15);
}

static ALWAYS_INLINE bool memo_find(const struct memo *memo, uint64_t key, uint64_t *answer)
{
    const struct memo_slot *set = memo->sets[key >> (64 - MEMO_SET_BITS)];

    for (int way = 0; way < MEMO_WAYS; way++) {
        *answer = LOAD(set[way].answer);
        if (LIKELY((LOAD(set[way].check) ^ *answer) == key))
            return true;
    }
    return false;
}

/* The newest comes first, and the oldest goes. */
static inline void memo_add(struct memo *memo, uint64_t key, uint64_t answer)
{
    struct memo_slot *set = memo->sets[key >> (64 - MEMO_SET_BITS)];

    for (int way = MEMO_WAYS - 1; way > 0; way--) {
        STORE(set[way].check, LOAD(set[way - 1].check));
        STORE(set[way].answer, LOAD(set[way - 1].answer));
    }
    STORE(set->check, key ^ answer);
    STORE(set->answer, answer);
}

#endif
