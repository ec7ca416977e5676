/* Checks JSON against a table of the members that it may have. Others may be anything. */
#ifndef MEMSLOPE_REPORT_SHAPE_H
#define MEMSLOPE_REPORT_SHAPE_H

#include <jansson.h>

enum shape_kind { SHAPE_OBJECT, SHAPE_ARRAY, SHAPE_TEXT, SHAPE_NUMBER, SHAPE_BOOLEAN, SHAPE_NULL };

enum { SHAPE_NULLABLE = 1, SHAPE_REQUIRED = 2 };

/* As the only key of a table, it stands for every member or element. */
#define SHAPE_EACH "*"

struct shape {
    const char *key;
    enum shape_kind kind;
    int flags;
    const struct shape *members;      /* up to one without a key */
    const char *const *words;         /* all that a text may be, up to a NULL */
    size_t most;                      /* members or elements; 0 for any number */
    int (*rule)(const json_t *value); /* its error goes on from the key: " is too long" */
};

/* The error starts with the path to the fault: ".sites[0].slope is text, and should be ...". */
int shape_check(const json_t *object, const struct shape *members);

#endif
