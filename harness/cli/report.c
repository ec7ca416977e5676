#include "report/report.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "support/buffer.h"
#include "support/files.h"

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

static void (*const writers[FORMAT_COUNT])(FILE *stream, struct result_files files) = {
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

static int write_format(enum format format, const char *path, struct result_files files)
{
    struct buffer report;
    int written;

    writers[format](buffer_open(&report), files);
    pool_keep(buffer_close(&report));
    if (strcmp(path, "-") == 0) {
        fwrite(report.text, 1, report.size, stdout);
        written = finish_stdout();
    } else {
        written = file_replace(path, report.text, report.size);
    }
    if (report.size == 0)
        fprintf(stderr, "memslope: no growing stack is recorded, so --%s is empty\n",
                format_flags[format].name);
    return written;
}

static int check_paths(const struct report_request *request, struct texts inputs)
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

static int report(const void *target, struct texts inputs)
{
    const struct report_request *request = target;
    struct result_files files = {0};
    bool any_format = false;

    if (check_paths(request, inputs) != 0 || result_files_read(inputs, &files) != 0)
        return -1;
    for (enum format format = 0; format < FORMAT_COUNT; format++) {
        if (!request->paths[format])
            continue;
        any_format = true;
        if (write_format(format, request->paths[format], files) != 0)
            return -1;
    }
    if (any_format)
        return 0;
    text_report_write(stdout, files);
    return finish_stdout();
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
