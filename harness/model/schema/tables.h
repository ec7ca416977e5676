/*
 * For writing a schema's table. OWNER is the struct, and each row's key is its member's name. A
 * row's last arguments are its flags, or 0, and then any other members of struct field.
 */
#ifndef MEMSLOPE_MODEL_SCHEMA_TABLES_H
#define MEMSLOPE_MODEL_SCHEMA_TABLES_H

#include "model/schema/formats.h"

enum {
    REQUIRED = FIELD_REQUIRED,
    NULLABLE = FIELD_NULLABLE,
    OMITTED = FIELD_OMITTED,
    MEASURED = FIELD_REAL | FIELD_NULLABLE, /* null if it has no bound */
};

/* From the member's own type, so that the table cannot disagree with the struct. */
/* clang-format off */
#define HOLDER_OF(member) _Generic((member),                                                       \
    struct texts: HELD_IN_LIST, struct numbers: HELD_IN_LIST, struct named_texts: HELD_BY_NAME,    \
    default: HELD_IN_PLACE)
#define TYPE_OF(member) _Generic((member),                                                         \
    const char *: FIELD_TEXT, struct texts: FIELD_TEXT, struct named_texts: FIELD_TEXT,            \
    double: FIELD_DOUBLE, struct numbers: FIELD_DOUBLE, struct optional: FIELD_OPTIONAL,           \
    bool: FIELD_FLAG, enum answer: FIELD_ANSWER, int: FIELD_INT, int64_t: FIELD_INT64)

#define VALUE_AS(key, member, ...) {key, offsetof(OWNER, member), HOLDER_OF(((OWNER *)0)->member), \
    TYPE_OF(((OWNER *)0)->member), .flags = __VA_ARGS__}
#define VALUE(member, ...) VALUE_AS(#member, member, __VA_ARGS__)
#define WORD(member, list, ...)                                                                    \
    {#member, offsetof(OWNER, member), HELD_IN_PLACE, FIELD_WORD, NULL, list, .flags = __VA_ARGS__}

#define NESTED(member, holder, schema, ...)                                                        \
    {#member, offsetof(OWNER, member), holder, FIELD_STRUCT, &(schema), .flags = __VA_ARGS__}
#define STRUCT(member, ...)  NESTED(member, HELD_IN_PLACE, __VA_ARGS__)
#define POINTER(member, ...) NESTED(member, HELD_BY_POINTER, __VA_ARGS__)
#define LIST(member, ...)    NESTED(member, HELD_IN_LIST, __VA_ARGS__)
#define BY_NAME(member, ...) NESTED(member, HELD_BY_NAME, __VA_ARGS__)

#define FIELDS(...) sizeof(OWNER), .fields = (const struct field[]){__VA_ARGS__, {0}}
/* clang-format on */

#endif
