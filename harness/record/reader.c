#include "record/reader.h"

#include "support/error.h"
#include "support/files.h"
#include "support/memory.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TERMINATE(field) ((field)[sizeof(field) - 1] = '\0')

enum { LARGEST_BREAKDOWN = 256 << 20 };

/* More than any loop can run. Counts are multiplied to plan a longer launch. */
#define MOST_ITERATIONS (INT64_C(1) << 50)

/* Levels are subtracted from one another, and a gauge may hold anything. */
static int64_t clamp_level(int64_t level)
{
    const int64_t limit = INT64_MAX / 4;

    if (level > limit)
        return limit;
    return level < -limit ? -limit : level;
}

/* A kill while buckets merge leaves the merged points followed by old ones. */
static void mend_sketch(struct sketch *sketch)
{
    uint32_t kept = 0;

    for (uint32_t i = 0; i < sketch->count && i < SKETCH_BUCKETS; i++) {
        struct sample point = sketch->points[i];
        if (point.iteration > (kept ? sketch->points[kept - 1].iteration : 0) &&
            point.iteration <= MOST_ITERATIONS)
            sketch->points[kept++] = (struct sample){point.iteration, clamp_level(point.value)};
    }
    sketch->count = kept;
    sketch->shift = sketch->shift < 62 ? sketch->shift : 62;
    sketch->before = clamp_level(sketch->before);
    sketch->peak = clamp_level(sketch->peak);
    if (kept == 0) {
        sketch_start(sketch, sketch->before);
        return;
    }
    if (sketch->last.iteration < sketch->points[kept - 1].iteration ||
        sketch->last.iteration > MOST_ITERATIONS)
        sketch->last = sketch->points[kept - 1];
    if (sketch->first.iteration < 1 || sketch->first.iteration > sketch->points[0].iteration)
        sketch->first = sketch->points[0];
    sketch->first.value = clamp_level(sketch->first.value);
    sketch->last.value = clamp_level(sketch->last.value);
}

static int64_t clamp_count(int64_t count)
{
    if (count > MOST_ITERATIONS)
        return MOST_ITERATIONS;
    return count < 0 ? 0 : count;
}

static void mend_header(struct record *record)
{
    TERMINATE(record->host);
    record->iterations = clamp_count(record->iterations);
    record->lineage.origin = clamp_count(record->lineage.origin);
    record->lineage.previous_look = clamp_count(record->lineage.previous_look);
}

static void mend(struct record *record)
{
    mend_header(record);
    TERMINATE(record->program);
    TERMINATE(record->skip_reason);
    mend_sketch(&record->clock);
    mend_sketch(&record->shared_pages);
    for (size_t i = 0; i < ALLOCATOR_SERIES; i++)
        mend_sketch(&record->allocator.series[i]);
    for (uint32_t i = 0; i < record->library_count; i++) {
        TERMINATE(record->libraries[i].family);
        TERMINATE(record->libraries[i].path);
        TERMINATE(record->libraries[i].banner);
        TERMINATE(record->libraries[i].build_id);
    }
    for (uint32_t i = 0; i < RECORD_MAX_PROBES; i++) {
        TERMINATE(record->probes[i].name);
        TERMINATE(record->probes[i].reason);
    }
    for (uint32_t i = 0; i < record->phase_count; i++)
        TERMINATE(record->phases[i].name);
    for (uint32_t i = 0; i < record->series_count; i++) {
        TERMINATE(record->series[i].name);
        mend_sketch(&record->series[i].sketch);
    }
}

int record_validate(struct record *record, size_t size)
{
    if (size < sizeof *record)
        return error_set("the record is cut off");
    if (memcmp(record->magic, RECORD_MAGIC, sizeof record->magic) != 0)
        return error_set("the record was never finished, or is damaged");
    if (record->format != RECORD_FORMAT)
        return error_set("the record has format %u, and this memslope reads format %d: do all "
                         "nodes have the same memslope?",
                         record->format, RECORD_FORMAT);
    if (record->series_count < BUILTIN_METRICS || record->series_count > RECORD_MAX_SERIES ||
        record->phase_count > RECORD_MAX_PHASES || record->library_count > RECORD_MAX_LIBRARIES ||
        record->state > RECORD_STOPPED_BY_TIME || record->rank < 0 || record->iterations < 0 ||
        record->iterations > MOST_ITERATIONS)
        return error_set("the record is damaged");
    if (size < record_size(record->series_count))
        return error_set("the record is cut off");
    mend(record);
    return 0;
}

struct record *record_read(const char *path)
{
    size_t size;
    struct record *record = (void *)file_read(path, record_size(RECORD_MAX_SERIES), &size);

    if (record && record_validate(record, size) != 0) {
        free(record);
        return NULL;
    }
    return record;
}

bool record_read_header(const char *path, struct record *header)
{
    const size_t size = offsetof(struct record, clock);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return false;

    const bool is_whole = read(fd, header, size) == (ssize_t)size;
    close(fd);
    if (is_whole)
        mend_header(header);
    return is_whole;
}

struct family *family_read(const char *path)
{
    size_t size;
    struct family *family = (void *)file_read(path, sizeof *family, &size);

    if (!family || size != sizeof *family) {
        free(family);
        return NULL;
    }
    family->followers = clamp_count(family->followers);
    family->crash_count = clamp_count(family->crash_count);
    family->other_users = clamp_count(family->other_users);
    TERMINATE(family->fault);
    TERMINATE(family->unseen_program);
    /* The process that was noting a crash may have been killed in turn. */
    for (size_t i = 0; i < FAMILY_MAX_CRASHES; i++)
        if (family->crashes[i].signal <= 0 || family->crashes[i].signal >= NSIG)
            family->crashes[i].signal = SIGKILL;
    return family;
}

struct group_entry *breakdown_read(const char *record_path, size_t *count)
{
    const int64_t highest = INT64_MAX / 4 / BREAKDOWN_MAX_GROUPS; /* groups are added up */
    char *path = xasprintf("%s" BREAKDOWN_SUFFIX, record_path);
    size_t size;
    struct group_entry *entries = (void *)file_read(path, LARGEST_BREAKDOWN, &size);

    free(path);
    *count = 0;
    for (size_t i = 0; entries && i < size / sizeof *entries; i++) { /* the last may be cut off */
        struct group_entry entry = entries[i];
        TERMINATE(entry.name);
        if (entry.group < BREAKDOWN_MAX_GROUPS && entry.level >= -highest && entry.level <= highest)
            entries[(*count)++] = entry;
    }
    return entries;
}

static int read_note(const char *path, void *note, size_t note_size)
{
    size_t size;
    char *content = file_read(path, note_size, &size);

    if (!content)
        return -1;
    if (size == note_size)
        memcpy(note, content, size);
    free(content);
    return size == note_size ? 0 : error_set("%s is cut off", path);
}

int exit_note_read(const char *path, struct exit_note *note)
{
    return read_note(path, note, sizeof *note);
}

int pass_note_read(const char *path, struct pass_note *note)
{
    if (read_note(path, note, sizeof *note) != 0)
        return -1;
    note->refusal[sizeof note->refusal - 1] = note->program[sizeof note->program - 1] = '\0';
    return note->pass > 0 ? 0 : error_set("%s names no pass", path);
}
