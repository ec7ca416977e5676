#include "table/head.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

enum { HEAD_BYTES = 1 << 20, HEAD_LINES = 1 << 15 };

int head_read(struct head *head, struct line_reader *lines)
{
    struct line line;

    for (size_t size = 0; size < HEAD_BYTES && head->count < HEAD_LINES;) {
        int status = line_reader_next(lines, &line);
        head->complete = status == 0;
        if (status <= 0)
            return status;
        size += strlen(line.text);
        line.text = xstrdup(line.text);
        *ARRAY_PUSH(head->lines, head->count) = line;
    }
    return 0;
}

void head_free(struct head *head)
{
    for (size_t i = 0; i < head->count; i++)
        free(head->lines[i].text);
    free(head->lines);
}
