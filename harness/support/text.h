/* Lists of strings, and text that comes from outside. */
#ifndef MEMSLOPE_TEXT_H
#define MEMSLOPE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Owns its strings. Zeroed is empty; otherwise `items` ends in NULL, as execvp() needs. */
struct string_list {
    char **items;
    size_t count;
};

void string_list_add(struct string_list *list, const char *text);
void string_list_take(struct string_list *list, char *text); /* the list frees it */
void string_list_add_all(struct string_list *list, const struct string_list *more);
bool string_list_contains(const struct string_list *list, const char *text);
char *string_list_join(const struct string_list *list, const char *separator); /* caller frees */
void string_list_free(struct string_list *list);

/* A line each, without its end. */
struct string_list text_lines(const char *text);

/* Inline, so that the tracker, which links nothing of this folder, can use it too. */
static inline bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix);

/* The caller frees the results of these three. */
char *text_lower_case(const char *text);
char *text_replace_all(const char *text, const char *pattern, const char *replacement);

/* Valid UTF-8 with no control character, safe for JSON and a terminal: other bytes become \xNN. */
char *text_printable(const char *text);

/* Whether it differs by one letter, or one swap of neighbours, at most. Case does not count. */
bool text_is_typo_of(const char *word, const char *right);

/* The candidate that a misspelt word most resembles, or NULL if none is close. */
const char *text_nearest(const char *word, const char *const *candidates, size_t count);

#endif
