#include "model/schema/schema.h"

#include "support/json.h"
#include "support/units.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_NAME_LENGTH = 4096, MAX_COMMENT_DEPTH = 16, MAX_FIELDS = 64 };

/* Where a value lies: a member of its parent, or without a key an element. The top has no parent.
 */
struct place {
    const struct place *parent;
    const char *key;
    size_t index;
    bool edited;
};

static struct place inside(const struct place *parent, const char *key, size_t index)
{
    return (struct place){parent, key, index, parent->edited};
}

/* As jq would have it, for a result. For a file that people edit, without the leading dot. */
static const char *path_of(const struct place *place)
{
    if (!place->parent)
        return place->edited ? "the file" : "";
    if (!place->key)
        return pool_printf("%s[%zu]", path_of(place->parent), place->index);
    if (place->edited && !place->parent->parent)
        return place->key;
    return pool_printf("%s.%s", path_of(place->parent), place->key);
}

enum kind { KIND_OBJECT, KIND_ARRAY, KIND_TEXT, KIND_NUMBER, KIND_BOOLEAN, KIND_NULL };

static const struct {
    const char *name, *as_typed;
} kinds[] = {
    {"an object", "an object in braces"}, {"an array", "a list in brackets"},
    {"text", "text in quotes"},           {"a number", "a number"},
    {"true or false", "true or false"},   {"null", "null"},
};

static enum kind kind_of(const json_t *stored)
{
    if (json_is_object(stored) || json_is_array(stored))
        return json_is_object(stored) ? KIND_OBJECT : KIND_ARRAY;
    if (json_is_string(stored) || json_is_number(stored))
        return json_is_string(stored) ? KIND_TEXT : KIND_NUMBER;
    return json_is_boolean(stored) ? KIND_BOOLEAN : KIND_NULL;
}

static int refuse(const struct place *place, const char *expected, const json_t *stored)
{
    const char *found = pool_keep(json_dumps(stored, JSON_ENCODE_ANY | JSON_ENSURE_ASCII));

    return error_set("%s must be %s, not %.40s", path_of(place), expected, found);
}

static int expect(const struct place *place, enum kind kind, const json_t *stored)
{
    if (kind_of(stored) == kind)
        return 0;
    if (place->edited)
        return refuse(place, kinds[kind].as_typed, stored);
    return error_set("%s is %s, and should be %s", path_of(place), kinds[kind_of(stored)].name,
                     kinds[kind].name);
}

static int read_word(const struct place *place, const struct field *field, const json_t *stored,
                     unsigned *value)
{
    const char *word = json_string_value(stored);
    struct texts allowed = {0};

    for (*value = 0; field->words[*value]; ++*value)
        if (*word && (place->edited ? strcasecmp : strcmp)(word, field->words[*value]) == 0)
            return 0;

    for (const char *const *listed = field->words; *listed; listed++)
        if (**listed)
            texts_add(&allowed, place->edited ? "\"%s\"" : "%s", *listed);
    if (!place->edited || allowed.count < 2)
        return error_set("%s is '%.40s', and should be one of: %s", path_of(place), word,
                         texts_join(allowed, ", "));

    const char *last = allowed.items[--allowed.count];
    return refuse(place, pool_printf("%s or %s", texts_join(allowed, ", "), last), stored);
}

/* Sets the number, unless the value is not of the form. */
static bool has_form(enum field_form form, const json_t *stored, double *number)
{
    const char *text = json_string_value(stored);
    int64_t bytes;

    if (text && form == FORM_DURATION)
        return parse_duration(text, number) == 0;
    if (text && form == FORM_SIZE && parse_size(text, &bytes) == 0) {
        *number = (double)bytes;
        return true;
    }
    *number = json_number_value(stored);
    if (!json_is_number(stored) || *number < (form == FORM_COUNT))
        return false;
    return form == FORM_AMOUNT || form == FORM_SHARE || form == FORM_DURATION ||
           (*number == floor(*number) && *number <= 1e18);
}

static int read_number(const struct place *place, const struct field *field, const json_t *stored,
                       void *value)
{
    static const char *const forms[] = {
        [FORM_AMOUNT] = "a number from 0 up",
        [FORM_SHARE] = "a number from 0 up, such as 0.05 for 5%",
        [FORM_WHOLE] = "a whole number from 0 up",
        [FORM_COUNT] = "a whole number from 1 up",
        [FORM_SIZE] = "a size, such as 4096 or \"64MiB\"",
        [FORM_DURATION] = "a duration, such as 0.25 or \"250ms\"",
    };
    const bool is_typed = place->edited ? field->form != FORM_ANY : field->form == FORM_SIZE;
    double number = json_number_value(stored);

    if (is_typed && !has_form(field->form, stored, &number))
        return refuse(place, forms[field->form], stored);
    if (!is_typed && expect(place, KIND_NUMBER, stored) != 0)
        return -1;
    if (field->most && field->holder == HELD_IN_PLACE && number > field->most)
        return error_set("%s is over the limit of %.0f", path_of(place), field->most);

    if (field->type == FIELD_INT)
        *(int *)value = (int)fmax(INT_MIN, fmin(number, INT_MAX));
    else if (field->type == FIELD_INT64)
        *(int64_t *)value = (int64_t)fmax(-0x1p62, fmin(number, 0x1p62));
    else if (field->type == FIELD_OPTIONAL)
        *(struct optional *)value = known(number);
    else
        *(double *)value = number;
    return 0;
}

static int read_struct(const struct place *place, const struct schema *schema, json_t *stored,
                       void *value);

static int read_value(const struct place *place, const struct field *field, json_t *stored,
                      void *value)
{
    switch (field->type) {
    case FIELD_STRUCT:
        return read_struct(place, field->schema, stored, value);
    case FIELD_TEXT:
        *(const char **)value = json_string_value(stored);
        if (field->form == FORM_NAME && json_string_length(stored) > MAX_NAME_LENGTH)
            return error_set("%s is over the limit of %d bytes", path_of(place), MAX_NAME_LENGTH);
        return expect(place, KIND_TEXT, stored);
    case FIELD_WORD:
        return expect(place, KIND_TEXT, stored) ? -1 : read_word(place, field, stored, value);
    case FIELD_FLAG:
        *(bool *)value = json_is_true(stored);
        return expect(place, KIND_BOOLEAN, stored);
    case FIELD_ANSWER:
        *(enum answer *)value = answer(json_is_true(stored));
        return expect(place, KIND_BOOLEAN, stored);
    default:
        return read_number(place, field, stored, value);
    }
}

static int check_key(const struct place *place)
{
    if (place->edited && strlen(place->key) > MAX_NAME_LENGTH)
        return error_set("%s has a key over the limit of %d bytes: %.40s...",
                         path_of(place->parent), MAX_NAME_LENGTH, place->key);
    return 0;
}

static int read_item(const struct place *place, const struct field *field, json_t *stored,
                     struct any_list *list)
{
    const size_t size = field_item_size(field);

    list->items = pool_extend(list->items, list->count, size);

    char *item = list->items + size * list->count++;
    if (field->schema && field->schema->initial)
        memcpy(item, field->schema->initial, size);
    if (place->key)
        *(const char **)item =
            field->flags & FIELD_LOWER_CASE ? pool_keep(text_lower_case(place->key)) : place->key;
    if (json_is_null(stored) && field->flags & FIELD_NULLABLE && field->type == FIELD_DOUBLE) {
        *(double *)item = NAN;
        return 0;
    }
    return read_value(place, field, stored, field_item_value(field, item));
}

static int read_list(const struct place *place, const struct field *field, json_t *stored,
                     struct any_list *list)
{
    const size_t count = json_array_size(stored) + json_object_size(stored);
    json_t *seen = field->flags & FIELD_LOWER_CASE ? json_keep(json_object()) : NULL, *item;
    const char *key;
    size_t index;

    if (expect(place, field->holder == HELD_BY_NAME ? KIND_OBJECT : KIND_ARRAY, stored) != 0)
        return -1;
    if (field->most && (double)count > field->most && place->edited)
        return error_set("%s is over the limit of %.0f items", path_of(place), field->most);
    if (field->most && (double)count > field->most)
        return error_set("%s has %s entries, over the limit of %s", path_of(place),
                         format_number((double)count).text, format_number(field->most).text);

    LIST_BEGIN(*list);
    json_array_foreach (stored, index, item) {
        const struct place element = inside(place, NULL, index);
        if (read_item(&element, field, item, list) != 0)
            return -1;
    }
    json_object_foreach (stored, key, item) {
        const struct place member = inside(place, key, 0);
        if (check_key(&member) != 0 || read_item(&member, field, item, list) != 0)
            return -1;
        if (seen && (json_object_set(seen, pool_keep(text_lower_case(key)), item) != 0 ||
                     json_object_size(seen) < list->count))
            return error_set("%s is given twice", path_of(&member));
    }
    return 0;
}

static int read_member(const struct place *place, const struct field *field, json_t *stored,
                       void *owner)
{
    void *member = (char *)owner + field->offset;

    if (field->holder == HELD_IN_LIST || field->holder == HELD_BY_NAME)
        return read_list(place, field, stored, member);
    if (json_is_null(stored) && field->flags & FIELD_NULLABLE && !place->edited)
        return 0;
    if (field->holder == HELD_BY_POINTER)
        member = *(void **)member = pool_alloc(field->schema->size);
    return read_value(place, field, stored, member);
}

bool schema_key_is_comment(const char *key)
{
    static const char *const words[] = {"comment", "comments", "note", "notes"};
    bool marked = *key && strchr("_#/$", *key);

    for (size_t i = 0; i < COUNT_OF(words); i++)
        marked |= strcasecmp(key, words[i]) == 0;
    return marked;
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

static int check_unknown(const struct place *place, const struct schema *schema, json_t *stored)
{
    struct texts keys = {0};

    if (!place->edited)
        return 0;
    if (schema_key_is_comment(place->key) && (json_is_string(stored) || json_is_array(stored)))
        return is_nested_beyond(stored, MAX_COMMENT_DEPTH)
                   ? error_set("%s has a comment, %s, that is nested over the limit of %d deep",
                               path_of(place->parent), place->key, MAX_COMMENT_DEPTH)
                   : 0;

    for (const struct field *field = schema->fields; field->key; field++)
        *LIST_PUSH(keys) = field->key;

    const char *nearest =
        text_nearest(pool_keep(text_lower_case(place->key)), keys.items, keys.count);
    if (nearest)
        return error_set("unknown key %s; did you mean \"%s\"?", path_of(place), nearest);
    return error_set("unknown key %s", path_of(place));
}

static int read_struct(const struct place *place, const struct schema *schema, json_t *stored,
                       void *value)
{
    bool given[MAX_FIELDS] = {0};
    const char *key;
    json_t *member;

    if (!*schema->fields->key)
        return read_member(place, schema->fields, stored, value);
    if (expect(place, KIND_OBJECT, stored) != 0)
        return -1;

    json_object_foreach (stored, key, member) {
        const struct place within = inside(place, key, 0);
        const struct field *field = schema->fields;

        while (field->key && (place->edited ? strcasecmp : strcmp)(field->key, key) != 0)
            field++;
        if (field->key && given[field - schema->fields])
            return error_set("%s is given twice", path_of(&within));
        if (check_key(&within) != 0 || (field->key ? read_member(&within, field, member, value)
                                                   : check_unknown(&within, schema, member)) != 0)
            return -1;
        given[field - schema->fields] = true;
    }
    for (const struct field *field = schema->fields; field->key; field++)
        if (field->flags & FIELD_REQUIRED && !given[field - schema->fields])
            return error_set(place->edited ? "%s lacks \"%s\"" : "%s.%s is missing", path_of(place),
                             field->key);

    const char *problem = schema->check ? schema->check(value, stored) : NULL;
    return problem ? error_set("%s%s", path_of(place), problem) : 0;
}

int schema_read(const struct schema *schema, json_t *stored, enum schema_author author, void *value)
{
    return read_struct(&(struct place){.edited = author == EDITED_BY_HAND}, schema, stored, value);
}
