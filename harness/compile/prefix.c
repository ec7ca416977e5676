#include "compile/prefix.h"

#include "support/files.h"

#include <sys/stat.h>
#include <unistd.h>

static const char *const library_suffixes[] = {".so", ".a"};

static const char *if_present(const char *folder, const char *name)
{
    const char *path = pool_printf("%s/%s", folder, name);

    return access(path, F_OK) == 0 ? path : NULL;
}

static int add_entries(struct texts *paths, const char *folder, const char *suffix)
{
    struct string_list entries = {0};
    const int result = folder_list(folder, suffix, &entries);

    texts_add_all(paths, texts_of_list(&entries));
    string_list_free(&entries);
    return result;
}

struct texts prefix_library_folders(const char *prefix)
{
    const char *wide = if_present(prefix, "lib64"), *plain = if_present(prefix, "lib");
    struct texts folders = {0};

    if (wide)
        *LIST_PUSH(folders) = wide;
    if (plain) {
        *LIST_PUSH(folders) = plain;
        add_entries(&folders, plain, "-linux-gnu");
    }
    return folders.count ? folders : TEXTS_OF(prefix);
}

struct texts prefix_library_files(const char *prefix, const char *below, const char *suffix)
{
    const struct texts folders = prefix_library_folders(prefix);
    struct texts files = {0};

    FOR_EACH (folder, folders)
        add_entries(&files, pool_printf("%s%s", *folder, below), suffix);
    return files;
}

const char *prefix_find_library(const char *prefix, const char *name)
{
    const struct texts folders = prefix_library_folders(prefix);
    const char *path = NULL;

    FOR_EACH (folder, folders)
        for (size_t i = 0; i < COUNT_OF(library_suffixes) && !path; i++)
            path = if_present(*folder, pool_printf("lib%s%s", name, library_suffixes[i]));
    return path;
}

const char *prefix_find_header(const char *prefix, const char *header)
{
    const char *include = pool_printf("%s/include", prefix);
    struct texts folders = {0};

    if (if_present(include, header))
        return include;
    /* Many a library has a string.h or time.h of its own, in a folder of its own. */
    if (if_present("/usr/include", header))
        return NULL;
    if (add_entries(&folders, include, "") != 0)
        *LIST_PUSH(folders) = prefix;
    FOR_EACH (folder, folders)
        if (if_present(*folder, header))
            return *folder;
    return NULL;
}

struct texts prefix_library_names(const char *prefix)
{
    const struct texts folders = prefix_library_folders(prefix);
    struct texts files = {0}, names = {0};

    FOR_EACH (folder, folders)
        for (size_t i = 0; i < COUNT_OF(library_suffixes); i++)
            add_entries(&files, *folder, library_suffixes[i]);
    FOR_EACH (file, files) {
        char *name = pool_printf("%s", basename(*file));

        *strrchr(name, '.') = '\0';
        if (text_starts_with(name, "lib"))
            texts_add_once(&names, name + strlen("lib"));
    }
    return names;
}

bool prefix_holds_library(const char *prefix, const char *path)
{
    const struct texts folders = prefix_library_folders(prefix);
    struct stat loaded, own;

    if (text_starts_with(path, prefix) && path[strlen(prefix)] == '/')
        return true;
    if (stat(path, &loaded) != 0)
        return false;
    FOR_EACH (folder, folders)
        if (stat(pool_printf("%s/%s", *folder, basename(path)), &own) == 0 &&
            own.st_dev == loaded.st_dev && own.st_ino == loaded.st_ino)
            return true;
    return false;
}
