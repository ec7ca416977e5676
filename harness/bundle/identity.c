#include "bundle/identity.h"

#include "measure/provenance/provenance.h"
#include "measure/provenance/settings.h"
#include "support/buffer.h"
#include "support/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

enum { SHORTEST_SECRET = 6, LONGEST_SWITCH = 9, SHORTEST_NAME = 3, UNMISTAKABLE_NAME = 8 };

enum private_kind {
    PRIVATE_SECRET,
    PRIVATE_PATH,
    PRIVATE_NAME,
    PRIVATE_COMMON_NAME, /* "root" or "vm": an ordinary word too, so replaced only as a name */
};

struct private_text {
    enum private_kind kind;
    const char *text, *stand_in;
    size_t length;
    struct private_text *next; /* with the same letters, in another case */
};

/* Names of accounts and machines that are also words of C, of a library or of a report. */
static const char common_names[] =
    " admin alpine app array base batch buffer build builder cache centos client cloud cluster code"
    " compute container control core cpu cuda data debian default demo dev developer device docker"
    " fedora file gpu guest hdf hdf5 head heap home host hpc hydra index int lib linux local"
    " localdomain localhost login long loop main master max memslope min mpi mpich name netcdf new"
    " node openmpi rank read report root run runner server shared size slurm spack status sum sys"
    " system test time tmp ubuntu user usr vader value work worker ";

static bool is_common(const char *name)
{
    char *word = xasprintf(" %s ", name);
    const bool common = strlen(name) < SHORTEST_NAME || strcasestr(common_names, word) ||
                        !name[strspn(name, "0123456789")];

    free(word);
    return common;
}

static uint64_t mix_letter(uint64_t key, char letter)
{
    return map_mix(key, (uint64_t)tolower((unsigned char)letter));
}

/* False if it is empty, or known already. */
static bool add(struct identity *identity, enum private_kind kind, const char *text,
                const char *stand_in)
{
    uint64_t key = 0;

    if (!*text)
        return false;
    for (const char *at = text; *at; at++) {
        key = mix_letter(key, *at);
        map_put(identity->prefixes, key, (void *)common_names); /* any pointer but NULL */
    }
    for (const struct private_text *item = map_get(identity->texts, key); item; item = item->next)
        if (strcmp(item->text, text) == 0)
            return false;
    if (kind == PRIVATE_NAME && is_common(text))
        kind = PRIVATE_COMMON_NAME;

    map_put(identity->texts, key,
            POOL_NEW(struct private_text, kind, pool_printf("%s", text), stand_in, strlen(text),
                     map_get(identity->texts, key)));
    return true;
}

/* Hosts stay apart from each other, so that what is said of each node still makes sense. */
void identity_add_host(struct identity *identity, const char *host)
{
    const char *stand_in = pool_printf("HOST%zu", identity->hosts + 1);
    const char *first = pool_printf("%.*s", (int)strcspn(host, "."), host);
    const char *domain = host + strlen(first);

    identity->hosts += add(identity, PRIVATE_NAME, host, stand_in);
    if (*domain && isalpha((unsigned char)*host)) {
        add(identity, PRIVATE_NAME, first, stand_in);
        if (strchr(domain + 1, '.'))
            add(identity, PRIVATE_NAME, domain + 1, "DOMAIN");
    }
}

static void add_path(struct identity *identity, const char *path, const char *stand_in)
{
    static const char *const shared[] = {"/tmp/", "/usr/", "/bin/", "/usr/bin/", "/opt/", "/home/"};
    size_t length = strlen(path);

    while (length > 0 && path[length - 1] == '/')
        length--;

    char *folder = xasprintf("%.*s/", (int)length, path);
    bool is_private = *path == '/' && length > 1;
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        is_private = is_private && strcmp(folder, shared[i]) != 0;
    folder[length] = '\0';
    if (is_private)
        add(identity, PRIVATE_PATH, folder, stand_in);
    free(folder);
}

void identity_add_private(struct identity *identity, const char *name, const char *text)
{
    if (text_starts_with(name, "host"))
        identity_add_host(identity, text);
    else if (text_starts_with(name, "user"))
        add(identity, PRIVATE_NAME, text, "USER");
    else
        add_path(identity, text, text_starts_with(name, "home") ? "/HOME" : ".");
}

/* Anyone's home gives a user's name away: a colleague may have built the library. */
void identity_add_homes(struct identity *identity, const char *text)
{
    static const char *const parents[] = {"/home/", "/Users/"};

    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        for (const char *at = text; (at = strstr(at, parents[i])); at++) {
            const size_t lead = strlen(parents[i]);
            size_t length = lead;
            while (isalnum((unsigned char)at[length]) || (at[length] && strchr("._-", at[length])))
                length++;

            char *home = xstrndup(at, length);
            add_path(identity, home, "/HOME");
            if (strcmp(home + lead, "conda") != 0) /* conda-forge's builds */
                add(identity, PRIVATE_NAME, home + lead, "USER");
            free(home);
        }
    }
}

/* The word after a launcher's --host, or "--host=a:2,b:2". It may name hosts that ran no rank. */
void identity_add_launcher(struct identity *identity, struct texts words)
{
    bool is_list = false;

    FOR_EACH (item, words) {
        const char *word = *item;
        const bool is_option = *word == '-' && !strstr(word, "file") &&
                               (strstr(word, "-host") || strstr(word, "-nodelist") ||
                                !strcmp(word, "-H") || !strcmp(word, "-w"));
        const char *equals = is_option ? strchr(word, '=') : NULL;
        char *rest = pool_printf("%s", equals ? equals + 1 : word);

        for (char *host; (equals || is_list) && (host = strsep(&rest, ","));)
            identity_add_host(identity, strsep(&host, ":["));
        is_list = is_option && !equals;
    }
}

void identity_add_program(struct identity *identity, const char *path)
{
    add_path(identity, pool_keep(path_parent(path)), ".");
}

/* Of /scratch/project/hdf5-1.14/lib/libhdf5.so, only "hdf5-1.14" and what follows is of use. */
void identity_add_library(struct identity *identity, const char *path)
{
    char *folder = pool_printf("%s", path);

    for (int i = 0; i < 3 && strrchr(folder, '/'); i++)
        *strrchr(folder, '/') = '\0';
    if (!text_starts_with(path, "/usr/") && !text_starts_with(path, "/lib"))
        add_path(identity, folder, "/INSTALLED");
}

/* A switch's value, such as "enabled", is no secret whatever its variable is called. */
static bool could_be_secret(const char *value)
{
    const size_t length = strlen(value), letters = strspn(value, "abcdefghijklmnopqrstuvwxyz");

    return length >= SHORTEST_SECRET && !is_common(value) &&
           (letters < length || length > LONGEST_SWITCH);
}

void identity_add_own(struct identity *identity)
{
    const struct named_texts own = provenance_private();

    FOR_EACH (item, own)
        identity_add_private(identity, item->name, item->text);

    /* A shell may have put a secret into an argument. */
    for (char **variable = environ; *variable; variable++) {
        char *value = pool_printf("%s", *variable), *name = strsep(&value, "=");
        if (value && setting_name_is_secret(name) && could_be_secret(value))
            add(identity, PRIVATE_SECRET, value, "REMOVED");
    }
}

static bool is_word(int character)
{
    return isalnum((unsigned char)character);
}

/* "/work" is in "-I/work/include", and in neither "/net/work" nor "/workshop". */
static bool is_path_at(const struct private_text *path, const char *start, const char *at)
{
    const char after = at[path->length];
    const bool follows_flag = at - start >= 2 && at[-2] == '-' && isupper((unsigned char)at[-1]);

    return !is_word(after) && after != '_' && after != '-' &&
           (at == start || !is_word(at[-1]) || follows_flag || strchr(path->text + 1, '/'));
}

static bool is_at(const struct private_text *item, const char *start, const char *at,
                  enum text_context context)
{
    if ((item->kind == PRIVATE_NAME ? strncasecmp : strncmp)(at, item->text, item->length) != 0)
        return false;

    const int before = at > start ? at[-1] : 0, after = (unsigned char)at[item->length];
    const bool whole_word = !is_word(before) && !is_word(after);
    switch (item->kind) {
    case PRIVATE_PATH:
        return is_path_at(item, start, at);
    case PRIVATE_NAME:
        return whole_word || item->length >= UNMISTAKABLE_NAME;
    case PRIVATE_COMMON_NAME: /* root@vm, vader_segment.vm.0 */
        return whole_word && (context == IN_NAMES || before == '@' || after == '@' ||
                              (context == IN_TEXT && before == '.' && after == '.'));
    default:
        return true;
    }
}

/* Its cost does not depend on how many there are: a large job has thousands of hosts. */
static const struct private_text *longest_at(const struct identity *identity, const char *start,
                                             const char *at, enum text_context context)
{
    const struct private_text *longest = NULL;
    uint64_t key = 0;

    for (const char *end = at; *end; end++) {
        key = mix_letter(key, *end);
        if (!map_get(identity->prefixes, key))
            break;

        const struct private_text *item = map_get(identity->texts, key);
        while (item && !is_at(item, start, at, context))
            item = item->next;
        longest = item ? item : longest;
    }
    return longest;
}

/* In one pass, so that no stand-in is itself replaced. */
char *identity_remove(const struct identity *identity, const char *text, enum text_context context)
{
    struct buffer clean;
    FILE *stream = buffer_open(&clean);

    for (const char *at = text; *at;) {
        const struct private_text *item = longest_at(identity, text, at, context);
        if (item)
            fputs(item->stand_in, stream);
        else
            fputc(*at, stream);
        at += item ? item->length : 1;
    }
    return pool_keep(buffer_close(&clean));
}
