#include "baseline/schema.h"

#include "baseline/file.h"
#include "support/json.h"
#include "support/memory.h"
#include "support/units.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum kind { OBJECT, MAP, LOWER_CASE_MAP, LIST, TEXT, VERDICT, FLAG, NUMBER, AMOUNT, COUNT, SIZE };

struct rule {
    const char *key;
    enum kind kind;
    bool required;
    const struct rule
        *inner; /* an object's keys, up to one without a name; else its elements' rule */
};

enum { MAX_KEYS = 16 };

static const struct rule text = {.kind = TEXT}, number = {.kind = NUMBER};
static const struct rule changes = {.kind = MAP, .inner = &number};

static const struct rule metric_keys[] = {
    {"verdict", VERDICT, true, NULL},
    {"slope", NUMBER, false, NULL},
    {"lowest_slope", NUMBER, false, NULL},
    {"intermittent", FLAG, false, NULL},
    {"growing_launches", AMOUNT, false, NULL},
    {"growing_ranks", AMOUNT, false, NULL},
    {"retained", NUMBER, false, NULL},
    {"peak", NUMBER, false, NULL},
    {0},
};
static const struct rule metric = {.kind = OBJECT, .inner = metric_keys};

static const struct rule option_keys[] = {
    {"quarantine", SIZE, false, NULL},
    {"capacity", SIZE, false, NULL},
    {"gate", LIST, false, &text},
    {"ignore", LIST, false, &text},
    {"watch", LIST, false, &text},
    {"tick-on", TEXT, false, NULL},
    {"tick-every", AMOUNT, false, NULL},
    {"skip-ticks", COUNT, false, NULL},
    {"no-stacks", FLAG, false, NULL},
    {"no-handles", FLAG, false, NULL},
    {"mpi-queues", FLAG, false, NULL},
    {"suppress", LIST, false, &text},
    {0},
};

static const struct rule tolerance_keys[] = {
    {"slope", AMOUNT, false, NULL},
    {"slope_elsewhere", AMOUNT, false, NULL},
    {"retained", AMOUNT, false, NULL},
    {"retained_bytes", SIZE, false, NULL},
    {0},
};

static const struct rule entry_keys[] = {
    {"reason", TEXT, false, NULL},
    {"link", TEXT, false, NULL},
    {"libraries", LOWER_CASE_MAP, true, &text},
    {"builds", LOWER_CASE_MAP, false, &text},
    {"ranks", COUNT, true, NULL},
    {"iterations", COUNT, true, NULL},
    {"launches", COUNT, false, NULL},
    {"options", OBJECT, false, option_keys},
    {"tolerances", OBJECT, false, tolerance_keys},
    {"metrics", MAP, true, &metric},
    {"phases", MAP, false, &changes},
    {0},
};
static const struct rule entry = {.kind = OBJECT, .inner = entry_keys};

static const struct rule document_keys[] = {
    {"format", COUNT, true, NULL},
    {"entries", LIST, true, &entry},
    {0},
};

static json_t *check(json_t *value, const struct rule *rule, const char *path);

static json_t *refuse(const char *path, const char *expected, const json_t *value)
{
    char *found = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);

    error_set("%s must be %s, not %.40s", path, expected, found);
    free(found);
    return NULL;
}

static char *lower_case(const char *word)
{
    char *lower = xstrdup(word);

    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return lower;
}

static const struct rule *find_key(const struct rule *keys, const char *key, const char *path)
{
    const char *names[MAX_KEYS];
    size_t count = 0;

    for (; keys[count].key; count++) {
        if (strcmp(keys[count].key, key) == 0)
            return &keys[count];
        names[count] = keys[count].key;
    }

    const char *nearest = text_nearest(key, names, count);
    if (nearest)
        error_set("unknown key %s; did you mean \"%s\"?", path, nearest);
    else
        error_set("unknown key %s", path);
    return NULL;
}

bool schema_is_comment(const char *key, const json_t *value)
{
    static const char *const words[] = {"comment", "comments", "note", "notes"};
    bool marked = *key && strchr("_#/$", *key);

    for (size_t i = 0; i < COUNT_OF(words); i++)
        marked |= strcasecmp(key, words[i]) == 0;
    return marked && (json_is_string(value) || json_is_array(value));
}

static int check_member(json_t *checked, const char *written_key, json_t *member,
                        const struct rule *rule, const char *parent)
{
    if (rule->kind == OBJECT && schema_is_comment(written_key, member))
        return json_object_set(checked, written_key, member);

    char *key = rule->kind == MAP ? xstrdup(written_key) : lower_case(written_key);
    char *path = xasprintf("%s%s%s", parent, *parent ? "." : "", written_key);
    const struct rule *inner =
        rule->kind == OBJECT ? find_key(rule->inner, key, path) : rule->inner;
    int result = -1;

    if (json_object_get(checked, key))
        error_set("%s is given twice", path);
    else if (inner)
        result = json_object_set_new(checked, key, check(member, inner, path));
    free(path);
    free(key);
    return result;
}

static json_t *check_members(json_t *value, const struct rule *rule, const char *path)
{
    json_t *checked = json_object(), *member;
    const char *key;
    int result = 0;

    json_object_foreach (value, key, member)
        if (result == 0)
            result = check_member(checked, key, member, rule, path);
    for (const struct rule *wanted = rule->inner; rule->kind == OBJECT && wanted->key; wanted++)
        if (result == 0 && wanted->required && !json_object_get(checked, wanted->key))
            result = error_set("%s lacks \"%s\"", *path ? path : "the file", wanted->key);
    if (result == 0 && rule == &metric && json_text_is(checked, "verdict", "growing") &&
        json_number_at(checked, "slope") <= 0)
        result = error_set("%s is growing, so it needs a \"slope\" above 0", path);
    if (result == 0)
        return checked;
    json_decref(checked);
    return NULL;
}

static json_t *check_elements(json_t *value, const struct rule *rule, const char *parent)
{
    json_t *checked = json_array();

    for (size_t i = 0; checked && i < json_array_size(value); i++) {
        char *path = xasprintf("%s[%zu]", parent, i);
        if (json_array_append_new(checked, check(json_array_get(value, i), rule, path)) != 0) {
            json_decref(checked);
            checked = NULL;
        }
        free(path);
    }
    return checked;
}

static json_t *check_verdict(const json_t *value, const char *path)
{
    static const char *const verdicts[] = {"flat", "bounded", "growing"};

    for (size_t i = 0; json_is_string(value) && i < COUNT_OF(verdicts); i++)
        if (strcasecmp(json_string_value(value), verdicts[i]) == 0)
            return json_string(verdicts[i]);
    return refuse(path, "\"flat\", \"bounded\" or \"growing\"", value);
}

static bool is_whole(const json_t *value, double lowest)
{
    double amount = json_number_value(value);
    return json_is_number(value) && amount == floor(amount) && amount >= lowest && amount < 1e18;
}

/* NULL if the value is of the kind. */
static const char *expectation(enum kind kind, const json_t *value)
{
    int64_t bytes;

    switch (kind) {
    case LIST:
        return json_is_array(value) ? NULL : "a list in brackets";
    case TEXT:
    case VERDICT:
        return json_is_string(value) ? NULL : "text in quotes";
    case FLAG:
        return json_is_boolean(value) ? NULL : "true or false";
    case NUMBER:
        return json_is_number(value) ? NULL : "a number";
    case AMOUNT:
        return json_is_number(value) && json_number_value(value) >= 0 ? NULL : "a number from 0 up";
    case COUNT:
        return is_whole(value, 1) ? NULL : "a whole number from 1 up";
    case SIZE:
        if (json_is_string(value) && parse_size(json_string_value(value), &bytes) == 0)
            return NULL;
        return is_whole(value, 0) ? NULL : "a size, such as 4096 or \"64MiB\"";
    default:
        return json_is_object(value) ? NULL : "an object in braces";
    }
}

static json_t *check(json_t *value, const struct rule *rule, const char *path)
{
    const char *expected = expectation(rule->kind, value);

    if (expected)
        return refuse(path, expected, value);
    if (json_is_object(value))
        return check_members(value, rule, path);
    if (json_is_array(value))
        return check_elements(value, rule->inner, path);
    return rule->kind == VERDICT ? check_verdict(value, path) : json_incref(value);
}

json_t *schema_check_baseline(json_t *document)
{
    static const struct rule whole = {.kind = OBJECT, .inner = document_keys};
    double format = json_number_at(document, "format");

    /* First, since a newer format may have keys that this release would call misspelt. */
    if (format > BASELINE_FORMAT) {
        error_set("it has baseline format %.0f, and memslope " MEMSLOPE_VERSION
                  " reads up to format %d; use a newer memslope",
                  format, BASELINE_FORMAT);
        return NULL;
    }
    return check(document, &whole, "");
}
