#include "launch/words.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

static const char BLANKS[] = " \t\r\n";

static bool escapes(const char *at, char quote)
{
    return *at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`\n", at[1])));
}

/* Returns the end of the word, or NULL if a quote is left open. */
static const char *read_word(const char *at, char *word)
{
    char quote = '\0';

    for (; *at && (quote || !strchr(BLANKS, *at)); at++) {
        if (escapes(at, quote)) {
            if (*++at != '\n')
                *word++ = *at;
        } else if (*at == quote) {
            quote = '\0';
        } else if (!quote && (*at == '"' || *at == '\'')) {
            quote = *at;
        } else {
            *word++ = *at;
        }
    }
    *word = '\0';
    return quote ? NULL : at;
}

int words_split(const char *line, struct string_list *words)
{
    char *word = xmalloc(strlen(line) + 1);
    const char *at = line + strspn(line, BLANKS);

    while (at && *at) {
        bool continues_line = text_starts_with(at, "\\\n");
        at = continues_line ? at + 2 : read_word(at, word);
        if (at && !continues_line)
            string_list_add(words, word);
        if (at)
            at += strspn(at, BLANKS);
    }
    free(word);
    return at ? 0 : error_set("a quote is never closed in: %s", line);
}

struct texts words_of(const char *line)
{
    struct string_list split = {0};

    words_split(line ? line : "", &split);

    const struct texts words = texts_of_list(&split);
    string_list_free(&split);
    return words;
}
