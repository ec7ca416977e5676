/* The names, paths and secrets that a bundle must not hold, and what stands for each. */
#ifndef MEMSLOPE_IDENTITY_H
#define MEMSLOPE_IDENTITY_H

#include <jansson.h>
#include <stdbool.h>

enum private_kind {
    PRIVATE_SECRET,
    PRIVATE_PATH,
    PRIVATE_NAME,
    PRIVATE_COMMON_NAME, /* "root" or "vm": an ordinary word too, so replaced only as a name */
};

struct private_text {
    enum private_kind kind;
    char *text, *stand_in;
    size_t length;
};

struct identity {
    struct private_text *items; /* longest first */
    size_t count;
    size_t hosts;
};

/* Of this process, and of those that measured these results. */
struct identity identity_of(const json_t *results);
void identity_free(struct identity *identity);

/* The text without them, for the caller to free. In code, `a.name.b` is no host's name. */
char *identity_remove(const struct identity *identity, const char *text, bool is_code);

/* The same, for a text that is itself a name or a list of them. */
char *identity_remove_names(const struct identity *identity, const char *text);

#endif
