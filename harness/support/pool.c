#include "support/pool.h"

#include <stdlib.h>

/* Each block is malloc()'s own, so that a sanitizer sees its bounds. */
static struct kept {
    void *object;
    void (*release)(void *);
} * kept;
static size_t kept_count;

void *pool_defer(void *object, void (*release)(void *))
{
    if (object)
        *ARRAY_PUSH(kept, kept_count) = (struct kept){object, release};
    return object;
}

void *pool_keep(void *allocated)
{
    return pool_defer(allocated, free);
}

size_t pool_mark(void)
{
    return kept_count;
}

void pool_release(size_t mark)
{
    for (; kept_count > mark; kept_count--)
        kept[kept_count - 1].release(kept[kept_count - 1].object);
}

void *pool_alloc(size_t size)
{
    return pool_keep(xcalloc(size, 1));
}

void *pool_copy(const void *source, size_t size)
{
    return size ? memcpy(pool_alloc(size), source, size) : pool_alloc(0);
}

char *pool_vprintf(const char *format, va_list arguments)
{
    return pool_keep(xvasprintf(format, arguments));
}

char *pool_printf(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = pool_vprintf(format, arguments);
    va_end(arguments);
    return text;
}

void *pool_extend(void *items, size_t count, size_t size)
{
    /* As in array_extend(), the capacity is the count rounded up to a power of two. */
    if ((count & (count - 1)) == 0) {
        void *larger = pool_keep(xreallocarray(NULL, 2 * count, size));
        items = count ? memcpy(larger, items, count * size) : larger;
    }
    memset((char *)items + count * size, 0, size);
    return items;
}

void *pool_find(const void *items, size_t count, size_t size, const char *name)
{
    for (size_t i = 0; name && i < count; i++) {
        const char *const *item = (const void *)((const char *)items + i * size);
        if (strcmp(*item, name) == 0)
            return (void *)item;
    }
    return NULL;
}

void texts_add(struct texts *texts, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *text = pool_vprintf(format, arguments);
    va_end(arguments);
    *LIST_PUSH(*texts) = text;
}

void texts_add_once(struct texts *texts, const char *text)
{
    if (!texts_contain(*texts, text))
        *LIST_PUSH(*texts) = text;
}

void texts_add_all(struct texts *texts, struct texts more)
{
    FOR_EACH (text, more)
        *LIST_PUSH(*texts) = *text;
}

bool texts_contain(struct texts texts, const char *text)
{
    return LIST_FIND(texts, text) != NULL;
}

const char *texts_join(struct texts texts, const char *separator)
{
    return pool_keep(
        string_list_join(&(struct string_list){(char **)texts.items, texts.count}, separator));
}

struct texts texts_from(struct texts texts, size_t first)
{
    struct texts copy = {0};

    for (size_t i = first; i < texts.count; i++)
        texts_add(&copy, "%s", texts.items[i]);
    return copy;
}

struct texts texts_of_list(const struct string_list *list)
{
    return texts_from((struct texts){(const char **)list->items, list->count}, 0);
}

const char *named_text(struct named_texts texts, const char *name)
{
    const struct named_text *found = LIST_FIND(texts, name);

    return found ? found->text : NULL;
}

void named_text_set(struct named_texts *texts, const char *name, const char *text)
{
    struct named_text *found = LIST_FIND(*texts, name);

    if (!found)
        found = LIST_PUSH(*texts);
    *found = (struct named_text){pool_printf("%s", name), pool_printf("%s", text)};
}
