/* What a column's name says about it. */
#ifndef MEMSLOPE_FIT_COLUMN_NAMES_H
#define MEMSLOPE_FIT_COLUMN_NAMES_H

#include <stdbool.h>

enum meaning {
    MEANS_NOTHING,
    MEANS_AMOUNT,       /* of memory, or of something else that can leak */
    MEANS_FREE,         /* memory that is left */
    MEANS_USED_OR_FREE, /* as "bytes_remaining" or "rss_after_free" could be either */
    MEANS_TOTAL,        /* of events since the start, which can only rise */
    MEANS_ITERATION,
    MEANS_TIME,
    MEANS_PROCESS, /* which rank, process or host a row is about */
    MEANS_IDENTIFIER,
    MEANS_OTHER_READING, /* what monitors log beside the memory in use */
};

enum meaning name_meaning(const char *name);
bool name_may_be_free(const char *name);

/* "B", "kB", "MiB" and so on, or NULL. */
const char *name_size_unit(const char *name);

/* "second", "minute" and so on, or NULL. */
const char *name_time_unit(const char *name);

/* Whether the text is a unit and nothing else, as in a row of units under the names. */
bool name_is_unit(const char *text);

/* Whether it is a size that no living process has at 0. */
bool name_is_process_size(const char *name);

/* Whether it is free memory that counts the page cache as free too. */
bool name_is_available(const char *name);

/* The system's memory, as vmstat and sar name it. The page cache includes the buffers. */
bool name_is_free_pages(const char *name);
bool name_is_block_buffers(const char *name);
bool name_is_page_cache(const char *name);

/* Whether it heads a command line, as ps, top and pidstat print last. */
bool name_is_command(const char *name);

/* Ignores case, spaces and punctuation. */
bool names_match(const char *a, const char *b);

#endif
