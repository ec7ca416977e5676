/*
 * Every file that a launch leaves in its folder, from there to the text report.
 *
 * An input is those files in the order of `enum part`, with SEPARATOR between them. A record is too
 * large to mutate whole, so its part is a list of edits to a sound one: each is a region, an offset
 * of two bytes, a length, and that many bytes. With a part for the family, which is the start of
 * that file, the edits are to the record of a worker.
 */
#include "report.h"

#include "measure/failure/diagnose.h"
#include "measure/result/result.h"
#include "record/breakdown_format.h"
#include "record/family_format.h"
#include "record/protocol.h"
#include "support/files.h"
#include "support/memory.h"

#include <stdio.h>
#include <stdlib.h>

#define SEPARATOR "\n====\n"
#define RECORD    "0" FILE_RECORD_SUFFIX

enum part { PART_EDITS, PART_STACKS, PART_BREAKDOWN, PART_EXIT, PART_CALLABLE, PART_FAMILY, PARTS };
enum { ITERATIONS = 64, SERIES = BUILTIN_METRICS + 2, EDIT_HEAD = 4, LEADER = 100 };

struct bytes {
    const uint8_t *data;
    size_t size;
};

static struct bytes take_part(struct bytes *rest)
{
    const uint8_t *end = memmem(rest->data, rest->size, SEPARATOR, strlen(SEPARATOR));
    const struct bytes part = {rest->data, end ? (size_t)(end - rest->data) : rest->size};
    const size_t used = part.size + (end ? strlen(SEPARATOR) : 0);

    *rest = (struct bytes){rest->data + used, rest->size - used};
    return part;
}

/* The heap, the descriptors and both gauges grow. */
static struct record *sound_record(void)
{
    static const int64_t slopes[SERIES] = {[METRIC_HEAP] = 48, [METRIC_FDS] = 1, 0, 0, 1, 1};
    struct record *record = xcalloc(1, record_size(SERIES));

    memcpy(record->magic, RECORD_MAGIC, sizeof record->magic);
    record->format = RECORD_FORMAT;
    record->state = RECORD_EXITED;
    record->began = record->allocator.is_glibc = true;
    record->iterations = ITERATIONS;
    record->libraries[record->library_count++] =
        (struct record_library){.family = "hdf5", .path = "libhdf5.so.310", .banner = "1.14.3"};
    record->probes[0] = (struct record_probe){.name = "hdf5", .state = PROBE_WATCHING};
    record->probes[1] = (struct record_probe){.name = PROBE_MESSAGES, .state = PROBE_WATCHING};
    record->phases[record->phase_count++] =
        (struct record_phase){.name = "read", .visits = ITERATIONS, .surveyed_visits = 8};
    record->series_count = SERIES;
    record->series[SERIES - 2] = (struct record_series){.name = "hdf5.datasets", .probe = 1};
    record->series[SERIES - 1] = (struct record_series){.name = PROBE_MESSAGES, .probe = 2};
    for (int64_t i = 1; i <= ITERATIONS; i++) {
        sketch_add(&record->clock, i, 1000000 * i);
        for (size_t k = 0; k < SERIES; k++)
            sketch_add(&record->series[k].sketch, i, slopes[k] * i);
    }
    return record;
}

static size_t region_start(uint8_t region)
{
    static const size_t starts[] = {
        0,
        offsetof(struct record, state),
        offsetof(struct record, began),
        offsetof(struct record, pressure),
        offsetof(struct record, probes),
        offsetof(struct record, phases),
    };
    static const size_t in_series[] = {
        0,
        offsetof(struct record_series, sketch),
        offsetof(struct record_series, phase_changes),
        offsetof(struct record_series, phases_from),
    };

    if (region < COUNT_OF(starts))
        return starts[region];
    return record_size(region % SERIES) + in_series[region / SERIES % COUNT_OF(in_series)];
}

static void edit(struct record *record, struct bytes edits)
{
    for (size_t at = 0; at + EDIT_HEAD <= edits.size;) {
        const uint8_t *head = edits.data + at;
        size_t offset = region_start(head[0]) + head[1] + (size_t)256 * head[2];

        at += EDIT_HEAD;
        for (size_t i = 0; i < head[3] && at < edits.size; i++)
            ((uint8_t *)record)[offset++ % record_size(SERIES)] = edits.data[at++];
    }
}

/* A module's file would be opened for its symbols, and no input may choose what is opened. */
static bool names_a_file(struct bytes stacks)
{
    struct stack_record record;
    bool named = false;

    if (stack_record_read(fuzz_file(stacks.data, stacks.size), &record) != 0)
        return false;
    for (size_t i = 0; i < record.module_count; i++)
        named |= !text_starts_with(record.modules[i].path, "/nonexistent/");
    stack_record_free(&record);
    return named;
}

static void write_file(const char *folder, const char *name, struct bytes content)
{
    if (content.size == 0)
        return;

    char *path = xasprintf("%s/%s", folder, name);
    FILE *file = fopen(path, "we");
    FUZZ_REQUIRE(file && fwrite(content.data, content.size, 1, file) == 1 && fclose(file) == 0);
    free(path);
}

static void add_worker(const char *folder, struct record *record, struct bytes start)
{
    struct family *family = xcalloc(1, sizeof *family);
    char name[RECORD_NAME_SIZE];

    record->pid = LEADER;
    write_file(folder, "0.leader" FILE_RECORD_SUFFIX,
               (struct bytes){(uint8_t *)record, record_size(SERIES)});
    record->pid = LEADER + 1;
    record->state = RECORD_RUNNING;
    record->lineage = (struct record_lineage){.leader = LEADER, .previous_look = ITERATIONS - 1};

    memcpy(family, start.data, start.size < sizeof *family ? start.size : sizeof *family);
    family_file_name(name, sizeof name, record->host, 0);
    write_file(folder, name, (struct bytes){(uint8_t *)family, sizeof *family});
    free(family);
}

static char *make_folder(const struct bytes parts[PARTS])
{
    char *folder = folder_make_scratch(NULL);
    struct record *record = sound_record();

    FUZZ_REQUIRE(folder);
    if (parts[PART_FAMILY].size > 0)
        add_worker(folder, record, parts[PART_FAMILY]);
    edit(record, parts[PART_EDITS]);
    write_file(folder, FILE_LOADED, (struct bytes){(const uint8_t *)"", 1});
    write_file(folder, RECORD, (struct bytes){(uint8_t *)record, record_size(SERIES)});
    if (!names_a_file(parts[PART_STACKS]))
        write_file(folder, RECORD STACK_RECORD_SUFFIX, parts[PART_STACKS]);
    write_file(folder, RECORD BREAKDOWN_SUFFIX, parts[PART_BREAKDOWN]);
    write_file(folder, "0" FILE_EXIT_SUFFIX, parts[PART_EXIT]);
    write_file(folder, FILE_CALLABLE, parts[PART_CALLABLE]);
    free(record);
    return folder;
}

static void judge(char *folder, const struct measure_options *options)
{
    const struct launcher launcher = {0};
    struct measurement measurement = {.search.ended_by = LIMIT_ITERATIONS};
    struct launch *launch = xcalloc(1, sizeof *launch);

    FUZZ_REQUIRE(attribution_prepare(&measurement.attribution, options) == 0);
    launch->folder = folder;
    launch->attribution = measurement.attribution;
    launch->planned = launch->expected_ticks = ITERATIONS;
    launch->by_calls = options->tick_on;
    *ARRAY_PUSH(measurement.launches, measurement.launch_count) = launch;

    struct collection collection = collect_records(launch, options, &launcher);
    diagnose_launch(launch, options, &launcher, &(struct process_outcome){0}, &collection);
    FUZZ_REQUIRE(launch->outcome != LAUNCH_MEASURED ||
                 (launch->rank_count > 0 && !collection.unreadable));
    collection_free(&collection);

    const struct result *result = result_from_measurement(&measurement, options);
    FUZZ_REQUIRE(result->ranks.count == launch->rank_count);
    fuzz_report(result);
    measurement_free(&measurement);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes rest = {data, size}, parts[PARTS];
    struct measure_options options = {.log_allocs = 1};

    for (size_t i = 0; i < PARTS; i++)
        parts[i] = take_part(&rest);
    texts_add(&options.command, "program");
    options.tick_on = parts[PART_CALLABLE].size > 0 ? "H5Dread" : NULL;
    judge(make_folder(parts), &options);
    judge(make_folder(parts),
          &(struct measure_options){options.command, .is_job = true, .tick_every = 0.005});
    pool_release(0);
    return 0;
}
