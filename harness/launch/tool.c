#include "launch/tool.h"

#include "launch/process.h"

enum { LONGEST_LINE = 240 };

/* The best first. Without any of them, it is the last line. */
static const char *const signs[] = {
    "undefined reference", "cannot find",  "error:",      "nothing provides", "does not exist",
    ": not found",         "No such file", "CMake Error", "critical"};

int tool_run(struct tool *tool)
{
    char **argv = pool_alloc((tool->words.count + 1) * sizeof(char *)), *output = NULL;
    const struct string_list environment = {(char **)&tool->setting, tool->setting != NULL};
    const struct process_spec spec = {
        .argv = argv, .environment = &environment, .timeout = tool->timeout, .output = &output};
    struct process_outcome outcome;

    memcpy(argv, tool->words.items, tool->words.count * sizeof(char *));
    if (process_run(&spec, &outcome) != 0)
        return -1;
    tool->status = outcome.status;
    tool->output = pool_keep(output);
    return 0;
}

const char *tool_telling_line(const char *log)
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
        return "it printed nothing";
    return pool_printf("%.*s", length < LONGEST_LINE ? (int)length : LONGEST_LINE, at);
}
