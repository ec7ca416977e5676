#include "bundle/bundle.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "model/result_files.h"
#include "report/terminal.h"
#include "support/memory.h"
#include "support/units.h"

#include <stdlib.h>
#include <string.h>

static const struct option_spec output_flags[] = {
    {"output", "FILE", OPTION_TEXT, 0, .letter = 'o',
     .help = "the tar.gz to write; its folder has the same name"},
    {0},
};

static void list_contents(const struct bundle *bundle, const char *path)
{
    const struct terminal terminal = terminal_open(stdout);
    char *shown = text_printable(path);
    struct table table = {0};

    terminal_print(&terminal, TONE_STRONG, "Packed %s:\n", shown);
    table_add(&table, ALIGN_LEFT, TONE_PLAIN, "%s/", bundle->folder);
    table_end_row(&table);
    for (size_t i = 0; i < bundle->contents.count; i++) {
        const struct packed_file *file = &bundle->contents.files[i];
        char *name = text_printable(file->name);
        table_add(&table, ALIGN_LEFT, TONE_PLAIN, "  %s", name);
        table_add(&table, ALIGN_RIGHT, TONE_PLAIN, "%s",
                  format_bytes((double)strlen(file->text)).text);
        table_add(&table, ALIGN_LEFT, TONE_FAINT, "%s", file->purpose);
        table_end_row(&table);
        free(name);
    }
    table_flush(&table, &terminal);
    for (size_t i = 0; i < bundle->warnings.count; i++)
        terminal_print(&terminal, TONE_UNSURE, "%s\n", bundle->warnings.items[i]);
    puts("User names, host names and home and working paths are replaced. Nothing was sent:\n"
         "read REPORT.md, then file it yourself.");
    free(shown);
}

static int pack(const void *target, const struct string_list *inputs)
{
    const char *path = *(const char *const *)target;
    struct bundle bundle;

    if (!path || strcmp(path, "-") == 0)
        return error_set(
            "name the file to write, as in: memslope bundle result.json -o bug.tar.gz");
    if (output_check_spares_results(path, inputs) != 0)
        return -1;

    json_t *results = results_read(inputs);
    if (!results)
        return -1;

    int outcome = bundle_make(&bundle, results, path);
    if (outcome == 0)
        outcome = tarball_write(path, bundle.folder, bundle.contents.files, bundle.contents.count);
    if (outcome == 0)
        list_contents(&bundle, path);
    bundle_free(&bundle);
    json_decref(results);
    return outcome;
}

enum status command_bundle(int argc, char **argv)
{
    const char *path = NULL;
    const struct option_group groups[] = {{"Options", output_flags, (void *)&path}, {0}};
    const struct command_syntax syntax = {
        .usage = "memslope bundle RESULT.json... -o FILE.tar.gz",
        .summary =
            "Packs a draft bug report for a library's maintainers, with a script that shows\n"
            "the growth without memslope. Give it a run that grows, measured with --source\n"
            "or from FILE.c, and any controls and scans. It sends nothing anywhere.",
        .groups = groups,
        .epilogue = "Exit status: 0 written; 2 bad usage or input.",
    };

    return arguments_act_on_files(&syntax, argc, argv, pack) == 0 ? STATUS_PASS : STATUS_USAGE;
}
