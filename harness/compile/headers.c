#include "compile/headers.h"

#include "compile/prefix.h"

#include <stdlib.h>
#include <sys/stat.h>

/* More is a third party's tree, such as Boost, which a maintainer has or can install. */
enum { MOST_HEADERS = 1000 };

struct header_walk {
    struct result_source *source;
    struct texts folders;
    struct texts wanted;    /* as they are included; it grows as headers are read */
    struct case_file whole; /* has all that the case or a header includes for certain */
};

/* PREFIX/include, or a folder in it, beside libraries. Its headers belong to their version. */
static bool is_installed(const char *folder)
{
    const char *path = pool_printf("%s/", folder);

    for (const char *at = path; (at = strstr(at, "/include/")); at++)
        if (prefix_library_names(pool_printf("%.*s", (int)(at - path), path)).count > 0)
            return true;
    return false;
}

/* What the option at that word is given, joined to it or as the next word; NULL for another. */
static const char *value_of(struct texts words, size_t index, const char *option)
{
    const char *word = words.items[index];

    if (!text_starts_with(word, option))
        return NULL;
    if (word[strlen(option)])
        return word + strlen(option);
    return index + 1 < words.count ? words.items[index + 1] : NULL;
}

static struct texts searched_folders(struct texts cflags)
{
    static const char *const options[] = {"-iquote", "-I", "-isystem", "-idirafter"};
    struct texts folders = {0};

    for (size_t i = 0; i < COUNT_OF(options); i++) { /* the order in which they are searched */
        for (size_t word = 0; word < cflags.count; word++) {
            const char *given = value_of(cflags, word, options[i]);
            const char *folder = given ? pool_keep(realpath(given, NULL)) : NULL;
            if (folder && !is_installed(folder))
                *LIST_PUSH(folders) = folder;
        }
    }
    return folders;
}

static void note_includes(struct header_walk *walk, const struct case_file *file)
{
    texts_add_all(&walk->wanted, file->headers);
    texts_add_all(&walk->wanted, file->uncertain);
    texts_add_all(&walk->whole.headers, file->headers);
}

/* With the headers that it finds beside itself. */
static void keep(struct header_walk *walk, const char *name, const char *path)
{
    struct named_texts *kept = &walk->source->searched_headers;
    const int folder_length = (int)(basename(name) - name);
    struct case_file header;

    if (case_file_read(&header, path) != 0)
        return;
    named_text_set(kept, name, header.text);
    FOR_EACH (neighbour, header.local_headers)
        named_text_set(kept, pool_printf("%.*s%s", folder_length, name, neighbour->name),
                       neighbour->text);
    note_includes(walk, &header);
}

static void look_for(struct header_walk *walk, const char *name)
{
    struct result_source *source = walk->source;

    if (named_text(source->searched_headers, name) || named_text(source->headers, name) ||
        header_is_known(name))
        return;
    FOR_EACH (folder, walk->folders) {
        const char *path = pool_printf("%s/%s", *folder, name);
        struct stat status;

        if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        if (status.st_size == 0)
            named_text_set(&source->searched_headers, name, "");
        else
            keep(walk, name, path);
        return;
    }
}

void headers_gather(struct result_source *source, const struct case_file *file)
{
    struct header_walk walk = {source, .folders = searched_folders(source->cflags)};

    if (language_is(file->path, LANGUAGE_PYTHON)) {
        source->needs = file->imports;
        return;
    }
    note_includes(&walk, file);
    for (size_t i = 0; i < walk.wanted.count && source->searched_headers.count < MOST_HEADERS; i++)
        look_for(&walk, walk.wanted.items[i]);
    FOR_EACH_LIBRARY (library)
        if (case_file_needs(&walk.whole, library) == NEED_YES)
            *LIST_PUSH(source->needs) = library->name;
}
