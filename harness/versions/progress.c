#include "versions/progress.h"

#include "report/render/terminal.h"
#include "support/pool.h"

void progress_say(const char *format, ...)
{
    const struct terminal terminal = terminal_open(stderr);
    va_list arguments;

    va_start(arguments, format);
    const char *text = pool_keep(text_printable(pool_vprintf(format, arguments)));
    va_end(arguments);
    terminal_print(&terminal, TONE_FAINT, "memslope: %s", text);
    fputc('\n', stderr);
}
