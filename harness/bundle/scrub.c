#include "bundle/scrub.h"

#include "measure/provenance/settings.h"
#include "support/buffer.h"
#include "support/json.h"

/* "" for any other kind of value. */
static const char *text_of(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

static struct texts texts_in(const json_t *array)
{
    struct texts texts = {0};

    for (size_t i = 0; i < json_array_size(array); i++)
        *LIST_PUSH(texts) = text_of(json_array_get(array, i));
    return texts;
}

static void search_member(struct identity *identity, const char *key, json_t *member)
{
    const char *name;
    json_t *item;

    if (strcmp(key, "host") == 0)
        identity_add_host(identity, text_of(member));
    else if (strcmp(key, "path") == 0)
        identity_add_library(identity, text_of(member));
    else if (strcmp(key, "command") == 0)
        identity_add_program(identity, text_of(json_array_get(member, 0)));
    else if (strcmp(key, "launcher") == 0)
        identity_add_launcher(identity, texts_in(member));
    else if (strcmp(key, "private") == 0)
        json_object_foreach (member, name, item)
            identity_add_private(identity, name, text_of(item));
}

static void search(struct identity *identity, json_t *value)
{
    const char *key;
    json_t *member;
    size_t index;

    identity_add_homes(identity, text_of(value));
    json_array_foreach (value, index, member)
        search(identity, member);
    json_object_foreach (value, key, member) {
        search_member(identity, key, member);
        search(identity, member);
    }
}

struct identity scrub_find_identity(struct result_files files)
{
    struct identity identity = identity_new();

    FOR_EACH (file, files)
        search(&identity, file->stored);
    identity_add_own(&identity);
    return identity;
}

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
        {"verdict", ROLE_OURS},
        {"unit", ROLE_OURS},
        {"outcome", ROLE_OURS},
        {"kind", ROLE_OURS},
        {"shape", ROLE_OURS},
        {"needs", ROLE_OURS},
        {"party", ROLE_OURS},
        {"evidence", ROLE_OURS},
        {"state", ROLE_OURS},
        {"match", ROLE_OURS},
        {"ended_by", ROLE_OURS},
        {"text", ROLE_CODE},
        {"headers", ROLE_CODE},
        {"host", ROLE_NAMES},
        {"hosts", ROLE_NAMES},
        {"file", ROLE_FILE},
        {"suppress", ROLE_FILE},
        {"command", ROLE_WORDS},
        {"arguments", ROLE_WORDS},
        {"launcher", ROLE_WORDS},
        {"cflags", ROLE_WORDS},
        {"details", ROLE_BUILD},
        {"compiled_with", ROLE_DROPPED},
        {"private", ROLE_DROPPED},
        {"settings", ROLE_SETTINGS},
        {"searched_headers", ROLE_CODE},
    };

    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (strcmp(key, roles[i].key) == 0)
            return roles[i].role;
    return ROLE_TEXT;
}

/* Whoever built the library, and where, is no one whom the result could name. */
static const char *without_builder(const char *line)
{
    static const char *const labels[] = {"Configured by", "Configure host", "Uname information",
                                         "Built by", "Built host"};
    const char *label = line + strspn(line, " "), *colon = strchr(line, ':');
    struct buffer clean;

    for (size_t i = 0; colon && i < COUNT_OF(labels); i++)
        if (text_starts_with(label, labels[i]))
            return pool_printf("%.*s: REMOVED", (int)(colon - line), line);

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
    return pool_keep(buffer_close(&clean));
}

static bool is_variable(const char *word, size_t length)
{
    return strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") >= length ||
           (memchr(word, '_', length) && strstr(word, "_MCA_"));
}

/* "--token=abc", "--token abc", and a variable that a launcher is told to set. */
static const char *without_secret(const char *word, const char *previous, bool in_launcher)
{
    const size_t length = strcspn(word, "=");
    const char *name = pool_printf("%.*s", (int)length, word);
    const bool assigns = word[length] && (setting_name_is_secret(name) ||
                                          (in_launcher && is_variable(word, length) &&
                                           !setting_is_public(name, word + length + 1)) ||
                                          (in_launcher && text_starts_with(word, "--export=")));
    const bool follows = !strchr(previous, '=') && setting_name_is_secret(previous) &&
                         (*previous == '-' || in_launcher) && *word != '-';

    if (assigns)
        return pool_printf("%s=REMOVED", name);
    return follows ? "REMOVED" : word;
}

struct place {
    const struct identity *identity;
    const char *key;      /* of the nearest member that holds the value */
    const char *previous; /* the text before it in an array */
    enum role role;
    bool in_source;
};

/* memslope writes only printable text outside a source, but a file may have been edited since. */
static const char *printable(const struct place *place, const char *text)
{
    return place->in_source && place->role == ROLE_CODE ? text : pool_keep(text_printable(text));
}

static const char *prepare(const struct place *place, const char *text)
{
    const bool is_program = strcmp(place->key, "command") == 0 && !*place->previous;

    if (place->role == ROLE_FILE || is_program)
        return basename(text);
    if (place->role == ROLE_WORDS)
        return without_secret(text, place->previous, strcmp(place->key, "launcher") == 0);
    return place->role == ROLE_BUILD ? without_builder(text) : text;
}

static const char *scrub_text(const struct place *place, const char *text)
{
    if (place->role == ROLE_OURS)
        return text;

    const bool lists_hosts = strcmp(place->key, "launcher") == 0 && !strchr(text, '/') &&
                             (strstr(place->previous, "-host") || strstr(text, "-host") ||
                              !strcmp(place->previous, "-H") || !strcmp(place->previous, "-w"));
    const enum text_context context = place->role == ROLE_CODE ? IN_CODE : IN_TEXT;
    return identity_remove(place->identity, prepare(place, text),
                           place->role == ROLE_NAMES || lists_hosts ? IN_NAMES : context);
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
            place->role == ROLE_SETTINGS && !setting_is_public(key, text_of(member));
        if (role == ROLE_DROPPED || is_unlisted)
            continue;

        const size_t mark = pool_mark();
        const char *name = named ? identity_remove(place->identity, key, IN_CODE) : key;
        const struct place inner = {place->identity, named ? "" : key, "", role,
                                    place->in_source || strcmp(key, "source") == 0};
        json_object_set_new(copy, printable(place, name), scrub(inner, member));
        pool_release(mark);
    }
    return copy;
}

static json_t *scrub(struct place place, const json_t *value)
{
    if (json_is_string(value))
        return json_string(printable(&place, scrub_text(&place, text_of(value))));
    if (json_is_object(value))
        return scrub_object(&place, value);
    if (!json_is_array(value))
        return json_deep_copy(value);

    json_t *copy = json_array(), *element;
    size_t index;
    json_array_foreach (value, index, element) {
        /* The names of open files that did not multiply are nobody's business. */
        if (strcmp(place.key, "by_name") == 0 &&
            json_number_value(json_object_get(element, "retained")) <= 0)
            continue;
        json_array_append_new(copy, scrub(place, element));
        if (json_string_length(element) > 0)
            place.previous = json_string_value(element);
    }
    return copy;
}

int scrub_files(const struct identity *identity, struct result_files files,
                struct result_files *clean)
{
    struct map *names = lookup_new();

    FOR_EACH (file, files) {
        json_t *stored = scrub((struct place){identity, "", "", ROLE_TEXT, false}, file->stored);
        struct result_file *copy = LIST_PUSH(*clean);

        if (result_file_from_json(json_keep(stored), copy) != 0)
            return error_prefix("%s, once scrubbed", file->name);
        copy->name = identity_remove(identity, file->name, IN_TEXT);
        while (!lookup_add(names, copy->name, file))
            copy->name = pool_printf("%s (%zu)", copy->name, clean->count);
    }
    return 0;
}

const char *scrubbed_file_text(const struct result_file *file)
{
    return pool_keep(json_file_text(file->stored));
}

const char *scrubbed_run_text(const struct result_file *file)
{
    return pool_keep(
        json_file_text(file->scan ? json_object_get(file->stored, "result") : file->stored));
}
