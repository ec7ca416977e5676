#include "cli/formats.h"

#include "cli/output.h"
#include "report/report.h"
#include "support/buffer.h"
#include "support/files.h"

#define FORMAT_FLAG(format, name, text)                                                            \
    [format] = {name, "FILE", OPTION_TEXT, offsetof(struct format_request, paths[format]),         \
                .help = (text)}

static const struct option_spec format_flags[] = {
    FORMAT_FLAG(FORMAT_HTML, "html", "one page with charts, which works offline"),
    FORMAT_FLAG(FORMAT_MARKDOWN, "markdown", "for a pull request or a CI job's summary"),
    FORMAT_FLAG(FORMAT_CSV, "csv", "the series, a scan's versions or a sweep's tests"),
    FORMAT_FLAG(FORMAT_FOLDED, "folded", "growing stacks, for flamegraph.pl and speedscope"),
    FORMAT_FLAG(FORMAT_JUNIT, "junit", "a test case for each result, for a CI system"),
    {0},
};

struct option_group format_flags_group(struct format_request *request)
{
    return (struct option_group){"Formats (any number of them; - is standard output)", format_flags,
                                 request};
}

static void (*const writers[FORMAT_COUNT])(FILE *stream, struct result_files files) = {
    [FORMAT_HTML] = html_write,     [FORMAT_MARKDOWN] = markdown_write, [FORMAT_CSV] = csv_write,
    [FORMAT_FOLDED] = folded_write, [FORMAT_JUNIT] = junit_write,
};

static int write_format(enum format format, const char *path, struct result_files files)
{
    struct buffer report;
    int written;

    writers[format](buffer_open(&report), files);
    pool_keep(buffer_close(&report));
    if (strcmp(path, "-") == 0) {
        fwrite(report.text, 1, report.size, stdout);
        written = output_flush();
    } else {
        written = file_replace(path, report.text, report.size);
    }
    if (report.size == 0)
        fprintf(stderr, "memslope: no growing stack is recorded, so --%s is empty\n",
                format_flags[format].name);
    return written;
}

int formats_check(const struct format_request *request, struct texts inputs)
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

int formats_write(const struct format_request *request, struct result_files files)
{
    for (enum format format = 0; format < FORMAT_COUNT; format++)
        if (request->paths[format] && write_format(format, request->paths[format], files) != 0)
            return -1;
    return 0;
}

int formats_count(const struct format_request *request, const char *path)
{
    int count = 0;

    for (enum format format = 0; format < FORMAT_COUNT; format++)
        count += request->paths[format] && (!path || strcmp(request->paths[format], path) == 0);
    return count;
}
