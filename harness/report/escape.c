#include "report/escape.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_LIST_NUMBER = 9 }; /* digits, in CommonMark */

static void put_xml_character(FILE *stream, char character)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    const char *found = strchr(special, character);

    if (found)
        fputs(entities[found - special], stream);
    else
        fputc(character, stream);
}

void escape_xml(FILE *stream, const char *text)
{
    for (; *text; text++) {
        /* XML forbids U+FFFE and U+FFFF, so they become U+FFFD. */
        if (text_starts_with(text, "\xef\xbf\xbe") || text_starts_with(text, "\xef\xbf\xbf")) {
            fputs("\xef\xbf\xbd", stream);
            text += 2;
        } else {
            put_xml_character(stream, *text);
        }
    }
}

/* What is left alone reads better where Markdown is not rendered, as in an e-mail. */
static bool is_markup(const char *start, const char *at)
{
    if (*at == '_')
        return at == start || !isalnum((unsigned char)at[-1]);
    if (*at == '-' || *at == '+' || *at == '=')
        return at == start && (at[1] == ' ' || at[1] == *at || !at[1]);
    if (*at == '.' || *at == ')')
        return at > start && at - start <= LONGEST_LIST_NUMBER &&
               at == start + strspn(start, "0123456789") && at[1] == ' ';
    return strchr("\\`*[]|#~$", *at);
}

void escape_markdown(FILE *stream, const char *text)
{
    text += strspn(text, " ");
    for (const char *at = text; *at; at++) {
        if (*at == '<' || *at == '>' || *at == '&')
            put_xml_character(stream, *at);
        else if (*at == '@') /* the zero-width space keeps a forge from notifying anyone */
            fputs("@&#8203;", stream);
        else
            fprintf(stream, "%s%c", is_markup(text, at) ? "\\" : "", *at);
    }
}

void escape_csv(FILE *stream, const char *text)
{
    const char first = text[strspn(text, " ")];
    const bool formula = first && strchr("=+-@", first);

    if (!formula && !strpbrk(text, "\",;")) {
        fputs(text, stream);
        return;
    }

    char *doubled = text_replace_all(text, "\"", "\"\"");
    fprintf(stream, "\"%s%s\"", formula ? "'" : "", doubled);
    free(doubled);
}

const char *escape_shell(const char *word)
{
    const char *at = word;

    while (*at && (isalnum((unsigned char)*at) || strchr("_-+.,/:=@%", *at)))
        at++;
    if (*word && !*at)
        return word;
    return pool_printf("'%s'", (char *)pool_keep(text_replace_all(word, "'", "'\\''")));
}

const char *escape_shell_words(struct texts words)
{
    struct texts quoted = {0};

    FOR_EACH (word, words)
        *LIST_PUSH(quoted) = escape_shell(*word);
    return texts_join(quoted, " ");
}
