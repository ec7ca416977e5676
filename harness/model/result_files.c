#include "model/result_files.h"

#include "model/metrics.h"
#include "model/schema/formats.h"
#include "support/files.h"
#include "support/json.h"
#include "support/map.h"

#include <sys/stat.h>

enum { LARGEST_RESULT = 256 * 1000 * 1000 };

static int check_format(const json_t *stored)
{
    const json_t *format = json_object_get(stored, "format");
    const double number = json_number_value(format);

    if (!format)
        return error_set("this is not a memslope result: .format is missing");
    if (number < 1 || number != floor(number))
        return error_set(".format should be a whole number from 1");
    if (number > RESULT_FORMAT)
        return error_set("format %g is newer than format %d, which memslope %s reads; "
                         "use a newer memslope",
                         number, RESULT_FORMAT, MEMSLOPE_VERSION);
    if (!json_object_get(stored, "verdict") && !json_object_get(stored, "versions"))
        return error_set(json_object_get(stored, "entries") || json_object_get(stored, "sweeps")
                             ? "this is a baseline, not a result; `run --json FILE` writes one"
                             : "this is not a memslope result: .verdict is missing");
    return 0;
}

/* A script that writes or trims a result may leave out the units that go without saying. */
static void supply_units(struct result *result)
{
    FOR_EACH (metric, result->metrics) {
        const struct metric_spec *spec = metric_spec_named(metric->name);
        if (!*metric->unit && spec && spec->unit == UNIT_BYTES)
            metric->unit = unit_name(spec->unit);
    }
}

struct result_file result_file_of_sweep(const struct sweep *sweep)
{
    struct result *run = result_new(sweep->verdict);

    run->status = sweep->status;
    result_finish(run);
    return (struct result_file){"", .run = run, .sweep = sweep};
}

static int read_sweep(json_t *stored, struct result_file *file)
{
    struct sweep *sweep = pool_alloc(sizeof *sweep);

    if (check_format(stored) != 0 ||
        schema_read(&sweep_schema, stored, WRITTEN_BY_MEMSLOPE, sweep) != 0)
        return -1;
    sweep_finish(sweep);
    *file = result_file_of_sweep(sweep);
    file->stored = stored;
    return 0;
}

int result_file_from_json(json_t *stored, struct result_file *file)
{
    if (json_object_get(stored, "tests"))
        return read_sweep(stored, file);

    struct scan *scan = json_object_get(stored, "versions") ? pool_alloc(sizeof *scan) : NULL;
    struct result *run = scan ? NULL : pool_alloc(sizeof *run);
    const struct schema *schema = scan ? &scan_schema : &result_schema;
    void *value = scan ? (void *)scan : (void *)run;

    if (check_format(stored) != 0 || schema_read(schema, stored, WRITTEN_BY_MEMSLOPE, value) != 0)
        return -1;
    schema_copy_texts(schema, value);
    if (run)
        supply_units(run);
    *file = (struct result_file){"", scan, scan ? scan->result : run, .stored = stored};
    return 0;
}

int result_file_read(const char *path, struct result_file *file)
{
    json_t *stored = json_keep(json_read_object(path, LARGEST_RESULT));

    if (!stored)
        return -1;
    return result_file_from_json(stored, file) == 0 ? 0 : error_prefix("%s", path);
}

/* `taken` has each name so far, with the last number that was put after it. */
static const char *unused_name(struct map *taken, const char *path)
{
    char *stem = pool_keep(text_printable(basename(path)));

    if (text_ends_with(stem, ".json") && strlen(stem) > strlen(".json"))
        *strrchr(stem, '.') = '\0';

    const char *name = stem;
    size_t *copies = map_get(taken, map_mix_text(0, stem));
    while (copies && map_get(taken, map_mix_text(0, name)))
        name = pool_printf("%s (%zu)", stem, ++*copies);
    map_put(taken, map_mix_text(0, name), POOL_NEW(size_t, 1));
    return name;
}

static int add_file(struct result_files *files, struct map *names, const char *path)
{
    struct result_file file;

    if (text_ends_with(path, ".gz") || text_ends_with(path, ".tgz"))
        return error_set("%s is not a result; if it is a bundle, unpack it and give its folder",
                         path);
    if (result_file_read(path, &file) != 0)
        return -1;
    file.name = unused_name(names, path);
    file.path = pool_keep(text_printable(path));
    *LIST_PUSH(*files) = file;
    return 0;
}

static int add_path(struct result_files *files, struct map *names, const char *path)
{
    struct string_list paths = {0};
    struct stat status;

    if (strcmp(path, "-") == 0)
        return add_file(files, names, "/dev/stdin");
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return add_file(files, names, path);

    int outcome = folder_list(path, ".json", &paths);
    if (outcome == 0 && paths.count == 0)
        outcome = error_set("the folder %s holds no .json file", path);
    for (size_t i = 0; outcome == 0 && i < paths.count; i++)
        outcome = add_file(files, names, paths.items[i]);
    string_list_free(&paths);
    return outcome;
}

int result_files_read(struct texts paths, struct result_files *files)
{
    struct map names = {0};
    int outcome = paths.count ? 0 : error_set("no result was given; `run --json FILE` writes one");

    *files = (struct result_files){0};
    for (size_t i = 0; outcome == 0 && i < paths.count; i++)
        outcome = add_path(files, &names, paths.items[i]);
    map_free(&names, NULL);
    return outcome;
}

int result_file_write(const struct result_file *file, const char *path)
{
    json_t *json = file->sweep  ? schema_write(&sweep_schema, file->sweep)
                   : file->scan ? schema_write(&scan_schema, file->scan)
                                : schema_write(&result_schema, file->run);
    const int outcome = json_write(json, path);

    json_decref(json);
    return outcome;
}

bool result_file_needs_attention(const struct result_file *file)
{
    if (!file->scan)
        return result_needs_attention(file->run);
    return file->scan->status.value != STATUS_PASS && file->scan->status.value != STATUS_SKIPPED;
}
