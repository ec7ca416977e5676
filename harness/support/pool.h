/*
 * Memory that nobody frees piece by piece: results, their lists, and the sentences drawn from them.
 * It lasts until the command ends, or until pool_release(). So these may share and borrow freely.
 */
#ifndef MEMSLOPE_POOL_H
#define MEMSLOPE_POOL_H

#include "support/memory.h"
#include "support/text.h"

NEVER_NULL void *pool_alloc(size_t size); /* zeroed */
NEVER_NULL void *pool_copy(const void *source, size_t size);
NEVER_NULL char *pool_printf(const char *format, ...) PRINTF_LIKE(1, 2);
NEVER_NULL char *pool_vprintf(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

/* Each hands over something that was made elsewhere, and returns it. It may be NULL. */
void *pool_keep(void *allocated);
void *pool_defer(void *object, void (*release)(void *));

/* Ends all that came after the mark. No list from before it may have been added to since. */
size_t pool_mark(void);
void pool_release(size_t mark);

#define POOL_NEW(type, ...) ((type *)pool_copy(&(type){__VA_ARGS__}, sizeof(type)))

/*
 * The members of a list in the pool: `struct points { LIST_OF(struct point); };`. Zeroed is empty.
 * Adding moves the items. A copy of a list shares them, so only one of the two may be added to.
 */
#define LIST_OF(type)                                                                              \
    type *items;                                                                                   \
    size_t count

/* Makes room for item `count`, which is zeroed. */
NEVER_NULL void *pool_extend(void *items, size_t count, size_t size);

/* Appends a zeroed item, and points to it. */
#define LIST_PUSH(list)                                                                            \
    ((list).items = pool_extend((list).items, (list).count, sizeof(__typeof__(*(list).items))),    \
     &(list).items[(list).count++])

/* Where `items` being NULL means that the list is not known, this says that it is known: empty. */
#define LIST_BEGIN(list) ((list).items = pool_alloc(0))

#define FOR_EACH(item, list)                                                                       \
    for (__typeof__(*(list).items) *(item) = (list).items; (item) < (list).items + (list).count;   \
         (item)++)

/* In a list whose items start with `const char *name`, the first of that name, or NULL. */
#define LIST_FIND(list, name)                                                                      \
    ((__typeof__((list).items))pool_find((list).items, (list).count, sizeof *(list).items, name))
void *pool_find(const void *items, size_t count, size_t size, const char *name);

struct texts {
    LIST_OF(const char *);
};

#define TEXTS_OF(...)                                                                              \
    texts_from(                                                                                    \
        (struct texts){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__}))},  \
        0)

void texts_add(struct texts *texts, const char *format, ...) PRINTF_LIKE(2, 3);
void texts_add_once(struct texts *texts, const char *text); /* these two borrow the texts */
void texts_add_all(struct texts *texts, struct texts more);
bool texts_contain(struct texts texts, const char *text);
const char *texts_join(struct texts texts, const char *separator);
struct texts texts_from(struct texts texts, size_t first);  /* a copy of those from there on */
struct texts texts_of_list(const struct string_list *list); /* likewise */

/* A list whose order counts, with a text under each name. */
struct named_text {
    const char *name, *text;
};

struct named_texts {
    LIST_OF(struct named_text);
};

const char *named_text(struct named_texts texts, const char *name); /* NULL if there is none */
void named_text_set(struct named_texts *texts, const char *name, const char *text); /* it copies */

#endif
