/* Command lines, from tables: one table gives the parsing, the errors and --help. */
#ifndef MEMSLOPE_ARGUMENTS_H
#define MEMSLOPE_ARGUMENTS_H

#include "model/options.h"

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
    struct texts operands;
    struct texts program; /* after "--" */
    bool helped;          /* --help was given, and has been printed */
};

/* argv[0] is the command's name. */
int arguments_parse(const struct command_syntax *syntax, int argc, char **argv,
                    struct arguments *arguments);

/*
 * The whole of a command whose operands are all files, before "--" or after it. Unless help was
 * asked for, it calls `act`, which gets the first group's target.
 */
int arguments_act_on_files(const struct command_syntax *syntax, int argc, char **argv,
                           int (*act)(const void *target, struct texts files));

#endif
