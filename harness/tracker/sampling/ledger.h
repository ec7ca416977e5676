/* Mapped bytes that belong to someone else than the program, and so are left out of `mapped`. */
#ifndef MEMSLOPE_LEDGER_H
#define MEMSLOPE_LEDGER_H

#include <stdint.h>

/*
 * Both only rise. Bytes are added after they are mapped, so `added` before a look at the kernel's
 * list, less `removed` after it, never subtracts a mapping that the list lacked.
 */
struct ledger {
    int64_t added, removed;
};

static inline void ledger_add(struct ledger *ledger, int64_t bytes)
{
    __atomic_fetch_add(&ledger->added, bytes, __ATOMIC_SEQ_CST);
}

static inline void ledger_remove(struct ledger *ledger, int64_t bytes)
{
    __atomic_fetch_add(&ledger->removed, bytes, __ATOMIC_SEQ_CST);
}

static inline struct ledger ledger_read(const struct ledger *ledger)
{
    return (struct ledger){__atomic_load_n(&ledger->added, __ATOMIC_SEQ_CST),
                           __atomic_load_n(&ledger->removed, __ATOMIC_SEQ_CST)};
}

#endif
