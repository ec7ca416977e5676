#include "bundle/bundle.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "report/render/terminal.h"
#include "report/words/verdict.h"

static const struct option_spec output_flags[] = {
    {"output", "FILE", OPTION_TEXT, 0, .letter = 'o',
     .help = "the tar.gz to write; its folder has the same name"},
    {0},
};

static void list_contents(const struct bundle *bundle, const char *path)
{
    const struct terminal terminal = terminal_open(stdout);
    struct table table = {0};

    terminal_print(&terminal, TONE_STRONG, "Packed %s:\n", (char *)pool_keep(text_printable(path)));
    TABLE_ROW(&table, pool_printf("%s/", bundle->folder));
    FOR_EACH (file, bundle->contents) {
        TABLE_ROW(&table, pool_printf("  %s", (char *)pool_keep(text_printable(file->name))));
        TABLE_NUMBERS(&table, sentence_amount("bytes", (double)strlen(file->text)));
        table_add(&table, ALIGN_LEFT, TONE_FAINT, file->purpose);
    }
    terminal_table(&terminal, &table);
    FOR_EACH (warning, bundle->warnings)
        terminal_print(&terminal, TONE_UNSURE, "%s\n", *warning);
    puts("User names, host names and home and working paths are replaced. Nothing was sent:\n"
         "read REPORT.md, then file it yourself.");
}

static int pack(const void *target, struct texts inputs)
{
    const char *path = *(const char *const *)target;
    struct result_files files = {0};
    struct bundle bundle;

    if (!path || strcmp(path, "-") == 0)
        return error_set(
            "name the file to write, as in: memslope bundle result.json -o bug.tar.gz");
    if (output_check_spares_results(path, inputs) != 0 || result_files_read(inputs, &files) != 0 ||
        bundle_make(&bundle, files, path) != 0 ||
        tarball_write(path, bundle.folder, bundle.contents.items, bundle.contents.count) != 0)
        return -1;
    list_contents(&bundle, path);
    return 0;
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
