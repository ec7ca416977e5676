#include "report/report.h"
#include "cli/commands.h"
#include "cli/formats.h"
#include "cli/output.h"

struct report_request {
    struct format_request formats;
    bool each;
};

static const struct option_spec grouping_flags[] = {
    {"each", NULL, OPTION_FLAG, offsetof(struct report_request, each),
     .help = "show each in full; else five or more are grouped by cause"},
    {0},
};

static int report(const void *target, struct texts inputs)
{
    const struct report_request *request = target;
    struct result_files files = {0};

    if (formats_check(&request->formats, inputs) != 0 || result_files_read(inputs, &files) != 0)
        return -1;
    files.each_in_full = request->each;
    if (formats_count(&request->formats, NULL) > 0)
        return formats_write(&request->formats, files);
    text_report_write(stdout, files);
    return output_flush();
}

enum status command_report(int argc, char **argv)
{
    struct report_request request = {0};
    const struct option_group groups[] = {
        {"Many results", grouping_flags, &request},
        format_flags_group(&request.formats),
        {0},
    };
    const struct command_syntax syntax = {
        .usage = "memslope report RESULT.json... [--html FILE] [OPTION...]",
        .summary = "Draws what another command wrote with --json. A folder stands for its\n"
                   ".json files. With no format, it prints the text report.",
        .groups = groups,
        .epilogue = "Exit status: 0 written, whatever the verdict; 2 bad usage or input.",
    };

    return arguments_act_on_files(&syntax, argc, argv, report) == 0 ? STATUS_PASS : STATUS_USAGE;
}
