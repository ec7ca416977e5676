#include "support/error.h"

#include "support/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static char *message;

static void compose(const char *cause, const char *format, va_list arguments)
{
    char *text = xvasprintf(format, arguments);
    char *whole = cause ? xasprintf("%s: %s", text, cause) : xstrdup(text);

    free(text);
    free(message);
    message = whole;
}

int error_set(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(NULL, format, arguments);
    va_end(arguments);
    return -1;
}

int error_set_errno(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(strerror(errno), format, arguments);
    va_end(arguments);
    return -1;
}

int error_prefix(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(message, format, arguments);
    va_end(arguments);
    return -1;
}

const char *error_message(void)
{
    return message ? message : "unknown error";
}
