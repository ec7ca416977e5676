#include "compile/log.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 240 };

/* The best first. Without any of them, it is the last line. */
static const char *const signs[] = {
    "undefined reference", "cannot find",  "error:",      "nothing provides", "does not exist",
    ": not found",         "No such file", "CMake Error", "critical"};

char *log_telling_line(const char *log)
{
    const char *at = NULL;

    for (size_t i = 0; i < COUNT_OF(signs) && !at; i++)
        at = strstr(log, signs[i]);
    if (!at)
        for (at = log + strlen(log); at > log && strchr(" \t\r\n", *at);)
            at--;
    while (at > log && at[-1] != '\n')
        at--;
    /* A solver draws its reasons as a tree. */
    while (*at == ' ' || *at == '\t' || (unsigned char)*at >= 0x80)
        at++;

    size_t length = strcspn(at, "\r\n");
    if (length == 0)
        return xstrdup("it printed nothing");
    return xstrndup(at, length < LONGEST_LINE ? length : LONGEST_LINE);
}
