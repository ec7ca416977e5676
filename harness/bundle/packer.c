#include "bundle/packer.h"

#include <archive.h>
#include <archive_entry.h>
#include <limits.h>
#include <string.h>
#include <time.h>

/* With no file, the folder itself. */
static bool add_entry(struct archive *archive, const char *folder, const struct packed_file *file,
                      time_t now)
{
    struct archive_entry *entry = archive_entry_new();
    const size_t size = file ? strlen(file->text) : 0;
    char path[2 * PATH_MAX];

    if (!entry)
        return false;
    snprintf(path, sizeof path, "%s/%s", folder, file ? file->name : "");
    archive_entry_set_pathname(entry, path);
    archive_entry_set_filetype(entry, file ? AE_IFREG : AE_IFDIR);
    archive_entry_set_perm(entry, !file || file->executable ? 0755 : 0644);
    archive_entry_set_size(entry, (la_int64_t)size);
    archive_entry_set_mtime(entry, now, 0);

    const bool added = archive_write_header(archive, entry) == ARCHIVE_OK &&
                       (!size || archive_write_data(archive, file->text, size) == (la_ssize_t)size);
    archive_entry_free(entry);
    return added;
}

bool packer_write(FILE *stream, const char *folder, const struct packed_file *files, size_t count,
                  char cause[PACKER_CAUSE_SIZE])
{
    const time_t now = time(NULL); /* `#pragma once` knows two copies of a header by their time */
    struct archive *archive = archive_write_new();
    bool good = archive && archive_write_add_filter_gzip(archive) == ARCHIVE_OK &&
                archive_write_set_format_gnutar(archive) == ARCHIVE_OK &&
                archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
                archive_write_open_FILE(archive, stream) == ARCHIVE_OK &&
                add_entry(archive, folder, NULL, now);

    for (size_t i = 0; good && i < count; i++)
        good = add_entry(archive, folder, &files[i], now);
    good = good && archive_write_close(archive) == ARCHIVE_OK;

    const char *error = archive ? archive_error_string(archive) : NULL;
    snprintf(cause, PACKER_CAUSE_SIZE, "%s", error ? error : "out of memory");
    archive_write_free(archive);
    return good;
}
