#include "record/look_reader.h"

#include "model/libraries.h"
#include "support/memory.h"

#include <stdio.h>
#include <stdlib.h>

/* Far above anything real. It keeps a damaged file from overflowing a sum. */
#define MAX_TOTAL (INT64_C(1) << 56)

static int by_stack(const void *left, const void *right)
{
    const struct look_entry *a = left, *b = right;

    if (a->stack != b->stack)
        return a->stack < b->stack ? -1 : 1;
    return (a->amount.bytes < b->amount.bytes) - (a->amount.bytes > b->amount.bytes);
}

static bool fits(int64_t amount, int64_t *total)
{
    return amount >= 0 && amount <= MAX_TOTAL && (*total += amount) <= MAX_TOTAL;
}

static bool is_sound(const struct look_entry *entry, int64_t *total)
{
    if (!fits(entry->amount.bytes, total) || !fits(entry->amount.blocks, total))
        return false;
    if (entry->kind == LOOK_ENTRY_HELD)
        return entry->held.root_kind < ROOT_KINDS && entry->held.path_length <= LOOK_PATH_LENGTH;
    if (entry->kind >= LOOK_ENTRY_CACHED && entry->kind <= LOOK_ENTRY_BEYOND)
        return entry->cache.id > 0 && entry->cache.id < CACHES && fits(entry->cache.used, total) &&
               fits(entry->cache.limit, total) && fits(entry->cache.room, total);
    return entry->kind == LOOK_ENTRY_LOST;
}

/* False unless it ends as it should. */
static bool read_entries(FILE *file, struct look *look)
{
    struct look_entry entry;
    int64_t total = 0;

    while (fread(&entry, sizeof entry, 1, file) == 1) {
        if (!is_sound(&entry, &total))
            return entry.kind == LOOK_ENTRY_END;
        *ARRAY_PUSH(look->entries, look->count) = entry;
    }
    return false;
}

struct reader {
    struct look *looks; /* those that succeeded */
    size_t count;
    unsigned failures;
};

static bool read_look(FILE *file, int64_t last_iteration, struct reader *reader)
{
    struct look_entry first;

    if (fread(&first, sizeof first, 1, file) != 1 || first.kind != LOOK_ENTRY_START ||
        first.start.outcome >= LOOK_OUTCOMES || first.start.iteration > last_iteration ||
        first.start.iteration <= (reader->count ? reader->looks[reader->count - 1].iteration : 0))
        return false;

    struct look look = {.iteration = first.start.iteration};
    const bool is_whole = read_entries(file, &look);
    if (!is_whole || first.start.outcome != LOOK_DONE) {
        reader->failures |= 1U << (is_whole ? first.start.outcome : LOOK_DISTURBED);
        free(look.entries);
        return is_whole;
    }
    *ARRAY_PUSH(reader->looks, reader->count) = look;
    return true;
}

static struct look take_sorted(struct look *from)
{
    const struct look look = *from;

    from->entries = NULL;
    if (look.count > 0)
        qsort(look.entries, look.count, sizeof *look.entries, by_stack);
    return look;
}

/* Two that are close together differ by little but noise. */
static struct look_record choose(const struct reader *reader)
{
    struct look_record record = {.failures = reader->failures};

    if (reader->count > 0)
        record.later = take_sorted(&reader->looks[reader->count - 1]);

    size_t end = reader->count > 0 ? reader->count - 1 : 0;
    while (end > 1 && reader->looks[end - 1].iteration > record.later.iteration / 4 * 3)
        end--;
    if (end > 0)
        record.earlier = take_sorted(&reader->looks[end - 1]);
    return record;
}

struct look_record look_record_read(const char *path, int64_t last_iteration)
{
    FILE *file = fopen(path, "rbe");
    struct reader reader = {0};

    while (file && read_look(file, last_iteration, &reader))
        continue;
    if (file)
        fclose(file);

    const struct look_record record = choose(&reader);
    for (size_t i = 0; i < reader.count; i++)
        free(reader.looks[i].entries);
    free(reader.looks);
    return record;
}

void look_record_free(struct look_record *record)
{
    free(record->earlier.entries);
    free(record->later.entries);
    *record = (struct look_record){0};
}

struct look_entries look_entries_of(const struct look *look, const struct stack_record *stacks,
                                    const struct stack *stack)
{
    const size_t number = (size_t)(stack - stacks->stacks) + 1;
    size_t low = 0, high = look->count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (look->entries[middle].stack < number)
            low = middle + 1;
        else
            high = middle;
    }
    while (high < look->count && look->entries[high].stack == number)
        high++;
    return (struct look_entries){high > low ? look->entries + low : NULL, high - low};
}

const struct stack *look_stack(const struct stack_record *stacks, uint64_t number)
{
    return number > 0 && number <= stacks->stack_count ? &stacks->stacks[number - 1] : NULL;
}
