#include "baseline/schema.h"

#include "measure/options.h"
#include "support/json.h"
#include "support/memory.h"
#include "support/units.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum { MAX_KEYS = 16, MAX_NAME_LENGTH = 4096, MAX_OPTION_ITEMS = 2048, MAX_COMMENT_DEPTH = 16 };

enum kind {
    OBJECT,         /* with the keys that its rules name */
    MAP,            /* with any keys */
    LOWER_CASE_MAP, /* likewise, in any letter case */
    LIST,
    TEXT,
    NAME, /* text of a limited length */
    VERDICT,
    FLAG,
    NUMBER,
    AMOUNT, /* a number from 0 up */
    SHARE,  /* likewise, where 1 is 100% */
    WHOLE,  /* a whole number from 0 up */
    COUNT,  /* from 1 up */
    SIZE,
    DURATION,
};

struct rule {
    const char *key;
    enum kind kind;
    bool required;
    const struct rule *inner; /* an object's keys, up to one without a name; else its elements' */
    double limit;             /* if set, a count's highest value or a list's greatest length */
};

static const struct rule name = {.kind = NAME}, number = {.kind = NUMBER};
static const struct rule changes = {.kind = MAP, .inner = &number};

static const struct rule metric_keys[] = {
    {"verdict", VERDICT, .required = true},
    {"slope", .kind = NUMBER},
    {"lowest_slope", .kind = NUMBER},
    {"intermittent", .kind = FLAG},
    {"growing_launches", .kind = AMOUNT},
    {"growing_ranks", .kind = AMOUNT},
    {"retained", .kind = NUMBER},
    {"peak", .kind = NUMBER},
    {0},
};
static const struct rule metric = {.kind = OBJECT, .inner = metric_keys};

static const struct rule option_keys[] = {
    {"quarantine", .kind = SIZE},
    {"capacity", .kind = SIZE},
    {"gate", LIST, .inner = &name, .limit = MAX_OPTION_ITEMS},
    {"ignore", LIST, .inner = &name, .limit = MAX_OPTION_ITEMS},
    {"watch", LIST, .inner = &name, .limit = MAX_OPTION_ITEMS},
    {"tick-on", .kind = NAME},
    {"tick-every", .kind = DURATION},
    {"skip-ticks", WHOLE, .limit = 0x1p48},
    {"no-stacks", .kind = FLAG},
    {"no-handles", .kind = FLAG},
    {"mpi-queues", .kind = FLAG},
    {"suppress", LIST, .inner = &name, .limit = MAX_OPTION_ITEMS},
    {0},
};

static const struct rule tolerance_keys[] = {
    {"slope", .kind = SHARE},
    {"slope_elsewhere", .kind = SHARE},
    {"retained", .kind = SHARE},
    {"retained_bytes", .kind = SIZE},
    {0},
};

static const struct rule entry_keys[] = {
    {"reason", .kind = TEXT},
    {"link", .kind = TEXT},
    {"libraries", LOWER_CASE_MAP, .required = true, .inner = &name},
    {"builds", LOWER_CASE_MAP, .inner = &name},
    {"ranks", COUNT, .required = true, .limit = MAX_RANKS},
    {"iterations", COUNT, .required = true},
    {"launches", COUNT, .limit = MAX_LAUNCHES},
    {"options", OBJECT, .inner = option_keys},
    {"tolerances", OBJECT, .inner = tolerance_keys},
    {"metrics", MAP, .required = true, .inner = &metric},
    {"phases", MAP, .inner = &changes},
    {0},
};
static const struct rule entry = {.kind = OBJECT, .inner = entry_keys};

static const struct rule document_keys[] = {
    {"format", COUNT, .required = true},
    {"entries", LIST, .required = true, .inner = &entry},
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

static bool is_nested_beyond(json_t *value, int depth)
{
    const char *key;
    json_t *member;

    if (depth < 0)
        return true;
    for (size_t i = 0; i < json_array_size(value); i++)
        if (is_nested_beyond(json_array_get(value, i), depth - 1))
            return true;
    json_object_foreach (value, key, member)
        if (is_nested_beyond(member, depth - 1))
            return true;
    return false;
}

static int check_member(json_t *checked, const char *written_key, json_t *member,
                        const struct rule *rule, const char *parent)
{
    const char *place = *parent ? parent : "the file";

    if (strlen(written_key) > MAX_NAME_LENGTH)
        return error_set("%s has a key over the limit of %d bytes: %.40s...", place,
                         MAX_NAME_LENGTH, written_key);
    if (rule->kind == OBJECT && schema_is_comment(written_key, member))
        return is_nested_beyond(member, MAX_COMMENT_DEPTH)
                   ? error_set("%s has a comment, %s, that is nested over the limit of %d deep",
                               place, written_key, MAX_COMMENT_DEPTH)
                   : json_object_set(checked, written_key, member);

    char *key = rule->kind == MAP ? xstrdup(written_key) : text_lower_case(written_key);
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
    return json_is_number(value) && amount == floor(amount) && amount >= lowest && amount <= 1e18;
}

/* NULL if the value is of the kind. */
static const char *expectation(enum kind kind, const json_t *value)
{
    const char *text = json_string_value(value);
    const bool is_amount = json_is_number(value) && json_number_value(value) >= 0;
    int64_t bytes;
    double seconds;

    switch (kind) {
    case LIST:
        return json_is_array(value) ? NULL : "a list in brackets";
    case TEXT:
    case NAME:
    case VERDICT:
        return text ? NULL : "text in quotes";
    case FLAG:
        return json_is_boolean(value) ? NULL : "true or false";
    case NUMBER:
        return json_is_number(value) ? NULL : "a number";
    case AMOUNT:
        return is_amount ? NULL : "a number from 0 up";
    case SHARE:
        return is_amount ? NULL : "a number from 0 up, such as 0.05 for 5%";
    case WHOLE:
        return is_whole(value, 0) ? NULL : "a whole number from 0 up";
    case COUNT:
        return is_whole(value, 1) ? NULL : "a whole number from 1 up";
    case SIZE:
        return is_whole(value, 0) || (text && parse_size(text, &bytes) == 0)
                   ? NULL
                   : "a size, such as 4096 or \"64MiB\"";
    case DURATION:
        return is_amount || (text && parse_duration(text, &seconds) == 0)
                   ? NULL
                   : "a duration, such as 0.25 or \"250ms\"";
    default:
        return json_is_object(value) ? NULL : "an object in braces";
    }
}

static int check_limit(const json_t *value, const struct rule *rule, const char *path)
{
    const bool is_list = json_is_array(value);

    if (rule->kind == NAME && json_string_length(value) > MAX_NAME_LENGTH)
        return error_set("%s is over the limit of %d bytes", path, MAX_NAME_LENGTH);
    if (rule->limit > 0 &&
        (is_list ? (double)json_array_size(value) : json_number_value(value)) > rule->limit)
        return error_set("%s is over the limit of %.0f%s", path, rule->limit,
                         is_list ? " items" : "");
    return 0;
}

static json_t *check(json_t *value, const struct rule *rule, const char *path)
{
    const char *expected = expectation(rule->kind, value);

    if (expected)
        return refuse(path, expected, value);
    if (check_limit(value, rule, path) != 0)
        return NULL;
    if (json_is_object(value))
        return check_members(value, rule, path);
    if (json_is_array(value))
        return check_elements(value, rule->inner, path);
    return rule->kind == VERDICT ? check_verdict(value, path) : json_incref(value);
}

json_t *schema_check_baseline(json_t *document)
{
    static const struct rule whole = {.kind = OBJECT, .inner = document_keys};
    const char *key;
    json_t *value;

    /* First, since a newer format may have keys that this release would call misspelt. */
    json_object_foreach (document, key, value) {
        if (strcasecmp(key, "format") == 0 && json_number_value(value) >= BASELINE_FORMAT + 1) {
            error_set("it has baseline format %.15g, and memslope " MEMSLOPE_VERSION
                      " reads up to format %d; use a newer memslope",
                      json_number_value(value), BASELINE_FORMAT);
            return NULL;
        }
    }
    if (json_object_get(document, "verdict") && !json_object_get(document, "entries")) {
        error_set("it is a result, as --json writes; a baseline comes from --update-baseline");
        return NULL;
    }
    return check(document, &whole, "");
}
