#include "report/shape.h"

#include "support/memory.h"
#include "support/text.h"
#include "support/units.h"

#include <stdlib.h>
#include <string.h>

static const char *const kind_names[] = {"an object", "an array",      "text",
                                         "a number",  "true or false", "null"};

static enum shape_kind kind_of(const json_t *value)
{
    if (json_is_object(value) || json_is_array(value))
        return json_is_object(value) ? SHAPE_OBJECT : SHAPE_ARRAY;
    if (json_is_string(value) || json_is_number(value))
        return json_is_string(value) ? SHAPE_TEXT : SHAPE_NUMBER;
    return json_is_boolean(value) ? SHAPE_BOOLEAN : SHAPE_NULL;
}

/* The error grows a step of the key's path on each way out: ".slope is text", ".heap.slope is". */
static PRINTF_LIKE(1, 2) int fail_within(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *step = xvasprintf(format, arguments);
    va_end(arguments);
    error_set("%s%s", step, error_message());
    free(step);
    return -1;
}

static int check_word(const char *text, const char *const *words)
{
    struct string_list allowed = {0};

    for (const char *const *word = words; *word; word++)
        if (strcmp(text, *word) == 0)
            return 0;
    while (*words)
        string_list_add(&allowed, *words++);

    char *list = string_list_join(&allowed, ", ");
    error_set(" is '%.40s', and should be one of: %s", text, list);
    free(list);
    string_list_free(&allowed);
    return -1;
}

static int check_value(const json_t *value, const struct shape *shape)
{
    if (!value)
        return shape->flags & SHAPE_REQUIRED ? error_set(" is missing") : 0;
    if (json_is_null(value) && shape->flags & SHAPE_NULLABLE)
        return 0;
    if (kind_of(value) != shape->kind)
        return error_set(" is %s, and should be %s", kind_names[kind_of(value)],
                         kind_names[shape->kind]);

    const size_t count = json_array_size(value) + json_object_size(value);
    if (shape->most && count > shape->most)
        return error_set(" has %s entries, over the limit of %s", format_number((double)count).text,
                         format_number((double)shape->most).text);
    if (shape->words && check_word(json_string_value(value), shape->words) != 0)
        return -1;
    if (shape->members && shape_check(value, shape->members) != 0)
        return -1;
    return shape->rule ? shape->rule(value) : 0;
}

int shape_check(const json_t *object, const struct shape *members)
{
    const char *key;
    json_t *member;
    size_t index;

    if (strcmp(members->key, SHAPE_EACH) != 0) {
        for (const struct shape *shape = members; shape->key; shape++)
            if (check_value(json_object_get(object, shape->key), shape) != 0)
                return fail_within(".%s", shape->key);
        return 0;
    }
    json_array_foreach (object, index, member)
        if (check_value(member, members) != 0)
            return fail_within("[%zu]", index);
    json_object_foreach ((json_t *)object, key, member)
        if (check_value(member, members) != 0)
            return fail_within(".%s", key);
    return 0;
}
