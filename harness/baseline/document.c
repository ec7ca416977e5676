#include "baseline/document.h"

#include "baseline/compare.h"
#include "baseline/consistency.h"
#include "baseline/options.h"
#include "baseline/platform.h"
#include "model/schema/formats.h"
#include "support/json.h"

#include <strings.h>

enum { BASELINE_FORMAT = 2 };

/* One-time memory under this share of its tolerance takes no line, and reads as 0. */
static const double NEGLIGIBLE_SHARE = 0.125;

/* As it was typed, which may be in another letter case; or NULL. */
static const char *key_like(json_t *object, const char *key)
{
    const char *name;
    json_t *value;

    json_object_foreach (object, name, value)
        if (!json_object_get(object, key) && strcasecmp(name, key) == 0)
            return name;
    return key;
}

static json_t *member_like(json_t *object, const char *key)
{
    return json_object_get(object, key_like(object, key));
}

/* ---- Reading ---- */

/* Format 1 has no defaults, and lists every metric that was judged. */
static int read_format_1(struct entries entries, json_t *list)
{
    static const char *const required[] = {"libraries", "ranks", "metrics"};

    for (size_t i = 0; i < entries.count; i++) {
        for (size_t j = 0; j < COUNT_OF(required); j++)
            if (!member_like(json_array_get(list, i), required[j]))
                return error_set("entries[%zu] lacks \"%s\"", i, required[j]);
        if (!entries.items[i].flat.items)
            LIST_BEGIN(entries.items[i].flat);
    }
    return 0;
}

static void expand(struct entries *entries, struct entry entry, size_t index)
{
    entry.index = index;
    FOR_EACH (name, entry.flat)
        *LIST_PUSH(entry.metrics) = recorded_as_flat(*name);
    *LIST_PUSH(*entries) = entry;
    FOR_EACH (other, entry.also) {
        entry.platform.versions = other->versions;
        entry.platform.builds = other->builds;
        entry.also_index++;
        *LIST_PUSH(*entries) = entry;
    }
}

/* First, since a newer format may have keys that this release would call misspelt. */
static int check_kind(json_t *stored, bool is_for_sweep)
{
    const double format = json_number_value(member_like(stored, "format"));

    if (format >= BASELINE_FORMAT + 1)
        return error_set("it has baseline format %.15g, and memslope " MEMSLOPE_VERSION
                         " reads up to format %d; use a newer memslope",
                         format, BASELINE_FORMAT);
    if (json_object_get(stored, "verdict") && !json_object_get(stored, "entries"))
        return error_set(
            "it is a result, as --json writes; a baseline comes from --update-baseline");
    if (member_like(stored, is_for_sweep ? "entries" : "sweeps"))
        return error_set("it is a baseline for `memslope %s`", is_for_sweep ? "run" : "sweep");
    return 0;
}

int baseline_document_read_sweeps(json_t *stored, struct sweep_baseline *baseline)
{
    *baseline = (struct sweep_baseline){.tolerances = DEFAULT_TOLERANCES};
    if (check_kind(stored, true) != 0 ||
        schema_read(&sweep_baseline_schema, stored, EDITED_BY_HAND, baseline) != 0)
        return -1;
    return consistency_check_options(&baseline->options);
}

int baseline_document_read(json_t *stored, struct entries *entries)
{
    struct baseline_document document = {0};

    if (check_kind(stored, false) != 0 ||
        schema_read(&baseline_schema, stored, EDITED_BY_HAND, &document) != 0 ||
        (document.format == 1 &&
         read_format_1(document.entries, member_like(stored, "entries")) != 0))
        return -1;

    *entries = (struct entries){0};
    for (size_t i = 0; i < document.entries.count; i++)
        expand(entries, document.entries.items[i], i);
    return consistency_check(*entries);
}

/* ---- Writing one entry ---- */

static bool is_comment(const char *key, const json_t *value)
{
    return schema_key_is_comment(key) && (json_is_string(value) || json_is_array(value));
}

static bool has_comment(json_t *object)
{
    const char *key;
    json_t *value;

    json_object_foreach (object, key, value)
        if (is_comment(key, value))
            return true;
    return false;
}

static bool is_about_same(json_t *cause, json_t *other)
{
    static const char *const keys[] = {"metric", "library", "entry", "function"};

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (member_like(cause, keys[i]) != member_like(other, keys[i]) &&
            !json_equal(member_like(cause, keys[i]), member_like(other, keys[i])))
            return false;
    return true;
}

static void keep_comments(json_t *new, json_t *old)
{
    json_t *value, *cause, *earlier;
    const char *key;
    size_t i, j;

    json_object_foreach (old, key, value) {
        if (is_comment(key, value))
            json_object_set(new, key, value);
        else if (json_is_object(value))
            keep_comments(member_like(new, key), value);
    }
    json_array_foreach (member_like(old, "causes"), i, earlier)
        if (has_comment(earlier))
            json_array_foreach (member_like(new, "causes"), j, cause)
                if (is_about_same(cause, earlier))
                    keep_comments(cause, earlier);
}

static void drop_if_equal(json_t *object, const char *key, double usual)
{
    if (json_number_value(json_object_get(object, key)) == usual)
        json_object_del(object, key);
}

static void trim_metrics(json_t *json, const struct entry *entry)
{
    const double negligible = NEGLIGIBLE_SHARE * (double)entry->tolerances.retained_bytes;
    json_t *metrics = json_object_get(json, "metrics");

    json_array_clear(json_object_get(json, "flat"));
    FOR_EACH (metric, entry->metrics) {
        json_t *own = json_object_get(metrics, metric->name);

        drop_if_equal(own, "slope", 0);
        drop_if_equal(own, "lowest_slope", metric->slope);
        drop_if_equal(own, "growing_ranks", (double)entry->platform.ranks);
        if (metric->verdict == VERDICT_GROWING || has_comment(own) || !metric->retained.known ||
            !metric->peak.known ||
            fmax(fabs(metric->retained.value), fabs(metric->peak.value)) > negligible)
            continue;
        json_object_del(metrics, metric->name);
        json_array_append_new(json_object_get(json, "flat"), json_string(metric->name));
    }
}

/* Those that are not the default stay as they were typed: "500kB" is not to become 500000. */
static void trim_tolerances(json_t *tolerances, json_t *as_typed)
{
    json_t *usual = json_keep(schema_write(&entry_schema, entry_schema.initial)), *value;
    const char *key;

    json_object_foreach (json_object_get(usual, "tolerances"), key, value) {
        if (json_equal(value, json_object_get(tolerances, key)))
            json_object_del(tolerances, key);
        else
            json_object_set(tolerances, key, member_like(as_typed, key));
    }
}

static void drop_empty_objects(json_t *json)
{
    static const char *const may_be_empty[] = {"libraries", "builds", "options", "tolerances",
                                               "metrics"};

    for (size_t i = 0; i < COUNT_OF(may_be_empty); i++)
        if (json_object_size(json_object_get(json, may_be_empty[i])) == 0)
            json_object_del(json, may_be_empty[i]);
}

/* `old` is the JSON that it replaces, or NULL. Defaults and flat metrics take no lines. */
static json_t *entry_json(const struct entry *entry, json_t *old)
{
    json_t *json = schema_write(&entry_schema, entry);

    keep_comments(json, old);
    trim_metrics(json, entry);
    trim_tolerances(json_object_get(json, "tolerances"), member_like(old, "tolerances"));
    drop_if_equal(json, "ranks", 1);
    drop_if_equal(json, "launches", RECORDED_LAUNCHES);
    drop_empty_objects(json);
    return json;
}

/* ---- Updating ---- */

json_t *baseline_document_new(bool is_for_sweep)
{
    return json_keep(
        json_pack("{s:i, s:[]}", "format", BASELINE_FORMAT, is_for_sweep ? "sweeps" : "entries"));
}

json_t *baseline_document_of_sweeps(const struct sweep_baseline *baseline, json_t *old)
{
    json_t *json = json_keep(schema_write(&sweep_baseline_schema, baseline)), *suite;
    size_t index;

    keep_comments(json, old);
    json_array_foreach (json_object_get(json, "sweeps"), index, suite)
        keep_comments(suite, json_array_get(member_like(old, "sweeps"), index));
    trim_tolerances(json_object_get(json, "tolerances"), member_like(old, "tolerances"));
    drop_empty_objects(json);
    return json;
}

static void rewrite(json_t *list, const struct entry *entry)
{
    json_t *old =
        json_keep(json_incref(json_array_get(list, entry->index))); /* it is borrowed from */

    json_array_set_new(list, entry->index, entry_json(entry, old));
}

/* Whether the new one's platform could be judged by the old as if it were its own. */
static bool can_stand_for(const struct entry *old, const struct entry *new)
{
    struct entry alike = *new;
    struct measure_options options = old->options;

    alike.platform = old->platform;
    options.iterations = new->options.iterations;
    options.launches = new->options.launches;
    if (old->flat.items || old->iterations != new->iterations ||
        !baseline_options_agree(&options, &new->options) ||
        (new->causes.count && !old->causes.count))
        return false;

    const struct comparison *comparison = baseline_compare(old, &alike);
    FOR_EACH (metric, comparison->metrics)
        if (metric->intermittent != LIST_FIND(new->metrics, metric->name)->intermittent)
            return false;
    return comparison->outcome == OUTCOME_SAME;
}

/* The platforms that the stored entry serves, its own first, but for those with these versions. */
static struct platforms platforms_but(const struct entry *stored, const struct platform *platform)
{
    struct platforms all = {0}, kept = {0};

    *LIST_PUSH(all) = stored->platform;
    FOR_EACH (other, stored->also)
        *LIST_PUSH(all) = (struct platform){other->versions, other->builds, stored->platform.ranks};
    FOR_EACH (own, all)
        if (!platform_same_versions(own, platform))
            *LIST_PUSH(kept) = *own;
    return kept;
}

static void insert_in_order(struct platforms *platforms, const struct platform *platform)
{
    struct platform *place = LIST_PUSH(*platforms);

    for (; place > platforms->items && platform_order(place - 1, platform) > 0; place--)
        *place = place[-1];
    *place = *platform;
}

static void serve(json_t *list, struct entry stored, struct platforms platforms)
{
    stored.platform = platforms.items[0];
    stored.also =
        (struct platforms){platforms.count > 1 ? platforms.items + 1 : NULL, platforms.count - 1};
    rewrite(list, &stored);
}

/* Returns the JSON of the new entry, unless it has found a place in the nearest. */
static json_t *settle_beside(json_t *list, const struct entry *nearest, struct entry entry)
{
    const struct entry *stored = nearest - nearest->also_index;
    struct platforms others = platforms_but(stored, &entry.platform);

    if (others.count > 0 && can_stand_for(stored, &entry)) {
        insert_in_order(&others, &entry.platform);
        serve(list, *stored, others);
        return NULL;
    }
    if (!platform_same_versions(&nearest->platform, &entry.platform))
        return entry_json(&entry, NULL);

    entry.reason = stored->reason;
    entry.link = stored->link;
    entry.tolerances = stored->tolerances;
    entry.index = stored->index;
    if (others.count == 0) {
        rewrite(list, &entry);
        return NULL;
    }
    serve(list, *stored, others);
    return entry_json(&entry, json_array_get(list, stored->index));
}

void baseline_document_put(json_t *stored, struct entries entries, const struct entry *entry)
{
    const struct entry *nearest = platform_choose_entry(entries, &entry->platform);
    json_t *list = member_like(stored, "entries");
    size_t place = 0;

    FOR_EACH (old, entries) {
        if (old->also_index == 0 &&
            json_number_value(member_like(stored, "format")) < BASELINE_FORMAT)
            rewrite(list, old);
        if (platform_order(&old->platform, &entry->platform) < 0)
            place = old->index + 1;
    }
    json_object_set_new(stored, key_like(stored, "format"), json_integer(BASELINE_FORMAT));

    json_t *new = nearest ? settle_beside(list, nearest, *entry) : entry_json(entry, NULL);
    if (new)
        json_array_insert_new(list, place, new);
}

/* ---- Its text ---- */

enum { INDENT = 2, ENTRY_DEPTH = 2, WIDTH = 100 };

static const char *one_line(const json_t *value)
{
    return pool_keep(json_dumps(value, JSON_ENCODE_ANY | JSON_TYPED_DIGITS));
}

/* A suite may have thousands of names, which are filled into lines like prose. */
static const char *fill_lines(json_t *names, int column)
{
    struct texts parts = {0};
    size_t index, used = 0;
    json_t *name;

    json_array_foreach (names, index, name) {
        const char *text = one_line(name);
        const bool breaks = used > 0 && (size_t)column + used + strlen(text) >= WIDTH - 1;

        texts_add(&parts, "%s%*s%s", breaks ? "\n" : "", breaks ? column + 1 : index > 0, "", text);
        used = (breaks ? 0 : used) + strlen(text) + 2;
    }
    return pool_printf("[%s]", texts_join(parts, ","));
}

/* `column` is where the value starts. Within an entry, only a table of objects has several lines.
 */
static const char *lay_out(json_t *value, int depth, int column)
{
    json_t *first = json_is_array(value) ? json_array_get(value, 0)
                                         : json_object_iter_value(json_object_iter(value));
    const int indent = INDENT * (depth + 1);
    struct texts lines = {0};
    const char *key;
    json_t *member;
    size_t index;

    if (!first || depth > ENTRY_DEPTH + 1 || (depth > ENTRY_DEPTH && !json_is_object(first)))
        return one_line(value);
    json_array_foreach (value, index, member)
        *LIST_PUSH(lines) = lay_out(member, depth + 1, indent);
    json_object_foreach (value, key, member) {
        const char *name = one_line(json_keep(json_string(key)));
        const int start = indent + (int)strlen(name) + 2;
        texts_add(&lines, "%s: %s", name,
                  strcmp(key, "tests") == 0 && json_is_array(member)
                      ? fill_lines(member, start)
                      : lay_out(member, depth + 1, start));
    }

    /* The brackets take no lines, so that a first item, like any other, adds only one. */
    if (json_is_array(value) && depth > ENTRY_DEPTH)
        return pool_printf("[%s]", texts_join(lines, pool_printf(",\n%*s", column + 1, "")));
    return pool_printf("%c\n%*s%s\n%*s%c", json_is_array(value) ? '[' : '{', indent, "",
                       texts_join(lines, pool_printf(",\n%*s", indent, "")), indent - INDENT, "",
                       json_is_array(value) ? ']' : '}');
}

const char *baseline_document_text(json_t *stored)
{
    return pool_printf("%s\n", lay_out(stored, 0, 0));
}
