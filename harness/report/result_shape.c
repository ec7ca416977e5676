#include "report/result_shape.h"

#include "measure/metric_json.h"
#include "support/json.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum kind { OBJECT, ARRAY, TEXT, NUMBER, BOOLEAN, NOTHING };

enum { NULLABLE = 1, REQUIRED = 2 };

static const char *const kind_names[] = {"an object", "an array",      "text",
                                         "a number",  "true or false", "null"};

/* One member of an object. The key EACH stands for every member or element. */
struct shape {
    const char *key;
    enum kind kind;
    int flags;
    const struct shape *members; /* up to one without a key */
};

#define EACH "*"
#define ALL(kind, members)                                                                         \
    (const struct shape[])                                                                         \
    {                                                                                              \
        {EACH, (kind), 0, (members)}, {0},                                                         \
    }

/* clang-format off */
static const struct shape series[] = {
    {"start", NUMBER, 0, NULL},
    {"iterations", ARRAY, REQUIRED, ALL(NUMBER, NULL)},
    {"values", ARRAY, REQUIRED, ALL(NUMBER, NULL)},
    {0},
};

static const struct shape metric[] = {
    {"verdict", TEXT, REQUIRED, NULL},
    {"slope", NUMBER, NULLABLE, NULL},
    {"interval", ARRAY, 0, (const struct shape[]){{EACH, NUMBER, NULLABLE, NULL}, {0}}},
    {"retained", NUMBER, NULLABLE, NULL},
    {"peak", NUMBER, NULLABLE, NULL},
    {"floor", NUMBER, NULLABLE, NULL},
    {"settled_at", NUMBER, 0, NULL},
    {"rank", NUMBER, 0, NULL},
    {"unit", TEXT, 0, NULL},
    {"shape", TEXT, 0, NULL},
    {"gated", BOOLEAN, 0, NULL},
    {"series", OBJECT, 0, series},
    {0},
};

static const struct shape frame[] = {
    {"function", TEXT, NULLABLE, NULL},
    {"module", TEXT, NULLABLE, NULL},
    {"file", TEXT, NULLABLE, NULL},
    {"line", NUMBER, NULLABLE, NULL},
    {0},
};

static const struct shape stack[] = {
    {"slope", NUMBER, NULLABLE | REQUIRED, NULL},
    {"frames", ARRAY, REQUIRED, ALL(TEXT, NULL)},
    {0},
};

static const struct shape site[] = {
    {"metric", TEXT, REQUIRED, NULL},
    {"slope", NUMBER, NULLABLE | REQUIRED, NULL},
    {"library", TEXT, NULLABLE, NULL},
    {"entry", TEXT, NULLABLE, NULL},
    {"caller", OBJECT, NULLABLE, frame},
    {"chain", ARRAY, 0, ALL(OBJECT, NULL)},
    {"frames", ARRAY, 0, ALL(OBJECT, frame)},
    {"telling_frames", ARRAY, 0, ALL(OBJECT, frame)},
    {"stacks", ARRAY, 0, ALL(OBJECT, stack)},
    {0},
};

static const struct shape rank[] = {
    {"rank", NUMBER, REQUIRED, NULL},
    {"host", TEXT, 0, NULL},
    {"metrics", OBJECT, 0, ALL(OBJECT, metric)},
    {"sites", ARRAY, 0, ALL(OBJECT, site)},
    {0},
};

static const struct shape phase[] = {
    {"name", TEXT, REQUIRED, NULL},
    {"metric", TEXT, REQUIRED, NULL},
    {"rank", NUMBER, 0, NULL},
    {"change", NUMBER, REQUIRED, NULL},
    {0},
};

static const struct shape library[] = {
    {"name", TEXT, REQUIRED, NULL},
    {"version", TEXT, NULLABLE, NULL},
    {"path", TEXT, NULLABLE, NULL},
    {"details", ARRAY, 0, ALL(TEXT, NULL)},
    {0},
};

static const struct shape environment[] = {
    {"ranks", NUMBER, 0, NULL},
    {"launcher", ARRAY, 0, ALL(TEXT, NULL)},
    {"linked", ARRAY, 0, ALL(TEXT, NULL)},
    {"settings", OBJECT, 0, ALL(TEXT, NULL)},
    {"private", OBJECT, 0, ALL(TEXT, NULL)},
    {0},
};

static const struct shape baseline[] = {
    {"outcome", TEXT, REQUIRED, NULL},
    {"metrics", OBJECT, 0, ALL(OBJECT, metric)},
    {"differences", ARRAY, 0, ALL(OBJECT, NULL)},
    {"not_recorded", ARRAY, 0, ALL(TEXT, NULL)},
    {"not_measured", ARRAY, 0, ALL(TEXT, NULL)},
    {0},
};

static const struct shape source[] = {
    {"name", TEXT, REQUIRED, NULL},
    {"text", TEXT, REQUIRED, NULL},
    {"headers", OBJECT, 0, ALL(TEXT, NULL)},
    {"needs", ARRAY, 0, ALL(TEXT, NULL)},
    {"arguments", ARRAY, 0, ALL(TEXT, NULL)},
    {"cflags", ARRAY, 0, ALL(TEXT, NULL)},
    {"libs", ARRAY, 0, ALL(TEXT, NULL)},
    {0},
};

static const struct shape version[] = {
    {"version", TEXT, REQUIRED, NULL},
    {"verdict", TEXT, REQUIRED, NULL},
    {"slope", NUMBER, NULLABLE, NULL},
    {0},
};

static const struct shape boundary[] = {
    {"kind", TEXT, REQUIRED, NULL},
    {"before", TEXT, REQUIRED, NULL},
    {"after", TEXT, REQUIRED, NULL},
    {0},
};

static const struct shape whole_result[] = {
    {"verdict", TEXT, 0, NULL},
    {"reason", TEXT, 0, NULL},
    {"status", NUMBER, 0, NULL},
    {"iterations", NUMBER, 0, NULL},
    {"command", ARRAY, 0, ALL(TEXT, NULL)},
    {"notes", ARRAY, 0, ALL(TEXT, NULL)},
    {"launches", OBJECT, 0, NULL},
    {"options", OBJECT, 0, NULL},
    {"environment", OBJECT, 0, environment},
    {"libraries", ARRAY, 0, ALL(OBJECT, library)},
    {"metrics", OBJECT, 0, ALL(OBJECT, metric)},
    {"ranks", ARRAY, 0, ALL(OBJECT, rank)},
    {"phases", ARRAY, 0, ALL(OBJECT, phase)},
    {"sites", ARRAY, 0, ALL(OBJECT, site)},
    {"suppressed", ARRAY, 0, ALL(OBJECT, site)},
    {"one_time", ARRAY, 0, ALL(OBJECT, NULL)},
    {"baseline", OBJECT, NULLABLE, baseline},
    {"source", OBJECT, NULLABLE, source},
    {"result", OBJECT, 0, whole_result},
    {"blame", ARRAY, 0, ALL(OBJECT, NULL)},
    {"versions", ARRAY, 0, ALL(OBJECT, version)},
    {"boundaries", ARRAY, 0, ALL(OBJECT, boundary)},
    {0},
};
/* clang-format on */

static enum kind kind_of(const json_t *value)
{
    if (json_is_object(value) || json_is_array(value))
        return json_is_object(value) ? OBJECT : ARRAY;
    if (json_is_string(value) || json_is_number(value))
        return json_is_string(value) ? TEXT : NUMBER;
    return json_is_boolean(value) ? BOOLEAN : NOTHING;
}

/* The error grows a step of the key's path on each way out: ".slope is text", ".heap.slope is". */
static PRINTF_LIKE(1, 2) int fail_within(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *step = xvasprintf(format, arguments), *rest = xstrdup(error_message());
    va_end(arguments);
    error_set("%s%s", step, rest);
    free(rest);
    free(step);
    return -1;
}

static int check_members(const json_t *parent, const struct shape *shapes);

static int check_value(const json_t *value, const struct shape *shape)
{
    if (!value)
        return shape->flags & REQUIRED ? error_set(" is missing") : 0;
    if (json_is_null(value) && shape->flags & NULLABLE)
        return 0;
    if (kind_of(value) != shape->kind)
        return error_set(" is %s, and should be %s", kind_names[kind_of(value)],
                         kind_names[shape->kind]);
    if (shape->members && check_members(value, shape->members) != 0)
        return -1;
    if (shape->members == series && json_array_size(json_object_get(value, "iterations")) !=
                                        json_array_size(json_object_get(value, "values")))
        return error_set(" has more or fewer values than iterations");
    return 0;
}

static int check_members(const json_t *parent, const struct shape *shapes)
{
    const char *key;
    json_t *member;
    size_t index;

    if (strcmp(shapes->key, EACH) != 0) {
        for (const struct shape *shape = shapes; shape->key; shape++)
            if (check_value(json_object_get(parent, shape->key), shape) != 0)
                return fail_within(".%s", shape->key);
        return 0;
    }
    json_array_foreach (parent, index, member)
        if (check_value(member, shapes) != 0)
            return fail_within("[%zu]", index);
    json_object_foreach ((json_t *)parent, key, member)
        if (check_value(member, shapes) != 0)
            return fail_within(".%s", key);
    return 0;
}

int result_shape_check(const json_t *result)
{
    const json_t *format = json_object_get(result, "format");
    const double number = json_number_value(format);

    if (!format)
        return error_set("this is not a memslope result: .format is missing");
    if (number < 1 || number != floor(number))
        return error_set(".format should be a whole number from 1");
    if (number > RESULT_FORMAT)
        return error_set("format %g is newer than format %d, which memslope %s reads; "
                         "use a newer memslope",
                         number, RESULT_FORMAT, MEMSLOPE_VERSION);
    if (!json_object_get(result, "verdict") && !json_object_get(result, "versions"))
        return error_set(json_object_get(result, "entries")
                             ? "this is a baseline, not a result; `run --json FILE` writes one"
                             : "this is not a memslope result: .verdict is missing");
    return check_members(result, whole_result);
}
