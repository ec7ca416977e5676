#include "baseline/environment.h"

#include "support/json.h"
#include "support/memory.h"
#include "support/version.h"

#include <string.h>
#include <strings.h>

enum closeness { SAME_VERSION, OLDER, NEWER, ABSENT };

static json_t *libraries_of(const json_t *environment)
{
    return json_object_get(environment, "libraries");
}

static const char *version_in(const json_t *environment, const char *library)
{
    return json_string_value(json_object_get(libraries_of(environment), library));
}

static const char *mpi_of(const json_t *environment)
{
    const char *name;
    json_t *version;

    json_object_foreach (libraries_of(environment), name, version)
        if (library_name_is_mpi(name))
            return name;
    return "";
}

/* Like strcmp(): entries are comparable only if this is 0. */
static int compare_parallelism(const json_t *a, const json_t *b)
{
    double first = json_number_at(a, "ranks"), second = json_number_at(b, "ranks");
    int order = strcmp(mpi_of(a), mpi_of(b));

    return order ? order : (first > second) - (first < second);
}

json_t *environment_of(const struct launch *launch)
{
    json_t *libraries = json_object(), *builds = json_object();

    for (const struct library *library = launch->libraries;
         library < launch->libraries + launch->library_count; library++) {
        if (json_object_get(libraries, library->name))
            continue;
        json_object_set_new(libraries, library->name, json_text(library->version));
        json_object_set_new(builds, library->name, json_text(library->build));
    }
    return json_pack("{s:o, s:o, s:i}", "libraries", libraries, "builds", builds, "ranks",
                     launch->world_size > 1 ? launch->world_size : 1);
}

bool environment_same_versions(const json_t *a, const json_t *b)
{
    return compare_parallelism(a, b) == 0 && json_equal(libraries_of(a), libraries_of(b));
}

char *environment_key(const json_t *environment)
{
    char *versions = memory_or_exit(json_dumps(libraries_of(environment), JSON_SORT_KEYS));
    char *key = xasprintf("%.0f %s %s", json_number_at(environment, "ranks"), mpi_of(environment),
                          versions);

    free(versions);
    return key;
}

bool environment_matches_exactly(const json_t *entry, const json_t *environment)
{
    const json_t *loaded = json_object_get(environment, "builds");
    const char *name;
    json_t *build;

    json_object_foreach (json_object_get(entry, "builds"), name, build)
        if (strcasecmp(json_string_value(build), json_text_at(loaded, name)) != 0)
            return false;
    return environment_same_versions(entry, environment);
}

static enum closeness closeness_of(const char *version, const char *loaded)
{
    if (!version || !loaded)
        return version == loaded ? SAME_VERSION : ABSENT;

    int order = version_compare(version, loaded);
    if (order == 0)
        return SAME_VERSION;
    return order < 0 ? OLDER : NEWER;
}

/* Negative if `a` is the nearer in this library. */
static int compare_nearness(const json_t *a, const json_t *b, const json_t *environment,
                            const char *library)
{
    const char *first = version_in(a, library), *second = version_in(b, library);
    const char *loaded = version_in(environment, library);
    enum closeness closeness = closeness_of(first, loaded);

    if (closeness != closeness_of(second, loaded))
        return (int)closeness - (int)closeness_of(second, loaded);
    if (closeness == OLDER)
        return version_compare(second, first);
    return closeness == NEWER ? version_compare(first, second) : 0;
}

static bool is_nearer(const json_t *entry, const json_t *than, const json_t *environment)
{
    const json_t *const listings[] = {than, entry};
    const char *library;
    json_t *version;

    for (size_t i = 0; i < COUNT_OF(listings); i++) {
        json_object_foreach (libraries_of(listings[i]), library, version) {
            int order = compare_nearness(entry, than, environment, library);
            if (order != 0)
                return order < 0;
        }
    }
    return environment_same_versions(entry, environment);
}

json_t *environment_choose_entry(const json_t *entries, const json_t *environment)
{
    json_t *nearest = NULL, *entry;
    size_t index;

    json_array_foreach (entries, index, entry)
        if (compare_parallelism(entry, environment) == 0 &&
            (!nearest || is_nearer(entry, nearest, environment)))
            nearest = entry;
    return nearest;
}

int environment_order(const json_t *a, const json_t *b)
{
    int order = compare_parallelism(a, b);
    const char *library;
    json_t *version;

    json_object_foreach (libraries_of(a), library, version)
        if (order == 0 && version_in(b, library))
            order = version_compare(json_string_value(version), version_in(b, library));
    return order;
}

char *environment_describe(const json_t *environment)
{
    struct string_list parts = {0};
    double ranks = json_number_at(environment, "ranks");
    const char *library;
    json_t *version;

    json_object_foreach (libraries_of(environment), library, version)
        string_list_take(&parts, xasprintf("%s %s", library, json_string_value(version)));
    string_list_take(&parts, xasprintf("%.0f rank%s", ranks, ranks == 1 ? "" : "s"));

    char *description = string_list_join(&parts, ", ");
    string_list_free(&parts);
    return description;
}
