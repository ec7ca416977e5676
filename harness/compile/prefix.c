#include "compile/prefix.h"

#include "support/files.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const library_suffixes[] = {".so", ".a"};

/* Takes the path, and gives it back only if it exists. */
static char *if_present(char *path)
{
    if (access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

void prefix_library_folders(const char *prefix, struct string_list *folders)
{
    char *wide = if_present(xasprintf("%s/lib64", prefix));
    char *plain = if_present(xasprintf("%s/lib", prefix));

    if (wide)
        string_list_take(folders, wide);
    if (plain) {
        string_list_take(folders, plain);
        folder_list(plain, "-linux-gnu", folders);
    }
    if (!wide && !plain)
        string_list_add(folders, prefix);
}

char *prefix_find_library(const char *prefix, const char *name)
{
    struct string_list folders = {0};
    char *path = NULL;

    prefix_library_folders(prefix, &folders);
    for (size_t i = 0; i < folders.count && !path; i++)
        for (size_t j = 0; j < COUNT_OF(library_suffixes) && !path; j++)
            path = if_present(xasprintf("%s/lib%s%s", folders.items[i], name, library_suffixes[j]));
    string_list_free(&folders);
    return path;
}

char *prefix_find_header(const char *prefix, const char *header)
{
    struct string_list folders = {0};
    char *found = NULL;

    string_list_take(&folders, xasprintf("%s/include", prefix));
    if (folder_list(folders.items[0], "", &folders) != 0)
        string_list_add(&folders, prefix);
    for (size_t i = 0; i < folders.count && !found; i++) {
        char *path = if_present(xasprintf("%s/%s", folders.items[i], header));
        char *standard = i ? if_present(xasprintf("/usr/include/%s", header)) : NULL;

        /* Many a library has a string.h or time.h of its own, in a folder of its own. */
        if (path && !standard)
            found = xstrdup(folders.items[i]);
        free(standard);
        free(path);
    }
    string_list_free(&folders);
    return found;
}

void prefix_library_names(const char *prefix, struct string_list *names)
{
    struct string_list folders = {0}, files = {0};

    prefix_library_folders(prefix, &folders);
    for (size_t i = 0; i < folders.count; i++)
        for (size_t j = 0; j < COUNT_OF(library_suffixes); j++)
            folder_list(folders.items[i], library_suffixes[j], &files);
    for (size_t i = 0; i < files.count; i++) {
        char *name = basename(files.items[i]);
        *strrchr(name, '.') = '\0';
        if (text_starts_with(name, "lib") && !string_list_contains(names, name + strlen("lib")))
            string_list_add(names, name + strlen("lib"));
    }
    string_list_free(&files);
    string_list_free(&folders);
}

bool prefix_holds_library(const char *prefix, const char *path)
{
    struct string_list folders = {0};
    struct stat loaded, own;
    bool holds = text_starts_with(path, prefix) && path[strlen(prefix)] == '/';

    prefix_library_folders(prefix, &folders);
    for (size_t i = 0; i < folders.count && !holds && stat(path, &loaded) == 0; i++) {
        char *twin = xasprintf("%s/%s", folders.items[i], basename(path));
        holds = stat(twin, &own) == 0 && own.st_dev == loaded.st_dev && own.st_ino == loaded.st_ino;
        free(twin);
    }
    string_list_free(&folders);
    return holds;
}
