#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "report/data/data.h"
#include "report/page/pages.h"
#include "model/result_files.h"
#include "report/text_report.h"
#include "support/buffer.h"
#include "support/files.h"
#include "support/memory.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum format { FORMAT_HTML, FORMAT_MARKDOWN, FORMAT_CSV, FORMAT_FOLDED, FORMAT_COUNT };

struct report_request {
    const char *paths[FORMAT_COUNT];
};

#define FORMAT_FLAG(format, name, text)                                                            \
    [format] = {name, "FILE", OPTION_TEXT, offsetof(struct report_request, paths[format]),         \
                .help = (text)}

static const struct option_spec format_flags[] = {
    FORMAT_FLAG(FORMAT_HTML, "html", "one page with charts, which works offline"),
    FORMAT_FLAG(FORMAT_MARKDOWN, "markdown", "for a pull request or a CI job's summary"),
    FORMAT_FLAG(FORMAT_CSV, "csv", "the series, or a scan's versions"),
    FORMAT_FLAG(FORMAT_FOLDED, "folded", "growing stacks, for flamegraph.pl and speedscope"),
    {0},
};

static void (*const writers[FORMAT_COUNT])(FILE *stream, const json_t *results) = {
    [FORMAT_HTML] = html_write,
    [FORMAT_MARKDOWN] = markdown_write,
    [FORMAT_CSV] = csv_write,
    [FORMAT_FOLDED] = folded_write,
};

static int finish_stdout(void)
{
    return fflush(stdout) || ferror(stdout) ? error_set_errno("cannot write to standard output")
                                            : 0;
}

static int write_format(enum format format, const char *path, const json_t *results)
{
    struct buffer report;
    int written;

    writers[format](buffer_open(&report), results);
    buffer_close(&report);
    if (strcmp(path, "-") == 0) {
        fwrite(report.text, 1, report.size, stdout);
        written = finish_stdout();
    } else {
        written = file_replace(path, report.text, report.size);
    }
    if (report.size == 0)
        fprintf(stderr, "memslope: no growing stack is recorded, so --%s is empty\n",
                format_flags[format].name);
    free(report.text);
    return written;
}

static int check_paths(const struct report_request *request, const struct string_list *inputs)
{
    for (int i = 0; i < FORMAT_COUNT; i++) {
        const char *path = request->paths[i];
        if (path && output_check_spares_results(path, inputs) != 0)
            return error_prefix("--%s", format_flags[i].name);
        for (int j = 0; path && j < i; j++)
            if (request->paths[j] && (strcmp(path, request->paths[j]) == 0 ||
                                      output_would_replace(path, request->paths[j])))
                return error_set("--%s and --%s both name %s", format_flags[j].name,
                                 format_flags[i].name, path);
    }
    return 0;
}

static int report(const void *target, const struct string_list *inputs)
{
    const struct report_request *request = target;
    json_t *results = check_paths(request, inputs) == 0 ? results_read(inputs) : NULL;
    bool any_format = false;
    int outcome = results ? 0 : -1;

    for (enum format format = 0; outcome == 0 && format < FORMAT_COUNT; format++) {
        if (request->paths[format]) {
            any_format = true;
            outcome = write_format(format, request->paths[format], results);
        }
    }
    if (outcome == 0 && !any_format) {
        text_report_write(stdout, results);
        outcome = finish_stdout();
    }
    json_decref(results);
    return outcome;
}

enum status command_report(int argc, char **argv)
{
    struct report_request request = {0};
    const struct option_group groups[] = {
        {"Formats (any number of them; - is standard output)", format_flags, &request},
        {0},
    };
    const struct command_syntax syntax = {
        .usage = "memslope report RESULT.json... [--html FILE] [OPTION...]",
        .summary = "Draws what run, fit, scan or bisect wrote with --json. A folder stands for\n"
                   "its .json files. With no format, it prints the text report.",
        .groups = groups,
        .epilogue = "Exit status: 0 written, whatever the verdict; 2 bad usage or input.",
    };

    return arguments_act_on_files(&syntax, argc, argv, report) == 0 ? STATUS_PASS : STATUS_USAGE;
}
