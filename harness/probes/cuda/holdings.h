/*
 * The memory that a process holds from the driver. It stays held for as long as any name refers to
 * it: a pointer, a handle or a mapping. Nothing here knows CUDA, and any thread may call it.
 */
#ifndef MEMSLOPE_CUDA_HOLDINGS_H
#define MEMSLOPE_CUDA_HOLDINGS_H

#include "tracker/probe.h"

enum name_space { NAME_POINTER, NAME_REGISTERED, NAME_ARRAY, NAME_HANDLE, NAME_MAPPING, NAME_POOL };

struct name {
    enum name_space space;
    uint64_t value;
};

/* Names that are out of the table while the driver decides whether to release them. */
struct holder;

/* Without the memory for a table, this or any later call tells `on_exhaustion`. */
bool holdings_start(void (*on_exhaustion)(void));

/* Charges new memory to the present stack. A NULL context is for memory that outlives contexts. */
void holdings_add(struct name name, struct probe_metric *metric, int64_t bytes,
                  const void *context);

/* NULL for an unknown name. */
struct probe_metric *holdings_metric(struct name name);

/* These two give existing memory one more name. */
void holdings_map(uint64_t handle, uint64_t address, uint64_t size);
void holdings_retain(uint64_t handle, uint64_t mapped_address);

/*
 * A release takes two steps, since another thread may be given the same name as soon as the driver
 * has done its part. Detach before the call, and settle after it. NULL stands for no name.
 */
struct holder *holdings_detach(struct name name);
struct holder *holdings_detach_mappings(uint64_t address, uint64_t size);
void holdings_settle(struct holder *detached, bool released);

void holdings_end_context(const void *context);

#endif
