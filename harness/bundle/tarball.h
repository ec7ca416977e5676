#ifndef MEMSLOPE_TARBALL_H
#define MEMSLOPE_TARBALL_H

#include <stdbool.h>
#include <stddef.h>

struct packed_file {
    const char *name, *text, *purpose;
    bool executable;
};

/* Replaces `path` with a tar.gz of the files, under one folder. Its headers name no owner. */
int tarball_write(const char *path, const char *folder, const struct packed_file *files,
                  size_t count);

#endif
