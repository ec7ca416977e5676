#include "versions/cache/cache.h"

#include "cli/arguments.h"
#include "cli/commands.h"
#include "report/render/terminal.h"
#include "report/words/verdict.h"
#include "support/files.h"
#include "support/map.h"

#include <fts.h>
#include <sys/stat.h>

enum { BLOCK_SIZE = 512 };

static const struct part {
    const char *name, *content;
} parts[] = {
    {CACHE_CONDA, "releases installed from conda-forge"},
    {CACHE_GIT, "commits built, and repositories mirrored"},
    {CACHE_RESULTS, "measurements"},
};

/* Environments share their files as hard links, so each counts once. */
static double disk_usage(char *folder)
{
    FTS *walk =
        fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    struct map seen = {0};
    double bytes = 0;

    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_F && !map_get(&seen, entry->fts_statp->st_ino)) {
            map_put(&seen, entry->fts_statp->st_ino, &seen);
            bytes += (double)entry->fts_statp->st_blocks * BLOCK_SIZE;
        }
    }
    if (walk)
        fts_close(walk);
    map_free(&seen, NULL);
    return bytes;
}

static struct texts entries_of(const char *folder, const char *part)
{
    struct string_list paths = {0};
    struct texts entries = {0};

    folder_list(folder, "", &paths);
    FOR_EACH (path, paths)
        if (strcmp(part, CACHE_RESULTS) == 0 ? text_ends_with(*path, ".json")
                                             : cache_prefix_is_complete(*path))
            texts_add(&entries, "%s", basename(*path));
    string_list_free(&paths);
    return entries;
}

static void show(const char *root)
{
    const struct terminal terminal = terminal_open(stdout);
    struct document document = {.medium = MEDIUM_TERMINAL};

    document_line(&document, 0, TONE_PLAIN, "%s", root);

    struct table *table = document_table(&document);
    TABLE_ROW(table, "part");
    TABLE_NUMBERS(table, "entries", "size");
    document_gap(&document);
    for (const struct part *part = parts; part < parts + COUNT_OF(parts); part++) {
        char *folder = pool_printf("%s/%s", root, part->name);
        const struct texts entries = entries_of(folder, part->name);

        TABLE_ROW(table, part->name);
        TABLE_NUMBERS(table, pool_printf("%zu", entries.count),
                      sentence_amount("bytes", disk_usage(folder)));
        table_add(table, ALIGN_LEFT, TONE_FAINT, part->content);
        if (strcmp(part->name, CACHE_CONDA) == 0)
            document_paragraph(&document, TONE_PLAIN, "%s", texts_join(entries, " "));
    }
    terminal_render(&terminal, &document);
}

/* The words are "clear" and the parts. */
static int clear(struct texts words)
{
    if (strcmp(words.items[0], "clear") != 0)
        return error_set("unknown word '%s'; it is `memslope cache` or `memslope cache clear`",
                         words.items[0]);
    for (size_t i = 1; i < words.count; i++)
        if (!pool_find(parts, COUNT_OF(parts), sizeof *parts, words.items[i]))
            return error_set("the cache has no part '%s'; it has conda, git and steps",
                             words.items[i]);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if ((words.count == 1 || texts_contain(words, parts[i].name)) &&
            cache_clear(parts[i].name) != 0)
            return -1;
    return 0;
}

enum status command_cache(int argc, char **argv)
{
    const struct command_syntax syntax = {
        .usage = "memslope cache [clear [conda] [git] [steps]]",
        .summary = "Shows what scan, bisect and run --conda keep between commands, or clears it.\n"
                   "It is under $XDG_CACHE_HOME, or ~/.cache.",
        .groups = (const struct option_group[]){{0}},
    };
    struct arguments arguments;
    int result = arguments_parse(&syntax, argc, argv, &arguments);

    if (result == 0 && !arguments.helped) {
        const char *root = cache_root();
        result = !root ? -1 : arguments.operands.count ? clear(arguments.operands) : 0;
        if (result == 0)
            show(root);
    }
    return result == 0 ? STATUS_PASS : STATUS_USAGE;
}
