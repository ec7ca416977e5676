/* One table for each struct ties it to its JSON. Reading, checking and writing all follow from it.
 */
#ifndef MEMSLOPE_MODEL_SCHEMA_H
#define MEMSLOPE_MODEL_SCHEMA_H

#include "model/values.h"

#include <stdint.h>

struct json_t;

enum field_type {
    FIELD_TEXT,
    FIELD_FLAG,
    FIELD_ANSWER,
    FIELD_WORD, /* an enum */
    FIELD_INT,
    FIELD_INT64,
    FIELD_DOUBLE,
    FIELD_OPTIONAL,
    FIELD_STRUCT,
};

enum field_holder {
    HELD_IN_PLACE,
    HELD_BY_POINTER,
    HELD_IN_LIST,
    HELD_BY_NAME, /* a list whose items start with their name, and in JSON an object */
};

/* A value is empty if it is zeroed, "" or not known. A list is empty if its `items` is NULL. */
enum field_flag {
    FIELD_REQUIRED = 1 << 0,
    FIELD_NULLABLE = 1 << 1,   /* null reads as empty, and empty is written as null */
    FIELD_OMITTED = 1 << 2,    /* when it is empty */
    FIELD_REAL = 1 << 3,       /* even when it is whole */
    FIELD_VERBATIM = 1 << 4,   /* it is not made printable */
    FIELD_LOWER_CASE = 1 << 5, /* its names, however they were typed */
};

/* What a person may type for it. */
enum field_form {
    FORM_ANY,
    FORM_NAME,   /* text of a limited length */
    FORM_AMOUNT, /* a number from 0 up */
    FORM_SHARE,  /* likewise, where 1 is 100% */
    FORM_WHOLE,  /* a whole number from 0 up */
    FORM_COUNT,  /* from 1 up */
    FORM_SIZE,
    FORM_DURATION,
};

struct field {
    const char *key; /* "" for a struct's only field, which then stands for the struct */
    size_t offset;
    enum field_holder holder;
    enum field_type type;
    const struct schema *schema; /* FIELD_STRUCT */
    const char *const *words;    /* FIELD_WORD: by value, up to a NULL; "" is never read */
    unsigned flags;
    enum field_form form;
    double most; /* if set, a number's highest value or a list's greatest length */
    bool (*when)(const void *owner); /* if set and false, it is not written */
};

struct schema {
    size_t size;
    const struct field *fields; /* in the order they are written, up to one without a key */
    const void *initial;        /* what a list's item is read over; NULL for zeros */

    /* Once it is read: what is wrong, to follow its path, as " is too long" does; or NULL. */
    const char *(*check)(const void *value, const struct json_t *stored);
};

enum schema_author {
    WRITTEN_BY_MEMSLOPE, /* other keys are passed over, so that a later release can add some */
    EDITED_BY_HAND, /* they are mistakes, unless they are comments; letter case does not count */
};

/* Sets what the JSON has, and borrows its texts. An error starts with the path to the fault. */
int schema_read(const struct schema *schema, struct json_t *stored, enum schema_author author,
                void *value);

/* The caller releases it. */
struct json_t *schema_write(const struct schema *schema, const void *value);

/* Replaces each text by a printable copy in the pool, and NULL by "". */
void schema_copy_texts(const struct schema *schema, void *value);

/* JSON has no comments, so people write them as members: text under "note", "_why" and the like. */
bool schema_key_is_comment(const char *key);

/* For the three walks. Every list has this layout. */
struct any_list {
    LIST_OF(char);
};

size_t field_item_size(const struct field *field);

/* Where the value lies in an item: a plain value that is held by name follows its name. */
static inline void *field_item_value(const struct field *field, char *item)
{
    return field->holder == HELD_BY_NAME && field->type != FIELD_STRUCT ? item + sizeof(char *)
                                                                        : item;
}

#endif
