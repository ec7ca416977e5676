/* The options that name a file for each kind of report. */
#ifndef MEMSLOPE_FORMATS_H
#define MEMSLOPE_FORMATS_H

#include "cli/arguments.h"
#include "model/result_files.h"

enum format { FORMAT_HTML, FORMAT_MARKDOWN, FORMAT_CSV, FORMAT_FOLDED, FORMAT_JUNIT, FORMAT_COUNT };

struct format_request {
    const char *paths[FORMAT_COUNT];
};

struct option_group format_flags_group(struct format_request *request);

/* Before any work: can they be written, and would none replace another or one of these? */
int formats_check(const struct format_request *request, struct texts inputs);

int formats_write(const struct format_request *request, struct result_files files);

/* How many are asked for; with a path, how many go there. */
int formats_count(const struct format_request *request, const char *path);

#endif
