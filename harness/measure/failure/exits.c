#include "measure/failure/exits.h"

#include "record/reader.h"
#include "support/files.h"
#include "support/memory.h"

#include <stdlib.h>

static int compare_notes(const void *left, const void *right)
{
    const struct exit_note *a = left, *b = right;

    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->pid > b->pid) - (a->pid < b->pid);
}

struct exits exits_read(const char *folder, bool has_launcher)
{
    struct string_list paths = {0};
    struct exits exits = {0};
    struct exit_note note;

    folder_list(folder, FILE_EXIT_SUFFIX, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        if (exit_note_read(paths.items[i], &note) != 0 || note.rank < 0)
            continue;
        if (!has_launcher)
            note.rank = note.world_size = 0;
        *ARRAY_PUSH(exits.notes, exits.count) = note;
    }
    string_list_free(&paths);
    if (exits.count > 1)
        qsort(exits.notes, exits.count, sizeof note, compare_notes);
    return exits;
}

const struct exit_note *exits_find(const struct exits *exits, int rank, int pid)
{
    const struct exit_note key = {.rank = rank, .pid = pid};

    return exits->count ? bsearch(&key, exits->notes, exits->count, sizeof key, compare_notes)
                        : NULL;
}

const struct exit_note *exits_first_failure(const struct exits *exits)
{
    const struct exit_note *first = NULL;

    for (size_t i = 0; i < exits->count; i++) {
        const struct exit_note *note = &exits->notes[i];
        if (note->state == EXIT_RUNNING || note->status == 0)
            continue;
        if (!first || note->signalled < first->signalled ||
            (note->signalled == first->signalled && note->ended_at < first->ended_at))
            first = note;
    }
    return first;
}

size_t exits_unfinished(const struct exits *exits)
{
    size_t unfinished = 0;

    for (size_t i = 0; i < exits->count; i++)
        unfinished += exits->notes[i].state == EXIT_RUNNING;
    return unfinished;
}
