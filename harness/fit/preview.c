#include "fit/preview.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

enum { PREVIEW_BYTES = 1 << 20, PREVIEW_LINES = 1 << 15 };

int preview_read(struct preview *preview, struct line_reader *lines)
{
    struct line line;

    for (size_t size = 0; size < PREVIEW_BYTES && preview->count < PREVIEW_LINES;) {
        int status = line_reader_next(lines, &line);
        preview->complete = status == 0;
        if (status <= 0)
            return status;
        size += strlen(line.text);
        line.text = xstrdup(line.text);
        *ARRAY_PUSH(preview->lines, preview->count) = line;
    }
    return 0;
}

void preview_free(struct preview *preview)
{
    for (size_t i = 0; i < preview->count; i++)
        free(preview->lines[i].text);
    free(preview->lines);
}
