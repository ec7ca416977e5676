/* Keeps freed blocks from the allocator, so that their addresses are not reused. */
#ifndef MEMSLOPE_QUARANTINE_H
#define MEMSLOPE_QUARANTINE_H

#include <stdint.h>

/* Takes a block that was counted. Beyond settings.quarantine bytes, old blocks are really freed. */
void quarantine_hold(void *block);

/* What the held blocks add to the resident size, roughly. */
int64_t quarantine_resident_bytes(void);

void quarantine_after_fork(void);

#endif
