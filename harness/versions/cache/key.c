#include "versions/cache/key.h"

#include "support/files.h"
#include "support/map.h"
#include "support/memory.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_CONTENT = 64 << 20, MAX_DEPTH = 8 };

static const char *const login_variables[] = {
    "_",     "PWD",   "OLDPWD",  "SHLVL",     "*TERM*",    "COLUMNS",    "LINES",    "NO_COLOR",
    "SSH_*", "XDG_*", "TMUX*",   "STY",       "WINDOW*",   "DISPLAY",    "DBUS_*",   "GPG_TTY",
    "PS1",   "*_PID", "VSCODE*", "LS_COLORS", "*SESSION*", "SLURM_JOB*", "PBS_JOB*", "TMPDIR",
};

uint64_t key_mix_stamp(uint64_t key, const char *path)
{
    struct stat status;

    key = map_mix_text(key, path);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return key;
    key = map_mix(key, (uint64_t)status.st_size);
    return map_mix(map_mix(key, (uint64_t)status.st_mtim.tv_sec), (uint64_t)status.st_mtim.tv_nsec);
}

uint64_t key_mix_file(uint64_t key, const char *path)
{
    struct stat status;
    size_t size;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return key;

    char *content = status.st_size <= MAX_CONTENT ? file_read(path, MAX_CONTENT, &size) : NULL;
    if (!content)
        return key_mix_stamp(key, path);
    for (size_t at = 0; at < size; at += sizeof key) {
        uint64_t word = 0;
        memcpy(&word, content + at, size - at < sizeof word ? size - at : sizeof word);
        key = map_mix(key, word);
    }
    free(content);
    return map_mix(key, size);
}

uint64_t key_mix_folder(uint64_t key, const char *folder)
{
    struct string_list files = {0};

    folder_list(folder, "", &files);
    for (size_t i = 0; i < files.count; i++)
        key = key_mix_stamp(key, files.items[i]);
    string_list_free(&files);
    return key;
}

static uint64_t mix_tree(uint64_t key, const char *path, int depth)
{
    struct string_list entries = {0};

    if (depth < MAX_DEPTH && strcmp(basename(path), "__pycache__") != 0)
        folder_list(path, "", &entries);
    for (size_t i = 0; i < entries.count; i++)
        key = mix_tree(key, entries.items[i], depth + 1);
    string_list_free(&entries);
    return text_ends_with(path, ".py") || text_ends_with(path, ".so") ? key_mix_stamp(key, path)
                                                                      : key;
}

uint64_t key_mix_package(uint64_t key, const char *path)
{
    return mix_tree(key, path, 0);
}

uint64_t key_mix_word(uint64_t key, const char *word)
{
    const char *equals = strchr(word, '=');

    key = key_mix_file(map_mix_text(key, word), word);
    return equals ? key_mix_file(key, equals + 1) : key;
}

uint64_t key_mix_words(uint64_t key, struct texts words)
{
    FOR_EACH (word, words)
        key = key_mix_word(key, *word);
    return map_mix(key, words.count);
}

uint64_t key_mix_options(uint64_t key, const struct measure_options *options)
{
    for (const struct option_spec *spec = measure_option_specs; spec->name; spec++) {
        uint64_t number = 0;

        if (spec->type == OPTION_TEXT || option_is_list(spec))
            key = key_mix_words(key, option_values(spec, options));
        else /* as it is, since option_values() rounds */
            memcpy(&number, option_member(spec, options), option_member_size(spec));
        key = map_mix(key, number);
    }
    return key;
}

static bool describes_login(const char *setting)
{
    char *name = xstrndup(setting, strcspn(setting, "="));
    bool matches = false;

    for (size_t i = 0; i < COUNT_OF(login_variables) && !matches; i++)
        matches = fnmatch(login_variables[i], name, 0) == 0;
    free(name);
    return matches;
}

uint64_t key_mix_environment(uint64_t key)
{
    uint64_t sum = 0; /* so that their order does not count */

    for (char **setting = environ; *setting; setting++)
        if (!describes_login(*setting))
            sum += map_mix_text(0, *setting);
    return map_mix(key, sum);
}

uint64_t key_mix_self(uint64_t key)
{
    char *helpers = path_of_helper(".");

    key = key_mix_stamp(key, "/proc/self/exe");
    if (helpers)
        key = key_mix_folder(key, helpers);
    free(helpers);
    return key;
}
