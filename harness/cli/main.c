#include "cli/commands.h"
#include "cli/output.h"
#include "support/memory.h"
#include "support/text.h"

#include <fcntl.h>
#include <jansson.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct command {
    const char *name, *job;
    enum status (*run)(int argc, char **argv);
} commands[] = {
    {"run", "measure a program's loop, judge it, and compare it with a baseline", command_run},
    {"job", "run a whole application, and tell whether it will run out of memory", command_job},
    {"sweep", "repeat every test of a suite, and group the growth by cause", command_sweep},
    {"fit", "judge a series that was logged elsewhere", command_fit},
    {"scan", "give a verdict for each version of a library, and every boundary", command_scan},
    {"bisect", "find the version or commit where the verdict changes", command_bisect},
    {"report", "draw results as text, HTML, Markdown, CSV or folded stacks", command_report},
    {"bundle", "pack a draft bug report that upstream can run", command_bundle},
    {"cache", "show or clear what scan and bisect keep", command_cache},
    {"doctor", "try what this machine can measure, and say what is missing", command_doctor},
};

static void print_usage(FILE *stream)
{
    fputs("usage: memslope COMMAND [OPTION...]\n\n"
          "Finds memory that grows a little with every iteration of a loop.\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-8s %s\n", commands[i].name, commands[i].job);
    fputs("\nFor example: memslope run -- ./my_loop\n"
          "`memslope COMMAND --help` lists a command's options, and --version the version.\n",
          stream);
}

static enum status dispatch(int argc, char **argv)
{
    const char *names[COUNT_OF(commands)];

    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].run(argc, argv);
        names[i] = commands[i].name;
    }

    const char *nearest = text_nearest(argv[0], names, COUNT_OF(names));
    if (nearest)
        error_set("unknown command '%s'; did you mean '%s'?", argv[0], nearest);
    else
        error_set("unknown command '%s'; memslope --help lists them", argv[0]);
    return STATUS_USAGE;
}

static void do_nothing(int number)
{
    (void)number;
}

/* A closed pipe or a full quota is then an error from write(), and the scratch folders still go.
 * Unlike SIG_IGN, a handler is not inherited by the program. */
static void survive_failed_writes(void)
{
    static const int numbers[] = {SIGPIPE, SIGXFSZ};

    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (signal(numbers[i], do_nothing) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
}

/* Or else the first file that is opened would get the report, or be the program's input. */
static void fill_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

int main(int argc, char **argv)
{
    const char *word = argc > 1 ? argv[1] : "";
    enum status status = STATUS_PASS;

    json_set_alloc_funcs(xmalloc, free); /* its parser would blame the file */
    fill_standard_streams();
    survive_failed_writes();
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_USAGE;
    }
    if (strcmp(word, "--version") == 0)
        puts("memslope " MEMSLOPE_VERSION);
    else if (strcmp(word, "help") == 0 && argc > 2)
        status = dispatch(2, (char *[]){argv[2], "--help", NULL});
    else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0)
        print_usage(stdout);
    else
        status = dispatch(argc - 1, argv + 1);
    return (int)output_finish(status);
}
