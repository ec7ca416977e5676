#include "versions/progress.h"

#include "report/terminal.h"
#include "support/memory.h"
#include "support/text.h"

#include <stdlib.h>

void progress_say(const char *format, ...)
{
    struct terminal terminal = terminal_open(stderr);
    va_list arguments;

    va_start(arguments, format);
    char *text = xvasprintf(format, arguments), *printable = text_printable(text);
    va_end(arguments);
    terminal_print(&terminal, TONE_FAINT, "memslope: %s", printable);
    fputc('\n', stderr);
    free(printable);
    free(text);
}
