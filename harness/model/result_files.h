/* Results on disk. What is read has been checked, so that no report has to doubt it. */
#ifndef MEMSLOPE_MODEL_RESULT_FILES_H
#define MEMSLOPE_MODEL_RESULT_FILES_H

#include "model/scan.h"
#include "model/sweep.h"

/* What one file holds, or would hold. */
struct result_file {
    const char *name;         /* short, and unique among those that were read together */
    const struct scan *scan;  /* NULL for a run or a fit */
    const struct result *run; /* for a scan, the one that it keeps whole, which may be NULL */

    /* If it was read: with the members that this release does not know, for a bundle to copy. */
    struct json_t *stored;

    const struct sweep *sweep; /* if this is set, `run` has only its verdict and status */
    const char *path;          /* if it was read among several */
};

struct result_files {
    LIST_OF(struct result_file);
    bool each_in_full; /* however many they are, reports are not to group them */
};

struct result_file result_file_of_sweep(const struct sweep *sweep);

int result_file_read(const char *path, struct result_file *file);

/* The same, for JSON in memory, which must outlive the file. It leaves the name "". */
int result_file_from_json(struct json_t *stored, struct result_file *file);

/* In order. A folder stands for its .json files, and "-" for standard input. */
int result_files_read(struct texts paths, struct result_files *files);

/* Replaces the file atomically; "-" is standard output. */
int result_file_write(const struct result_file *file, const char *path);

/* Whether the command that wrote it exited with neither a pass nor a skip. */
bool result_file_needs_attention(const struct result_file *file);

#endif
