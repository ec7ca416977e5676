#include "support/text_file.h"

#include "support/files.h"
#include "support/memory.h"
#include "support/text.h"

#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 26 };

const char *text_wide_encoding(const char *bytes, size_t size)
{
    if (size < 2)
        return NULL;
    if (text_starts_with(bytes, "\xff\xfe") || (bytes[0] && !bytes[1]))
        return "UTF-16LE";
    if (text_starts_with(bytes, "\xfe\xff") || (!bytes[0] && bytes[1]))
        return "UTF-16BE";
    return NULL;
}

/* Leaves the bytes as they are if they are not in that encoding. */
static void convert_to_utf8(char **bytes, size_t *size, const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return;

    size_t unread = *size, room = *size * 2;
    char *converted = xcalloc(room + 1, 1), *from = *bytes, *to = converted;
    if (iconv(converter, &from, &unread, &to, &room) == (size_t)-1) {
        free(converted);
    } else {
        free(*bytes);
        *bytes = converted;
        *size = (size_t)(to - converted);
    }
    iconv_close(converter);
}

static void normalise(char *text)
{
    static const struct {
        const char *from, *to; /* `to` is never longer */
    } changes[] = {
        {"\r\n", "\n"}, {"\r", "\n"}, {"\xc2\xa0", " "}, {"\xef\xbb\xbf", ""}, {"\x1a", ""},
    };
    char *end = text;

    while (*text) {
        size_t i = 0;
        while (i < COUNT_OF(changes) && !text_starts_with(text, changes[i].from))
            i++;
        if (i == COUNT_OF(changes)) {
            *end++ = *text++;
        } else {
            end = mempcpy(end, changes[i].to, strlen(changes[i].to));
            text += strlen(changes[i].from);
        }
    }
    *end = '\0';
}

char *text_file_read(const char *path)
{
    size_t size;
    char *text = file_read(path, LARGEST_FILE, &size);
    if (!text)
        return NULL;

    const char *encoding = text_wide_encoding(text, size);
    if (encoding)
        convert_to_utf8(&text, &size, encoding);
    if (strlen(text) < size) {
        error_set("%s is not a text file", path);
        free(text);
        return NULL;
    }
    normalise(text);
    return text;
}
