#include "support/version.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The next part: a number as itself, the end as 0, and a pre-release word below both. */
static long next_part(const char **text)
{
    static const char *const pre_releases[] = {"dev", "snap", "a", "b", "pre", "rc"};
    const long count = sizeof pre_releases / sizeof *pre_releases;

    while (**text) {
        const char *part = *text;
        if (isdigit((unsigned char)*part)) {
            char *end;
            long number = strtol(part, &end, 10);
            *text = end;
            return number;
        }
        if (!isalpha((unsigned char)*part)) {
            ++*text;
            continue;
        }
        while (isalpha((unsigned char)**text))
            ++*text;
        for (long i = 0; i < count; i++)
            if (strncasecmp(part, pre_releases[i], strlen(pre_releases[i])) == 0)
                return i - count;
    }
    return 0;
}

int version_compare(const char *a, const char *b)
{
    while (*a || *b) {
        long first = next_part(&a), second = next_part(&b);
        if (first != second)
            return first < second ? -1 : 1;
    }
    return 0;
}

static int compare_items(const void *a, const void *b)
{
    return version_compare(*(char *const *)a, *(char *const *)b);
}

void version_sort(struct texts *versions)
{
    if (versions->count > 1)
        qsort(versions->items, versions->count, sizeof *versions->items, compare_items);
}
