#include "model/schema/schema.h"

#include "support/units.h"

#include <jansson.h>
#include <stdlib.h>

/* JSON holds only UTF-8, and a source file must not be lost: any other byte is kept as Latin-1. */
static json_t *verbatim_json(const char *text)
{
    json_t *string = json_string(text);
    char *wide = string ? NULL : pool_alloc(2 * strlen(text) + 1), *end = wide;

    for (const unsigned char *at = (const unsigned char *)text; wide && *at; at++) {
        if (*at >= 0x80)
            *end++ = (char)(0xc0 | *at >> 6);
        *end++ = (char)(*at >= 0x80 ? 0x80 | (*at & 0x3f) : *at);
    }
    return string ? string : json_string(wide);
}

static json_t *text_json(const struct field *field, const char *text)
{
    if (field->flags & FIELD_VERBATIM)
        return verbatim_json(text ? text : "");

    char *printable = text_printable(text ? text : "");
    json_t *string = json_string(printable);
    free(printable);
    return string;
}

static json_t *number_json(const struct field *field, double number)
{
    if (!isfinite(number))
        return json_null();
    if (!(field->flags & FIELD_REAL) && number == round(number) && fabs(number) < 0x1p63)
        return json_integer((json_int_t)number);
    return json_real(round_measured(number));
}

static json_t *whole_json(const struct field *field, int64_t whole)
{
    if (field->form == FORM_SIZE && whole % (1 << 20) == 0)
        return json_sprintf("%lldMiB", (long long)whole >> 20);
    return json_integer(whole);
}

static json_t *value_json(const struct field *field, const void *value)
{
    switch (field->type) {
    case FIELD_TEXT:
        return text_json(field, *(const char *const *)value);
    case FIELD_FLAG:
        return json_boolean(*(const bool *)value);
    case FIELD_ANSWER:
        return json_boolean(*(const enum answer *)value == ANSWER_YES);
    case FIELD_WORD:
        return json_string(field->words[*(const unsigned *)value]);
    case FIELD_INT:
        return json_integer(*(const int *)value);
    case FIELD_INT64:
        return whole_json(field, *(const int64_t *)value);
    case FIELD_DOUBLE:
        return number_json(field, *(const double *)value);
    case FIELD_OPTIONAL:
        return number_json(field, ((const struct optional *)value)->value);
    case FIELD_STRUCT:
        break;
    }
    return schema_write(field->schema, value);
}

static bool is_empty(const struct field *field, const void *member)
{
    if (field->holder != HELD_IN_PLACE)
        return !*(const void *const *)member;

    switch (field->type) {
    case FIELD_TEXT:
        return !*(const char *const *)member || !**(const char *const *)member;
    case FIELD_FLAG:
        return !*(const bool *)member;
    case FIELD_ANSWER:
    case FIELD_WORD:
    case FIELD_INT:
        return *(const int *)member == 0;
    case FIELD_INT64:
        return *(const int64_t *)member == 0;
    case FIELD_DOUBLE:
        return *(const double *)member == 0;
    case FIELD_OPTIONAL:
        return !((const struct optional *)member)->known;
    case FIELD_STRUCT:
        break;
    }
    return false;
}

static json_t *list_json(const struct field *field, const struct any_list *list)
{
    json_t *json = field->holder == HELD_BY_NAME ? json_object() : json_array();

    for (size_t i = 0; i < list->count; i++) {
        char *item = list->items + i * field_item_size(field);
        json_t *value = value_json(field, field_item_value(field, item));

        if (field->holder == HELD_BY_NAME)
            json_object_set_new(json, *(const char **)item, value);
        else
            json_array_append_new(json, value);
    }
    return json;
}

static json_t *member_json(const struct field *field, const void *member)
{
    if (field->holder == HELD_IN_LIST || field->holder == HELD_BY_NAME)
        return list_json(field, member);
    if (field->flags & FIELD_NULLABLE && field->type != FIELD_DOUBLE && is_empty(field, member))
        return json_null();
    return value_json(field,
                      field->holder == HELD_BY_POINTER ? *(const void *const *)member : member);
}

json_t *schema_write(const struct schema *schema, const void *value)
{
    if (schema->fields->key && !*schema->fields->key)
        return member_json(schema->fields, (const char *)value + schema->fields->offset);

    json_t *object = json_object();
    for (const struct field *field = schema->fields; field->key; field++) {
        const void *member = (const char *)value + field->offset;

        if ((!field->when || field->when(value)) &&
            !(field->flags & FIELD_OMITTED && is_empty(field, member)))
            json_object_set_new(object, field->key, member_json(field, member));
    }
    return object;
}
