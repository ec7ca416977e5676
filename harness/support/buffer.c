#include "support/buffer.h"

#include "support/memory.h"

FILE *buffer_open(struct buffer *buffer)
{
    buffer->stream = memory_or_exit(open_memstream(&buffer->text, &buffer->size));
    return buffer->stream;
}

char *buffer_close(struct buffer *buffer)
{
    const int failed = ferror(buffer->stream) | fclose(buffer->stream);
    return memory_or_exit(failed ? NULL : buffer->text);
}
