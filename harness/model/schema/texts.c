#include "model/schema/schema.h"

size_t field_item_size(const struct field *field)
{
    if (field->type == FIELD_STRUCT)
        return field->schema->size;
    return (field->type == FIELD_TEXT ? sizeof(char *) : sizeof(double)) +
           (field->holder == HELD_BY_NAME ? sizeof(char *) : 0);
}

static void copy_text(const char **text, bool verbatim)
{
    if (!*text || !**text)
        *text = "";
    else
        *text = pool_keep(verbatim ? xstrdup(*text) : text_printable(*text));
}

static void copy_value(const struct field *field, void *value)
{
    if (field->type == FIELD_TEXT)
        copy_text(value, field->flags & FIELD_VERBATIM);
    else if (field->type == FIELD_STRUCT && value)
        schema_copy_texts(field->schema, value);
}

static void copy_items(const struct field *field, struct any_list *list)
{
    const size_t size = field_item_size(field);
    const char *shared = list->items; /* a list of texts may be the options' own */

    for (size_t i = 0; i < list->count; i++) {
        if (field->type == FIELD_TEXT) {
            list->items = pool_extend(list->items, i, size);
            memcpy(list->items + i * size, shared + i * size, size);
        }

        char *item = list->items + i * size;
        if (field->holder == HELD_BY_NAME)
            copy_text((const char **)item, field->flags & FIELD_VERBATIM);
        copy_value(field, field_item_value(field, item));
    }
}

void schema_copy_texts(const struct schema *schema, void *value)
{
    for (const struct field *field = schema->fields; field->key; field++) {
        void *member = (char *)value + field->offset;

        if (field->holder == HELD_IN_PLACE)
            copy_value(field, member);
        else if (field->holder == HELD_BY_POINTER)
            copy_value(field, *(void **)member);
        else
            copy_items(field, member);
    }
}
