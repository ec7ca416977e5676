/* The command's exit statuses. */
#ifndef MEMSLOPE_STATUS_H
#define MEMSLOPE_STATUS_H

enum status {
    STATUS_PASS = 0,
    STATUS_GROWTH = 1, /* or worse than the baseline */
    STATUS_USAGE = 2,  /* or bad input */
    STATUS_INCONCLUSIVE = 3,
    STATUS_FAILED = 4, /* the program failed, timed out or was never measured */
    STATUS_SKIPPED = 77,
    STATUS_UNTESTABLE = 125, /* only with --git-bisect */
};

#endif
