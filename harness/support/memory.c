#include "support/memory.h"

#include "support/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static void name_limit(int resource, const char *option)
{
    struct rlimit limit;

    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        fprintf(stderr, ", under ulimit %s %llu", option,
                (unsigned long long)limit.rlim_cur / 1024);
}

void *memory_or_exit(void *block)
{
    if (!block) {
        fputs("memslope: out of memory", stderr);
        name_limit(RLIMIT_AS, "-v");
        name_limit(RLIMIT_DATA, "-d");
        fputs("\n", stderr);
        exit(STATUS_FAILED);
    }
    return block;
}

void *xmalloc(size_t size)
{
    return memory_or_exit(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
    return memory_or_exit(calloc(count ? count : 1, size));
}

void *xreallocarray(void *block, size_t count, size_t size)
{
    return memory_or_exit(reallocarray(block, count ? count : 1, size));
}

char *xstrdup(const char *text)
{
    return memory_or_exit(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
    return memory_or_exit(strndup(text, length));
}

char *xvasprintf(const char *format, va_list arguments)
{
    char *text;
    return memory_or_exit(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    return text;
}

void *array_extend(void *items, size_t count, size_t size)
{
    /* The capacity is the count rounded up to a power of two, so it need not be stored. */
    if ((count & (count - 1)) == 0)
        items = xreallocarray(items, count * 2, size);
    memset((char *)items + count * size, 0, size);
    return items;
}
