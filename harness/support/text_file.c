#include "support/text_file.h"

#include "support/files.h"
#include "support/memory.h"
#include "support/text.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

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

static int convert_to_utf8(const char *path, char **bytes, size_t *size, const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return error_set("%s is saved as UTF-16; save it as UTF-8", path);

    size_t unread = *size, room = *size * 2;
    char *converted = xcalloc(room + 1, 1), *from = *bytes, *to = converted;
    int result = 0;

    if (iconv(converter, &from, &unread, &to, &room) == (size_t)-1)
        result = errno == EINVAL ? error_set("%s is cut off, within a UTF-16 character", path)
                                 : error_set("%s is not a text file", path);
    iconv_close(converter);
    free(*bytes);
    *bytes = converted;
    *size = (size_t)(to - converted);
    return result;
}

static void unify_line_ends(char *text)
{
    char *end = text = strchrnul(text, '\r');

    for (; *text; text++) {
        if (*text != '\r')
            *end++ = *text;
        else if (text[1] != '\n')
            *end++ = '\n';
    }
    *end = '\0';
}

char *text_file_read(const char *path, size_t max_size)
{
    size_t size;
    char *text = file_read(path, max_size, &size);
    if (!text)
        return NULL;

    const char *encoding = text_wide_encoding(text, size);
    int result = encoding ? convert_to_utf8(path, &text, &size, encoding) : 0;
    if (result == 0 && strlen(text) < size)
        result = error_set("%s is not a text file", path);
    if (result != 0) {
        free(text);
        return NULL;
    }
    if (size > 0 && text[size - 1] == TEXT_DOS_END)
        text[--size] = '\0';
    if (text_starts_with(text, TEXT_BYTE_ORDER_MARK))
        memmove(text, text + strlen(TEXT_BYTE_ORDER_MARK), size + 1 - strlen(TEXT_BYTE_ORDER_MARK));
    unify_line_ends(text);
    return text;
}
