#include "baseline/platform.h"

#include "model/libraries.h"
#include "support/map.h"
#include "support/version.h"

#include <strings.h>

enum closeness { SAME_VERSION, OLDER, NEWER, ABSENT };

struct platform platform_of(struct result_libraries libraries, int ranks)
{
    struct platform platform = {.ranks = ranks > 1 ? ranks : 1};

    FOR_EACH (library, libraries) {
        if (named_text(platform.versions, library->name))
            continue;
        named_text_set(&platform.versions, library->name, library->version);
        named_text_set(&platform.builds, library->name, library->build);
    }
    return platform;
}

const char *platform_mpi(const struct platform *platform)
{
    FOR_EACH (library, platform->versions)
        if (library_name_is_mpi(library->name))
            return library->name;
    return "";
}

/* Like strcmp(): entries are comparable only if this is 0. */
static int compare_parallelism(const struct platform *a, const struct platform *b)
{
    const int order = strcmp(platform_mpi(a), platform_mpi(b));

    return order ? order : (a->ranks > b->ranks) - (a->ranks < b->ranks);
}

uint64_t platform_key(const struct platform *platform)
{
    uint64_t sum = 0; /* so that their order does not count */

    FOR_EACH (library, platform->versions)
        sum += map_mix_text(map_mix_text(0, library->name), library->text);
    return map_mix(sum, (uint64_t)platform->ranks);
}

bool platform_same_versions(const struct platform *a, const struct platform *b)
{
    return compare_parallelism(a, b) == 0 && platform_key(a) == platform_key(b);
}

/*
 * An MPI loads the GPU's driver wherever there is one, and a Python package may be listed only once
 * it grows. Older baselines name neither, nor Python itself.
 */
static struct platform without_unnamed_extras(const struct platform *loaded,
                                              const struct platform *recorded)
{
    struct platform named = {.ranks = loaded->ranks};

    FOR_EACH (library, loaded->versions) {
        const struct library_spec *spec = library_named(library->name);
        const bool is_extra =
            !library_is_recorded(library->name) || spec->is_binding || spec->identity.drives;
        if (!is_extra || named_text(recorded->versions, library->name))
            *LIST_PUSH(named.versions) = *library;
    }
    return named;
}

enum match platform_match(const struct platform *recorded, const struct platform *loaded)
{
    const struct platform named = without_unnamed_extras(loaded, recorded);

    if (!platform_same_versions(recorded, &named))
        return MATCH_OTHER_VERSION;
    FOR_EACH (build, recorded->builds) {
        const char *own = named_text(loaded->builds, build->name);
        if (strcasecmp(build->text, own ? own : "") != 0)
            return MATCH_OTHER_BUILD;
    }
    return MATCH_EXACT;
}

static enum closeness closeness_of(const char *version, const char *loaded)
{
    if (!version || !loaded)
        return version == loaded ? SAME_VERSION : ABSENT;

    const int order = version_compare(version, loaded);
    if (order == 0)
        return SAME_VERSION;
    return order < 0 ? OLDER : NEWER;
}

/* Of three versions of one library: negative if the first is the nearer to that loaded. */
static int compare_nearness(const char *first, const char *second, const char *loaded)
{
    const enum closeness closeness = closeness_of(first, loaded);

    if (closeness != closeness_of(second, loaded))
        return (int)closeness - (int)closeness_of(second, loaded);
    if (closeness == OLDER)
        return version_compare(second, first);
    return closeness == NEWER ? version_compare(first, second) : 0;
}

static bool is_nearer(const struct platform *own, const struct platform *than,
                      const struct platform *loaded)
{
    const struct named_texts listings[] = {than->versions, own->versions};

    for (size_t i = 0; i < COUNT_OF(listings); i++) {
        FOR_EACH (library, listings[i]) {
            const int order = compare_nearness(named_text(own->versions, library->name),
                                               named_text(than->versions, library->name),
                                               named_text(loaded->versions, library->name));
            if (order != 0)
                return order < 0;
        }
    }
    return platform_same_versions(own, loaded);
}

struct entry *platform_choose_entry(struct entries entries, const struct platform *loaded)
{
    struct entry *nearest = NULL;

    FOR_EACH (entry, entries)
        if (compare_parallelism(&entry->platform, loaded) == 0 &&
            (!nearest || is_nearer(&entry->platform, &nearest->platform, loaded)))
            nearest = entry;
    return nearest;
}

int platform_order(const struct platform *a, const struct platform *b)
{
    int order = compare_parallelism(a, b);

    FOR_EACH (library, a->versions)
        if (order == 0 && named_text(b->versions, library->name))
            order = version_compare(library->text, named_text(b->versions, library->name));
    return order;
}

const char *platform_describe(const struct platform *platform)
{
    struct texts parts = {0};

    FOR_EACH (library, platform->versions)
        texts_add(&parts, "%s %s", library->name, library->text);
    texts_add(&parts, "%lld rank%s", (long long)platform->ranks, platform->ranks == 1 ? "" : "s");
    return texts_join(parts, ", ");
}
