#include "compile/headers.h"

#include "compile/prefix.h"
#include "launch/words.h"
#include "support/files.h"
#include "support/json.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* More is a third party's tree, such as Boost, which a maintainer has or can install. */
enum { MOST_HEADERS = 1000 };

struct search {
    struct string_list folders;
    struct string_list wanted; /* as they are included; it grows as headers are read */
    json_t *headers;           /* text by that name */
    const json_t *local;       /* those beside the source, which are kept already */
    bool needs[KNOWN_COUNT];
};

/* PREFIX/include, or a folder in it, beside libraries. Its headers belong to their version. */
static bool is_installed(const char *folder)
{
    char *prefix = xasprintf("%s/", folder);
    bool installed = false;

    for (char *at = prefix; !installed && (at = strstr(at, "/include/")); at++) {
        struct string_list libraries = {0};
        *at = '\0';
        prefix_library_names(prefix, &libraries);
        *at = '/';
        installed = libraries.count > 0;
        string_list_free(&libraries);
    }
    free(prefix);
    return installed;
}

/* What the option at that word is given, joined to it or as the next word; NULL for another. */
static const char *value_of(char *const *word, const char *option)
{
    if (!text_starts_with(*word, option))
        return NULL;
    return (*word)[strlen(option)] ? *word + strlen(option) : word[1];
}

static void list_folders(const char *cflags, struct string_list *folders)
{
    static const char *const options[] = {"-iquote", "-I", "-isystem", "-idirafter"};
    struct string_list words = {0};

    words_split(cflags, &words);
    for (size_t i = 0; i < COUNT_OF(options); i++) { /* the order in which they are searched */
        for (char **word = words.items; word && *word; word++) {
            const char *given = value_of(word, options[i]);
            char *folder = given ? realpath(given, NULL) : NULL;
            if (folder && !is_installed(folder))
                string_list_add(folders, folder);
            free(folder);
        }
    }
    string_list_free(&words);
}

static void note_includes(struct search *search, const struct case_file *file)
{
    string_list_add_all(&search->wanted, &file->headers);
    string_list_add_all(&search->wanted, &file->uncertain);
    for (enum known_id id = 0; id < KNOWN_COUNT; id++)
        search->needs[id] |= case_file_needs(file, id) == NEED_YES;
}

/* With the headers that it finds beside itself. */
static void keep(struct search *search, const char *name, const char *path)
{
    struct case_file header;

    if (case_file_read(&header, path) == 0) {
        json_t *json = case_file_json(&header), *text;
        const int folder_length = (int)(basename(name) - name);
        const char *neighbour;

        json_object_set(search->headers, name, json_object_get(json, "text"));
        json_object_foreach (header.local_headers, neighbour, text) {
            char *key = xasprintf("%.*s%s", folder_length, name, neighbour);
            json_object_set(search->headers, key, text);
            free(key);
        }
        note_includes(search, &header);
        json_decref(json);
    }
    case_file_free(&header);
}

static void look_for(struct search *search, const char *name)
{
    bool found = json_object_get(search->headers, name) || json_object_get(search->local, name) ||
                 known_header(name) || strcmp(name, "memslope.h") == 0;

    for (size_t i = 0; i < search->folders.count && !found; i++) {
        char *path = xasprintf("%s/%s", search->folders.items[i], name);
        struct stat status;

        found = stat(path, &status) == 0 && S_ISREG(status.st_mode);
        if (found && status.st_size == 0)
            json_object_set_new(search->headers, name, json_string(""));
        else if (found)
            keep(search, name, path);
        free(path);
    }
}

void case_headers_add(json_t *json, const struct case_file *source, const char *cflags)
{
    struct search search = {.headers = json_object(), .local = source->local_headers};

    list_folders(cflags ? cflags : "", &search.folders);
    note_includes(&search, source);
    for (size_t i = 0; i < search.wanted.count && json_object_size(search.headers) < MOST_HEADERS;
         i++)
        look_for(&search, search.wanted.items[i]);
    if (json_object_size(search.headers) > 0) {
        json_t *needs = json_object_get(json, "needs");
        json_array_clear(needs);
        for (enum known_id id = 0; id < KNOWN_COUNT; id++)
            if (search.needs[id])
                json_array_append_new(needs, json_string(known_libraries[id].name));
        json_object_set(json, "searched_headers", search.headers);
    }
    json_decref(search.headers);
    string_list_free(&search.wanted);
    string_list_free(&search.folders);
}
