#include "watch/spec.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

/* Not strcasecmp(): the measured program may have set a locale, and in Turkish I is not i. */
static bool is_word(const char *text, const char *lower)
{
    for (; *lower; text++, lower++)
        if ((*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text) != *lower)
            return false;
    return !*text;
}

static size_t width_of(const char *type)
{
    if (is_word(type, "i32"))
        return sizeof(int32_t);
    if (is_word(type, "i64"))
        return sizeof(int64_t);
    return is_word(type, "size") ? sizeof(size_t) : 0;
}

/* Cuts the offset off the text. A plus that no digit follows is part of a name, as in libstdc++. */
static const char *take_offset(char *text, uint64_t *offset)
{
    char *plus = strrchr(text, '+'), *end;

    if (!plus || (!strspn(plus + 1, DIGITS) && strchr(text, '@')))
        return NULL;
    *offset = strtoull(plus + 1, &end, strncasecmp(plus + 1, "0x", 2) == 0 ? 16 : 10);
    if (!strspn(plus + 1, DIGITS) || *end || *offset > INT64_MAX)
        return "the offset must be a number of bytes, such as +88 or +0x58, just before the type";
    *plus = '\0';
    return NULL;
}

const char *watch_spec_parse(const char *text, size_t length, struct watch_spec *spec)
{
    *spec = (struct watch_spec){0};
    if (length >= sizeof spec->name)
        return "it is over 255 bytes long";
    memcpy(spec->name, text, length);

    char *colon = strrchr(spec->name, ':');
    spec->width = colon ? width_of(colon + 1) : 0;
    if (!spec->width)
        return "it must end in a type: :i32, :i64 or :size";
    *colon = '\0';
    if (strstr(spec->name, "::"))
        return "a C++ variable goes by its mangled name, which nm lists";
    if (strpbrk(spec->name, ":, \t\r\n"))
        return "it takes one SYMBOL[+OFFSET]:TYPE, with no spaces; repeat the option for more";

    memcpy(spec->symbol, spec->name, sizeof spec->symbol);
    const char *problem = take_offset(spec->symbol, &spec->offset);
    char *at = strchr(spec->symbol, '@');
    if (at) {
        *at = '\0';
        memcpy(spec->where, at + 1, strlen(at + 1) + 1);
    }
    if (!problem && !*spec->symbol)
        return "it names no symbol";
    return problem;
}

bool watch_spec_names(const struct watch_spec *spec, const char *symbol)
{
    if (*symbol != *spec->symbol)
        return false;

    const size_t length = strlen(spec->symbol);
    if (strncmp(symbol, spec->symbol, length) != 0)
        return false;

    const char *rest = symbol + length;
    return !*rest || *rest == '@' || (*rest == '.' && strspn(rest + 1, DIGITS)) ||
           strncmp(rest, ".lto_priv.", 10) == 0 || strncmp(rest, ".llvm.", 6) == 0;
}
