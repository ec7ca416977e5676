#include "report/render/status_line.h"

#include "report/render/terminal.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define SAVE_CURSOR    "\0337"
#define RESTORE_CURSOR "\0338"
#define WHOLE_SCREEN   "\033[r"
#define TO_LAST_ROW    "\033[9999;1H"
#define CLEAR_ROW      "\033[2K"
#define CLEAR_BELOW    "\033[J"
#define FREE_ROW_BELOW "\033D\033[A" /* unlike a newline, it keeps the column */

enum { LEAST_ROWS = 5, LEAST_COLUMNS = 20, MOST_COLUMNS = 200 };

static struct winsize *shown; /* shared with forks; zeroed while there is no line */

/* In one write, which the terminal does not mix with another's. */
static void send(const char *text)
{
    (void)!write(STDERR_FILENO, text, strlen(text));
}

static bool read_size(struct winsize *size)
{
    const char *type = getenv("TERM");
    const pid_t foreground = tcgetpgrp(STDERR_FILENO); /* none, unless it is our own terminal */

    return type && *type && strcmp(type, "dumb") != 0 &&
           (foreground <= 0 || foreground == getpgrp()) &&
           ioctl(STDERR_FILENO, TIOCGWINSZ, size) == 0 && size->ws_row >= LEAST_ROWS &&
           size->ws_col >= LEAST_COLUMNS;
}

bool status_line_can_show(void)
{
    return shown && read_size(&(struct winsize){0});
}

void status_line_remove(void)
{
    if (shown && __atomic_exchange_n(&shown->ws_row, 0, __ATOMIC_RELAXED))
        send(SAVE_CURSOR WHOLE_SCREEN TO_LAST_ROW CLEAR_ROW RESTORE_CURSOR);
}

/* The handler was reset on entry, so the signal then has its usual effect. */
static void remove_and_yield(int number)
{
    const int saved_errno = errno;

    status_line_remove();
    raise(number);
    errno = saved_errno;
}

static void remove_at(int number)
{
    const struct sigaction action = {.sa_handler = remove_and_yield,
                                     .sa_flags = SA_RESETHAND | SA_RESTART};
    struct sigaction old;

    if (sigaction(number, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
        sigaction(number, &action, NULL);
}

void status_line_prepare(void)
{
    void *shared =
        mmap(NULL, sizeof *shown, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    shown = shared == MAP_FAILED ? NULL : shared;
}

void status_line_show(const char *text)
{
    struct winsize size;
    char codes[MOST_COLUMNS + 128];

    if (!shown || !read_size(&size))
        return;
    remove_at(SIGTSTP);
    remove_at(SIGQUIT);

    /* A terminal forgets the region when its size changes, and leaves the old line somewhere. */
    const bool is_new = size.ws_row != shown->ws_row || size.ws_col != shown->ws_col;
    const char *clearing = shown->ws_row ? SAVE_CURSOR WHOLE_SCREEN RESTORE_CURSOR CLEAR_BELOW : "";
    const int width = size.ws_col <= MOST_COLUMNS ? size.ws_col - 1 : MOST_COLUMNS;

    snprintf(codes, sizeof codes,
             "%s%s" SAVE_CURSOR "\033[1;%dr" TO_LAST_ROW "\033[0m" CLEAR_ROW
             "%s%.*s\033[0m" RESTORE_CURSOR,
             is_new ? clearing : "", is_new ? FREE_ROW_BELOW : "", size.ws_row - 1,
             terminal_open(stderr).colour ? "\033[7m" : "", width, text);
    *shown = size;
    send(codes);
}
