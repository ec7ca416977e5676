/* Sizes, counts and durations, as people type and read them. Nothing here depends on the locale. */
#ifndef MEMSLOPE_UNITS_H
#define MEMSLOPE_UNITS_H

#include <stdint.h>

/* Returned by value, so that it can be an argument: printf("%s", format_bytes(n).text). */
struct formatted {
    char text[48];
};

struct formatted format_bytes(double bytes);      /* "0.64 B", "8.1 kB", "17.7 MB" */
struct formatted format_number(double number);    /* "0.0012", "2", "8.5", "16,384" */
struct formatted format_duration(double seconds); /* "85 us", "1.5 s", "12 min" */
struct formatted format_limit(uint64_t bytes);    /* "16 MiB" where that is exact, else "256 MB" */

/* To the 7 digits that results keep of what is measured. Whole numbers stay as they are. */
double round_measured(double number);

/* Bytes in a size suffix, in any case: K, KiB and Ki are 1,024, kB is 1,000. 0 if it is none. */
double size_suffix_scale(const char *suffix);

/* None accepts a negative value. Each sets its output only on success. */
int parse_size(const char *text, int64_t *bytes);      /* "4096", "1.5G", "64 MiB", "10kB" */
int parse_count(const char *text, int64_t *count);     /* "16384", "16,384", "16_384", "1e6" */
int parse_duration(const char *text, double *seconds); /* "90", "250ms", "1m30s", "1:30:00" */

#endif
