#include "bundle/tarball.h"

#include "support/buffer.h"
#include "support/files.h"
#include "support/memory.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* With no file, the folder itself. */
static bool add_entry(struct archive *archive, const char *folder, const struct packed_file *file)
{
    struct archive_entry *entry = memory_or_exit(archive_entry_new());
    char *path = xasprintf("%s/%s", folder, file ? file->name : "");
    const size_t size = file ? strlen(file->text) : 0;

    archive_entry_set_pathname(entry, path);
    archive_entry_set_filetype(entry, file ? AE_IFREG : AE_IFDIR);
    archive_entry_set_perm(entry, !file || file->executable ? 0755 : 0644);
    archive_entry_set_size(entry, (la_int64_t)size);
    archive_entry_set_mtime(entry, time(NULL), 0);

    const bool added = archive_write_header(archive, entry) == ARCHIVE_OK &&
                       (!size || archive_write_data(archive, file->text, size) == (la_ssize_t)size);
    archive_entry_free(entry);
    free(path);
    return added;
}

int tarball_write(const char *path, const char *folder, const struct packed_file *files,
                  size_t count)
{
    struct archive *archive = memory_or_exit(archive_write_new());
    struct buffer packed;
    FILE *stream = buffer_open(&packed);
    bool good = archive_write_add_filter_gzip(archive) == ARCHIVE_OK &&
                archive_write_set_format_gnutar(archive) == ARCHIVE_OK &&
                archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
                archive_write_open_FILE(archive, stream) == ARCHIVE_OK &&
                add_entry(archive, folder, NULL);

    for (size_t i = 0; good && i < count; i++)
        good = add_entry(archive, folder, &files[i]);
    good = good && archive_write_close(archive) == ARCHIVE_OK;
    if (!good)
        error_set("cannot pack %s: %s", path, archive_error_string(archive));
    archive_write_free(archive);
    buffer_close(&packed);

    const int written = good ? file_replace(path, packed.text, packed.size) : -1;
    free(packed.text);
    return written;
}
