#include "bundle/scrub.h"

#include "measure/provenance/settings.h"
#include "support/buffer.h"
#include "support/json.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* How the texts under a member are treated. */
enum role {
    ROLE_TEXT,
    ROLE_OURS,     /* memslope's own words, which a user's name must not change */
    ROLE_CODE,     /* source */
    ROLE_NAMES,    /* a host's name */
    ROLE_FILE,     /* a path of which only the last part matters */
    ROLE_WORDS,    /* a command line */
    ROLE_BUILD,    /* the lines in which a library describes its build */
    ROLE_SETTINGS, /* environment variables */
    ROLE_DROPPED,
};

static enum role role_of(const char *key)
{
    static const struct {
        const char *key;
        enum role role;
    } roles[] = {
        {"verdict", ROLE_OURS},    {"unit", ROLE_OURS},         {"outcome", ROLE_OURS},
        {"kind", ROLE_OURS},       {"shape", ROLE_OURS},        {"needs", ROLE_OURS},
        {"text", ROLE_CODE},       {"headers", ROLE_CODE},      {"host", ROLE_NAMES},
        {"hosts", ROLE_NAMES},     {"file", ROLE_FILE},         {"suppress", ROLE_FILE},
        {"command", ROLE_WORDS},   {"arguments", ROLE_WORDS},   {"launcher", ROLE_WORDS},
        {"cflags", ROLE_WORDS},    {"details", ROLE_BUILD},     {"compiled_with", ROLE_DROPPED},
        {"private", ROLE_DROPPED}, {"settings", ROLE_SETTINGS}, {"searched_headers", ROLE_CODE},
    };

    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (strcmp(key, roles[i].key) == 0)
            return roles[i].role;
    return ROLE_TEXT;
}

/* Whoever built the library, and where, is no one whom the result could name. */
static char *without_builder(const char *line)
{
    static const char *const labels[] = {"Configured by", "Configure host", "Uname information",
                                         "Built by", "Built host"};
    const char *label = line + strspn(line, " "), *colon = strchr(line, ':');
    struct buffer clean;

    for (size_t i = 0; colon && i < COUNT_OF(labels); i++)
        if (text_starts_with(label, labels[i]))
            return xasprintf("%.*s: REMOVED", (int)(colon - line), line);

    /* "Package: Open MPI someone@somewhere Distribution" */
    FILE *stream = buffer_open(&clean);
    for (const char *word = line; *word;) {
        const size_t length = strcspn(word, " "), spaces = strspn(word + length, " ");
        if (memchr(word, '@', length))
            fputs("REMOVED", stream);
        else
            fwrite(word, 1, length, stream);
        fwrite(word + length, 1, spaces, stream);
        word += length + spaces;
    }
    return buffer_close(&clean);
}

static bool is_variable(const char *word, size_t length)
{
    return strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") >= length ||
           (memchr(word, '_', length) && strstr(word, "_MCA_"));
}

/* "--token=abc", "--token abc", and a variable that a launcher is told to set. */
static char *without_secret(const char *word, const char *previous, bool in_launcher)
{
    const size_t length = strcspn(word, "=");
    char *name = xstrndup(word, length);
    const bool assigns = word[length] && (setting_name_is_secret(name) ||
                                          (in_launcher && is_variable(word, length) &&
                                           !setting_is_public(name, word + length + 1)) ||
                                          (in_launcher && text_starts_with(word, "--export=")));
    const bool follows = !strchr(previous, '=') && setting_name_is_secret(previous) &&
                         (*previous == '-' || in_launcher) && *word != '-';
    char *clean = assigns ? xasprintf("%s=REMOVED", name) : xstrdup(follows ? "REMOVED" : word);

    free(name);
    return clean;
}

struct place {
    const struct identity *identity;
    const char *key;      /* of the nearest member that holds the value */
    const char *previous; /* the text before it in an array */
    enum role role;
};

static char *prepare(const struct place *place, const char *text)
{
    const bool is_program = strcmp(place->key, "command") == 0 && !*place->previous;

    if (place->role == ROLE_FILE || is_program)
        return xstrdup(basename(text));
    if (place->role == ROLE_WORDS)
        return without_secret(text, place->previous, strcmp(place->key, "launcher") == 0);
    return place->role == ROLE_BUILD ? without_builder(text) : xstrdup(text);
}

static json_t *scrub_text(const struct place *place, const char *text)
{
    if (place->role == ROLE_OURS)
        return json_string(text);

    const bool lists_hosts = strcmp(place->key, "launcher") == 0 && !strchr(text, '/') &&
                             (strstr(place->previous, "-host") || strstr(text, "-host") ||
                              !strcmp(place->previous, "-H") || !strcmp(place->previous, "-w"));
    char *prepared = prepare(place, text);
    char *clean = place->role == ROLE_NAMES || lists_hosts
                      ? identity_remove_names(place->identity, prepared)
                      : identity_remove(place->identity, prepared, place->role == ROLE_CODE);
    json_t *json = json_string(clean);

    free(clean);
    free(prepared);
    return json;
}

static json_t *scrub(struct place place, const json_t *value);

/* The keys of "metrics" are gauges' names, and those of "headers" are files'. Others are ours. */
static json_t *scrub_object(const struct place *place, const json_t *object)
{
    const bool named = !strcmp(place->key, "metrics") || text_ends_with(place->key, "headers");
    json_t *copy = json_object(), *member;
    const char *key;

    json_object_foreach ((json_t *)object, key, member) {
        const enum role role = named ? place->role : role_of(key);
        const bool is_unlisted =
            place->role == ROLE_SETTINGS && !setting_is_public(key, json_text_at(object, key));
        if (role == ROLE_DROPPED || is_unlisted)
            continue;

        char *name = named ? identity_remove(place->identity, key, true) : xstrdup(key);
        json_object_set_new(
            copy, name, scrub((struct place){place->identity, named ? "" : key, "", role}, member));
        free(name);
    }
    return copy;
}

static json_t *scrub(struct place place, const json_t *value)
{
    if (json_is_string(value))
        return scrub_text(&place, json_string_value(value));
    if (json_is_object(value))
        return scrub_object(&place, value);
    if (!json_is_array(value))
        return json_deep_copy(value);

    json_t *copy = json_array(), *element;
    size_t index;
    json_array_foreach (value, index, element) {
        /* The names of open files that did not multiply are nobody's business. */
        if (strcmp(place.key, "by_name") == 0 && json_number_at(element, "retained") <= 0)
            continue;
        json_array_append_new(copy, scrub(place, element));
        if (json_string_length(element) > 0)
            place.previous = json_string_value(element);
    }
    return copy;
}

json_t *scrub_result(const struct identity *identity, const json_t *result)
{
    return scrub((struct place){identity, "", "", ROLE_TEXT}, result);
}
