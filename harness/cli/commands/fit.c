#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "fit/result.h"
#include "support/error.h"
#include "support/files.h"

#include <stddef.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

struct fit_request {
    struct table_options reading;
    struct fit_limits limits;
    const char *decimal, *json_path;
};

#define FIELD(name) offsetof(struct fit_request, name)

static const struct option_spec reading_flags[] = {
    {"column", "NAME", OPTION_LIST, FIELD(reading.columns),
     .help = "judge this column, by name or position; repeat for\nmore (default: every one of "
             "numbers)"},
    {"x", "NAME", OPTION_TEXT, FIELD(reading.x),
     .help = "the iteration or time column, or none to count\nrows (default: found by its name)"},
    {"match", "REGEX", OPTION_TEXT, FIELD(reading.match),
     .help = "take the samples from free text; the groups are the\n"
             "value, or x and the value (with --x 2, the reverse)"},
    {"decimal", "MARK", OPTION_TEXT, FIELD(decimal),
     .help = "point or comma, where 1,234 could mean either"},
    {0},
};

static const struct option_spec verdict_flags[] = {
    {"quantum", "BYTES", OPTION_SIZE, FIELD(limits.quantum),
     .help = "the smallest change a value can show: 4096 for RSS"},
    {"capacity", "SIZE", OPTION_SIZE, FIELD(limits.capacity),
     .help = "growth that stays under SIZE is a cache filling"},
    {"json", "FILE", OPTION_TEXT, FIELD(json_path),
     .help = "write the result there; - is standard output"},
    {0},
};

static int parse_decimal_mark(const char *word, char *mark)
{
    if (strcasecmp(word, "point") == 0 || strcmp(word, ".") == 0)
        *mark = '.';
    else if (strcasecmp(word, "comma") == 0 || strcmp(word, ",") == 0)
        *mark = ',';
    else
        return error_set("--decimal takes point or comma, not '%s'", word);
    return 0;
}

static int choose_path(const struct arguments *arguments, const char **path)
{
    const struct texts *files =
        arguments->operands.count ? &arguments->operands : &arguments->program;
    size_t count = arguments->operands.count + arguments->program.count;

    if (count > 1)
        return error_set("fit judges one file at a time");
    if (count == 0 && isatty(STDIN_FILENO))
        return error_set("no file to judge; try: memslope fit memory.csv");
    *path = count ? files->items[0] : "-";
    return 0;
}

static bool is_same_file(FILE *file, const char *path)
{
    struct stat opened, named;
    return path && fstat(fileno(file), &opened) == 0 && S_ISREG(opened.st_mode) &&
           stat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

static int read_table(const char *path, const struct fit_request *request,
                      struct series_table *table)
{
    bool piped = strcmp(path, "-") == 0;
    FILE *file = piped ? stdin : file_open(path);
    if (!file)
        return -1;

    int result = is_same_file(file, request->json_path)
                     ? error_set("--json would overwrite it")
                     : series_table_read(file, &request->reading, table);
    if (!piped)
        fclose(file);
    return result < 0 ? error_prefix("%s", piped ? "standard input" : path) : 0;
}

static enum status judge(const struct series_table *table, const struct fit_request *request)
{
    const struct result_file file = {"", .run = result_from_table(table, &request->limits)};

    return output_result(&file, request->json_path) == 0 ? verdict_status(file.run->verdict)
                                                         : STATUS_USAGE;
}

static enum status fit(const struct arguments *arguments, struct fit_request *request)
{
    struct series_table table = {0};
    const char *path = "-";

    if (choose_path(arguments, &path) < 0 || output_check(request->json_path) < 0 ||
        (request->decimal &&
         parse_decimal_mark(request->decimal, &request->reading.decimal_mark) < 0))
        return STATUS_USAGE;

    enum status status =
        read_table(path, request, &table) < 0 ? STATUS_USAGE : judge(&table, request);
    series_table_free(&table);
    return status;
}

enum status command_fit(int argc, char **argv)
{
    struct fit_request request = {0};
    const struct option_group groups[] = {
        {"Reading", reading_flags, &request},
        {"Verdict and result", verdict_flags, &request},
        {0},
    };
    const struct command_syntax syntax = {
        .usage = "memslope fit [OPTION...] FILE",
        .summary = "Judges memory that was logged elsewhere, one row per sample: CSV, or columns\n"
                   "between semicolons, tabs, bars or spaces. FILE may be - for standard input.",
        .groups = groups,
        .epilogue = "Exit status: 0 pass; 1 growth; 2 bad usage or input; 3 inconclusive.",
    };
    struct arguments arguments;

    if (arguments_parse(&syntax, argc, argv, &arguments) != 0)
        return STATUS_USAGE;
    return arguments.helped ? STATUS_PASS : fit(&arguments, &request);
}
