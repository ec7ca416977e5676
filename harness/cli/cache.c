#include "versions/cache.h"

#include "cli/arguments.h"
#include "cli/commands.h"
#include "report/terminal.h"
#include "support/files.h"
#include "support/map.h"
#include "support/memory.h"
#include "support/units.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { BLOCK_SIZE = 512 };

static const struct part {
    const char *name, *content;
} parts[] = {
    {CACHE_CONDA, "releases installed from conda-forge"},
    {CACHE_GIT, "commits built, and repositories mirrored"},
    {CACHE_STEPS, "measurements"},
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

static void list_entries(const char *folder, const char *part, struct string_list *entries)
{
    struct string_list paths = {0};

    folder_list(folder, "", &paths);
    for (size_t i = 0; i < paths.count; i++)
        if (strcmp(part, CACHE_STEPS) == 0 ? text_ends_with(paths.items[i], ".json")
                                           : cache_prefix_is_complete(paths.items[i]))
            string_list_add(entries, basename(paths.items[i]));
    string_list_free(&paths);
}

static void show(const char *root)
{
    struct terminal terminal = terminal_open(stdout);
    struct table table = {0};
    char *releases = NULL;

    printf("%s\n\n", root);
    table_add(&table, ALIGN_LEFT, TONE_PLAIN, "part");
    table_add(&table, ALIGN_RIGHT, TONE_PLAIN, "entries");
    table_add(&table, ALIGN_RIGHT, TONE_PLAIN, "size");
    table_end_row(&table);
    for (const struct part *part = parts; part < parts + COUNT_OF(parts); part++) {
        char *folder = xasprintf("%s/%s", root, part->name);
        struct string_list entries = {0};

        list_entries(folder, part->name, &entries);
        table_add(&table, ALIGN_LEFT, TONE_PLAIN, "%s", part->name);
        table_add(&table, ALIGN_RIGHT, TONE_PLAIN, "%zu", entries.count);
        table_add(&table, ALIGN_RIGHT, TONE_PLAIN, "%s", format_bytes(disk_usage(folder)).text);
        table_add(&table, ALIGN_LEFT, TONE_FAINT, "%s", part->content);
        table_end_row(&table);
        if (strcmp(part->name, CACHE_CONDA) == 0 && entries.count > 0)
            releases = string_list_join(&entries, " ");
        string_list_free(&entries);
        free(folder);
    }
    table_flush(&table, &terminal);
    if (releases) {
        putchar('\n');
        terminal_paragraph(&terminal, releases);
    }
    free(releases);
}

static bool is_part(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strcmp(parts[i].name, name) == 0)
            return true;
    return false;
}

/* The words are "clear" and the parts. */
static int clear(const struct string_list *words)
{
    if (strcmp(words->items[0], "clear") != 0)
        return error_set("unknown word '%s'; it is `memslope cache` or `memslope cache clear`",
                         words->items[0]);
    for (size_t i = 1; i < words->count; i++)
        if (!is_part(words->items[i]))
            return error_set("the cache has no part '%s'; it has conda, git and steps",
                             words->items[i]);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if ((words->count == 1 || string_list_contains(words, parts[i].name)) &&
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
        char *root = cache_root();
        result = !root ? -1 : arguments.operands.count ? clear(&arguments.operands) : 0;
        if (result == 0)
            show(root);
        free(root);
    }
    arguments_free(&syntax, &arguments);
    return result == 0 ? STATUS_PASS : STATUS_USAGE;
}
