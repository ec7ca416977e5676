/* Command lines, from tables: one table gives the parsing, the errors and --help. */
#ifndef MEMSLOPE_ARGUMENTS_H
#define MEMSLOPE_ARGUMENTS_H

#include "support/text.h"

#include <stdint.h>

/* The field that each sets. Numbers must be above 0, so that 0 can mean "not given". */
enum option_type {
    OPTION_FLAG,          /* bool */
    OPTION_TEXT,          /* const char *, pointing into argv */
    OPTION_LIST,          /* struct string_list: repeat the option */
    OPTION_NAMES,         /* likewise, or separate the names by commas */
    OPTION_COUNT,         /* int64_t, up to `bound` if that is set */
    OPTION_COUNT_OR_ZERO, /* likewise, where 0 is the same as not given */
    OPTION_SIZE,          /* int64_t */
    OPTION_OPTIONAL_SIZE, /* int64_t: --name gives `bound`, and --name SIZE another */
    OPTION_DURATION,      /* double, in seconds */
};

struct option_spec {
    const char *name;
    const char *value_name; /* for --help; NULL for a flag */
    enum option_type type;
    size_t field; /* its offset in the group's target */
    const char *help;
    int64_t bound;
    char letter;
};

struct option_group {
    const char *title;
    const struct option_spec *specs; /* up to one without a name */
    void *target;
};

struct command_syntax {
    const char *usage, *summary, *epilogue;
    const struct option_group *groups; /* up to one without a title */
    /* If set and true for an operand, that and all after it are a program and its arguments. */
    bool (*starts_program)(const char *operand);
};

struct arguments {
    struct string_list operands;
    struct string_list program; /* after "--" */
    bool helped;                /* --help was given, and has been printed */
};

/* argv[0] is the command's name. Call arguments_free() whether or not this succeeds. */
int arguments_parse(const struct command_syntax *syntax, int argc, char **argv,
                    struct arguments *arguments);

/* Frees the lists in the groups' targets too. */
void arguments_free(const struct command_syntax *syntax, struct arguments *arguments);

/*
 * The whole of a command whose operands are all files, before "--" or after it. Unless help was
 * asked for, it calls `act`, which gets the first group's target.
 */
int arguments_act_on_files(const struct command_syntax *syntax, int argc, char **argv,
                           int (*act)(const void *target, const struct string_list *files));

#endif
