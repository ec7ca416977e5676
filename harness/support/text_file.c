#include "support/text_file.h"

#include "support/files.h"
#include "support/memory.h"
#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\ufeff"
#define DOS_END_OF_FILE '\x1a'

struct decoder {
    FILE *file;
    iconv_t converter; /* from UTF-16, or NULL */
    char bytes[BUFSIZ], *next;
    size_t left;
    bool after_return;
};

bool text_is_utf16(const char *bytes)
{
    return text_starts_with(bytes, "\xff\xfe") || text_starts_with(bytes, "\xfe\xff");
}

static void refill(struct decoder *decoder)
{
    const size_t kept = decoder->left;

    decoder->next = memmove(decoder->bytes, decoder->next, kept);
    decoder->left += fread(decoder->bytes + kept, 1, sizeof decoder->bytes - kept, decoder->file);
}

/* What precedes a fault is returned first, so that the reader can tell on which line it is. */
static ssize_t convert(struct decoder *decoder, char *text, size_t room)
{
    char *end = text;

    if (!decoder->converter) {
        const size_t size = decoder->left < room ? decoder->left : room;
        memcpy(text, decoder->next, size);
        decoder->next += size;
        decoder->left -= size;
        return (ssize_t)size;
    }
    if (iconv(decoder->converter, &decoder->next, &decoder->left, &end, &room) == 0 || end > text)
        return end - text;
    errno = errno == EINVAL ? ENODATA : errno;
    return -1;
}

static ssize_t read_text(void *cookie, char *text, size_t room)
{
    struct decoder *decoder = cookie;
    ssize_t length = 0;

    do {
        refill(decoder);
        const ssize_t size = ferror(decoder->file) ? -1 : convert(decoder, text, room);
        if (size < 0)
            return -1;
        for (ssize_t i = 0; i < size; i++) {
            const char byte = text[i];
            if (byte != DOS_END_OF_FILE && !(byte == '\n' && decoder->after_return))
                text[length++] = (char)(byte == '\r' ? '\n' : byte);
            decoder->after_return = byte == '\r';
        }
    } while (length == 0 && (decoder->left > 0 || !feof(decoder->file)));
    return length;
}

static int close_text(void *cookie)
{
    struct decoder *decoder = cookie;

    if (decoder->converter)
        iconv_close(decoder->converter);
    free(decoder);
    return 0;
}

FILE *text_open(FILE *file)
{
    static const cookie_io_functions_t functions = {.read = read_text, .close = close_text};
    struct decoder *decoder = xcalloc(1, sizeof *decoder);

    decoder->file = file;
    decoder->next = decoder->bytes;
    refill(decoder);
    if (text_is_utf16(decoder->bytes)) {
        iconv_t converter = iconv_open("UTF-8", "UTF-16");
        decoder->converter = (intptr_t)converter == -1 ? NULL : converter;
    } else if (text_starts_with(decoder->bytes, BYTE_ORDER_MARK)) {
        decoder->next += strlen(BYTE_ORDER_MARK);
        decoder->left -= strlen(BYTE_ORDER_MARK);
    }
    return memory_or_exit(fopencookie(decoder, "r", functions));
}

char *text_file_read(const char *path, size_t max_size)
{
    size_t size;
    char *bytes = file_read(path, max_size, &size);
    if (!bytes)
        return NULL;

    const size_t room = text_is_utf16(bytes) ? 2 * size : size;
    char *text = xcalloc(room + 1, 1);
    FILE *file = memory_or_exit(fmemopen(bytes, size, "r")), *stream = text_open(file);
    const size_t length = fread(text, 1, room, stream);
    int result = 0;

    if (ferror(stream) && errno == ENODATA)
        result = error_set("%s is cut off, within a UTF-16 character", path);
    else if (ferror(stream) || strlen(text) < length)
        result = error_set("%s is not a text file; save it as UTF-8", path);
    fclose(stream);
    fclose(file);
    free(bytes);
    if (result == 0)
        return text;
    free(text);
    return NULL;
}

static const struct lookalike {
    const char *text;
    char plain; /* or none, if it is invisible */
} LOOKALIKES[] = {
    {"\u00a0", ' '}, {"\u202f", ' '},      {"\u2009", ' '},  {"\u2007", ' '}, {"\u2212", '-'},
    {"\u2013", '-'}, {"\u2014", '-'},      {"\u2019", '\''}, {"\u201c", '"'}, {"\u201d", '"'},
    {"\u200b", 0},   {BYTE_ORDER_MARK, 0}, {"\xa0", ' '}, /* as single-byte encodings have it */
};

static const struct lookalike *lookalike_at(const char *text)
{
    for (size_t i = 0; !isascii(*text) && i < COUNT_OF(LOOKALIKES); i++)
        if (text_starts_with(text, LOOKALIKES[i].text))
            return &LOOKALIKES[i];
    return NULL;
}

size_t text_lookalike(const char *text, char plain)
{
    const struct lookalike *found = lookalike_at(text);
    return found && found->plain == plain ? strlen(found->text) : 0;
}

void text_make_plain(char *text, enum plainness plainness)
{
    const bool signs = plainness == PLAIN_SPACES_AND_SIGNS;
    char *end = text;

    for (const char *at = text; *at;) {
        const unsigned char before = end > text ? (unsigned char)end[-1] : 0;
        const bool in_character = !isascii(before) && *at == '\xa0';
        const struct lookalike *found = in_character ? NULL : lookalike_at(at);
        if (!found || (!signs && found->plain && found->plain != ' ')) {
            *end++ = *at++;
            continue;
        }

        /* Between thousands, a no-break space must not become one that separates columns. */
        at += strlen(found->text);
        if (signs && found->plain == ' ' && isdigit(before) && strspn(at, "0123456789") == 3)
            *end++ = '\'';
        else if (found->plain)
            *end++ = found->plain;
    }
    *end = '\0';
}
