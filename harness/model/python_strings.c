#include "model/python_strings.h"

enum { LONGEST_CHARACTER = 4 };

static char *encode(char *text, uint32_t character)
{
    /* A byte of a file's name that is not UTF-8 is kept as a lone surrogate. */
    if (character < 0x80 || (character >= 0xdc80 && character <= 0xdcff)) {
        *text++ = (char)(character & 0xff);
        return text;
    }

    int following = 1 + (character >= 0x800) + (character >= 0x10000);
    *text++ = (char)((0xff80U >> following | character >> 6 * following) & 0xff);
    while (following-- > 0)
        *text++ = (char)(0x80 | (character >> 6 * following & 0x3f));
    return text;
}

void python_string_copy(const struct python_layout *layout, const char *string, char *text,
                        size_t size)
{
    const uint32_t state = *(const uint32_t *)(string + STRING_STATE);
    const uint32_t width = state >> STRING_WIDTH_SHIFT & 7;
    const size_t length = state & STRING_IS_COMPACT ? *(const size_t *)(string + OBJECT_LENGTH) : 0;
    const void *characters =
        string + (state & STRING_IS_ASCII ? layout->string.ascii_text : layout->string.other_text);
    const char *end = text + size - LONGEST_CHARACTER;

    for (size_t i = 0; i < length && text < end; i++)
        text = encode(text, width == 4   ? ((const uint32_t *)characters)[i]
                            : width == 2 ? ((const uint16_t *)characters)[i]
                                         : ((const uint8_t *)characters)[i]);
    *text = '\0';
}
