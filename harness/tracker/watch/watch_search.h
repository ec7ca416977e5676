/* Finds a watched variable among the loaded files. Call these inside dl_iterate_phdr(). */
#ifndef MEMSLOPE_WATCH_SEARCH_H
#define MEMSLOPE_WATCH_SEARCH_H

#include "watch/spec.h"

#include <link.h>

/* Where a variable is, whichever address its file is loaded at. */
struct watch_place {
    uint64_t module; /* a hash of the loader's name for the file; never 0 */
    ElfW(Addr) offset;
};

enum watch_outcome { WATCH_ABSENT, WATCH_FOUND, WATCH_UNUSABLE };

/* Looks in the files that are new since watch_search_done(). Logs why a symbol is unusable. */
enum watch_outcome watch_search(const struct watch_spec *spec, struct watch_place *place);

/* Also lists those files for the command, which explains an absent symbol. */
void watch_search_done(void);

/* NULL while its file is not loaded. */
const void *watch_address(struct watch_place place, size_t width);

void watch_search_reset(void);

#endif
