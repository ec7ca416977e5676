#include "record/group_name.h"

#include "support/text.h"

#include <string.h>

#define DIGITS "0123456789"
#define LOWER  "abcdefghijklmnopqrstuvwxyz"
#define UPPER  "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { RANDOM_LENGTH = 6, EXTENSION_LENGTH = 4 }; /* mkstemp()'s suffix; "hdf5" */

/* The segments of MPIs and their transports. What follows varies by job, and so may the folder. */
static const char *const segment_prefixes[] = {
    "ucx_shm_posix_", "vader_segment.", "sm_segment.", "open_mpi.", "mpich_shar_tmp",
    "mpich_shm",      "psm2_shm.",      "psm3_shm.",   "fi_shm_",   "nccl-",
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static void append(char text[static GROUP_NAME_SIZE], const char *more, size_t length)
{
    const size_t used = strlen(text), room = GROUP_NAME_SIZE - 1 - used;

    length = length < room ? length : room;
    memcpy(text + used, more, length);
    text[used + length] = '\0';
}

static void name_kind(struct group_name *group, const char *kind, size_t length, const char *end)
{
    *group->pattern = '\0';
    append(group->pattern, kind, length);
    append(group->pattern, end, strlen(end));
    memcpy(group->exact, group->pattern, sizeof group->exact);
}

/* Letters after a digit, or capitals among small letters. */
static bool looks_random(const char *word, size_t length)
{
    const bool all_capitals = strspn(word, UPPER DIGITS) == length;

    if (length < RANDOM_LENGTH)
        return false;
    if (strspn(word, DIGITS "abcdef") == length)
        return true;
    for (size_t i = 1; i < length; i++)
        if ((is_digit(word[i - 1]) && !is_digit(word[i])) ||
            (!all_capitals && strchr(UPPER, word[i])))
            return true;
    return false;
}

static void fold_word(char pattern[static GROUP_NAME_SIZE], const char *word, size_t length)
{
    if (looks_random(word, length)) {
        append(pattern, "*", 1);
        return;
    }
    for (size_t i = 0; i < length; i++)
        if (!is_digit(word[i]))
            append(pattern, word + i, 1);
        else if (i == 0 || !is_digit(word[i - 1]))
            append(pattern, "*", 1);
}

static void fold_path(struct group_name *group)
{
    const char *at = group->exact;

    *group->pattern = '\0';
    for (char before = '\0'; *at; before = at[-1]) {
        size_t length = strspn(at, LOWER UPPER DIGITS);
        const bool is_extension =
            before == '.' && !at[length] && length <= EXTENSION_LENGTH && !is_digit(*at);

        if (before == '/' && text_starts_with(at, "tmp") && length > 3) {
            length = strspn(at, LOWER UPPER DIGITS "_"); /* Python's suffixes have these too */
            append(group->pattern, "tmp*", 4);
        } else if (length == 0 || is_extension) {
            length += length == 0;
            append(group->pattern, at, length);
        } else {
            fold_word(group->pattern, at, length);
        }
        at += length;
    }
}

static void name_file(const char *path, struct group_name *group)
{
    const char *slash = strrchr(path, '/'), *deleted = strstr(path, " (deleted)");

    for (size_t i = 0; slash && i < sizeof segment_prefixes / sizeof *segment_prefixes; i++) {
        if (text_starts_with(slash + 1, segment_prefixes[i])) {
            name_kind(group, segment_prefixes[i], strlen(segment_prefixes[i]), "*");
            return;
        }
    }
    path += text_starts_with(path, "/memfd:");

    size_t length = deleted ? (size_t)(deleted - path) : strlen(path);
    *group->exact = '\0';
    if (length >= GROUP_NAME_SIZE) {
        append(group->exact, "...", 3);
        path += length - (GROUP_NAME_SIZE - 4);
        length = GROUP_NAME_SIZE - 4;
    }
    append(group->exact, path, length);
    fold_path(group);
}

static bool is_library(const char *path)
{
    for (const char *at = path; (at = strstr(at, ".so")); at++)
        if (!at[3] || at[3] == ' ' || (at[3] == '.' && is_digit(at[4])))
            return true;
    return false;
}

void group_name_of_mapping(const char *name, struct group_name *group)
{
    if (!*name || text_starts_with(name, "/dev/zero") || text_starts_with(name, "/anon_hugepage"))
        name_kind(group, "", 0, GROUP_ANONYMOUS);
    else if (text_starts_with(name, "/SYSV"))
        name_kind(group, "", 0, "System V");
    else if (is_library(name))
        name_kind(group, "", 0, "shared libraries");
    else
        name_file(name, group);
}

/* "socket:[4711]", "anon_inode:[eventfd]", "anon_inode:inotify", or a path. */
void group_name_of_descriptor(const char *target, struct group_name *group)
{
    if (*target == '/') {
        name_file(target, group);
        return;
    }
    if (text_starts_with(target, "anon_inode:"))
        target += strlen("anon_inode:");
    target += *target == '[';
    name_kind(group, target, strcspn(target, ":]"), "");
}

bool group_name_resembles(const struct group_name *name, const struct group_name *group)
{
    const char *star = strrchr(group->pattern, '*');
    const size_t length = strlen(group->exact);

    if (!star || strlen(name->exact) != length)
        return false;

    const size_t head = (size_t)(star - group->pattern), tail = strlen(star + 1);
    const bool random_part_fits = length >= head + RANDOM_LENGTH + tail;
    return random_part_fits && strncmp(name->pattern, group->pattern, head) == 0 &&
           !strchr(name->pattern + head, '/') && strcmp(name->exact + length - tail, star + 1) == 0;
}
