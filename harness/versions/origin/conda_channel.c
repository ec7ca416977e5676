#include "versions/origin/conda_channel.h"

#include "launch/process.h"
#include "launch/tool.h"
#include "support/files.h"
#include "support/json.h"
#include "versions/cache/cache.h"
#include "versions/progress.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

enum { INDEX_LIFETIME_SECONDS = 24 * 3600, MAX_INDEX = 16 << 20 };

/* In a shell that conda has set up, the names are functions, and only the variables have a path. */
const char *conda_find_client(void)
{
    const char *const names[] = {"micromamba", "mamba", "conda", getenv("MAMBA_EXE"),
                                 getenv("CONDA_EXE")};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = names[i] ? pool_keep(path_find_program(names[i])) : NULL;
        if (path)
            return path;
    }
    error_set("--conda needs micromamba, mamba or conda on the PATH. micromamba is one file and "
              "needs no root: see https://mamba.readthedocs.io (Installation). Or install the "
              "versions some other way, and give each with --prefix");
    return NULL;
}

/* The client has its output even if it fails. */
static int run_client(struct tool *client, const char *action, struct texts arguments)
{
    const char *path = conda_find_client();

    if (!path)
        return -1;
    client->words = TEXTS_OF(path, action, "--override-channels", "-c", "conda-forge");
    texts_add_all(&client->words, arguments);

    const int result = tool_run(client);
    if (process_interrupt())
        return error_set("interrupted");
    if (result == 0 && client->status != 0)
        return error_set("%s %s failed: %s", basename(path), action,
                         tool_telling_line(client->output));
    return result;
}

int conda_create(const char *prefix, struct texts specs)
{
    struct texts arguments = TEXTS_OF("-y", "-q", "-p", prefix);

    texts_add_all(&arguments, specs);
    return run_client(&(struct tool){0}, "create", arguments);
}

int conda_check_name(const char *what, const char *name)
{
    for (const char *at = name; at == name || *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_' && (at == name || !strchr(".-+", *at)))
            return error_set("'%s' is not a conda %s", name, what);
    return 0;
}

/*
 * An index, as the cache keeps it, has an array of builds for each version.
 * micromamba lists under result.pkgs, conda under the name. Warnings may come before or after.
 */
static json_t *parse_index(const char *output, const char *package)
{
    const char *start = *output == '{' ? output : strstr(output, "\n{");
    json_t *reply = start ? json_loads(start, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    json_t *builds = json_object_get(json_object_get(reply, "result"), "pkgs"), *build;
    json_t *index = json_object();
    size_t i;

    json_array_foreach (builds ? builds : json_object_get(reply, package), i, build) {
        const char *name, *version, *variant = "";

        if (json_unpack(build, "{s:s, s:s, s?s}", "name", &name, "version", &version, "build",
                        &variant) != 0 ||
            strcmp(name, package) != 0 || conda_check_name("version", version) != 0)
            continue;
        if (!json_object_get(index, version))
            json_object_set_new(index, version, json_array());
        json_array_append_new(json_object_get(index, version), json_string(variant));
    }
    json_decref(reply);
    return index;
}

static json_t *search_channel(const char *package)
{
    struct tool client = {0};

    progress_say("asking conda-forge for the versions of %s", package);
    if (run_client(&client, "search", TEXTS_OF("--json", package)) != 0 &&
        !(client.output && strstr(client.output, "PackagesNotFound")))
        return NULL;

    json_t *index = parse_index(client.output, package);
    if (json_object_size(index) > 0)
        return index;
    error_set("conda-forge has no package named %s, or cannot be reached", package);
    json_decref(index);
    return NULL;
}

/* Takes the index. A damaged one gives none, and so is asked for again. */
static struct conda_releases releases_in(json_t *index)
{
    struct conda_releases releases = {0};
    const char *version;
    json_t *builds, *build;
    size_t i;

    json_object_foreach (index, version, builds) {
        struct conda_release release = {.version = pool_printf("%s", version)};

        if (conda_check_name("version", version) != 0 || !json_is_array(builds)) {
            releases.count = 0;
            break;
        }
        json_array_foreach (builds, i, build)
            if (json_is_string(build))
                texts_add(&release.builds, "%s", json_string_value(build));
        *LIST_PUSH(releases) = release;
    }
    json_decref(index);
    return releases;
}

/* An old list will do where the channel cannot be reached, as on a compute node. */
struct conda_releases conda_list_releases(const char *package)
{
    const char *path = cache_path(CACHE_CONDA, pool_printf("%s.json", package));
    struct stat status = {0};
    const struct conda_releases kept =
        releases_in(path && stat(path, &status) == 0 ? json_read_object(path, MAX_INDEX) : NULL);

    if (!path || (kept.count > 0 && time(NULL) - status.st_mtime <= INDEX_LIFETIME_SECONDS))
        return kept;

    json_t *index = search_channel(package);
    if (index) {
        json_write(index, path);
        return releases_in(index);
    }
    if (kept.count > 0 && !process_interrupt())
        progress_say("using an older list of versions: %s", error_message());
    return kept;
}
