#include "versions/conda.h"

#include "compile/log.h"
#include "launch/process.h"
#include "support/files.h"
#include "support/json.h"
#include "support/memory.h"
#include "support/version.h"
#include "versions/cache.h"
#include "versions/progress.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum { INDEX_LIFETIME_SECONDS = 24 * 3600, MAX_INDEX = 16 << 20 };

/* In a shell that conda has set up, the names are functions, and only the variables have a path. */
char *conda_find_client(void)
{
    const char *const names[] = {"micromamba", "mamba", "conda", getenv("MAMBA_EXE"),
                                 getenv("CONDA_EXE")};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *path = names[i] ? path_find_program(names[i]) : NULL;
        if (path)
            return path;
    }
    error_set("--conda needs micromamba, mamba or conda on the PATH. micromamba is one file and "
              "needs no root: see https://mamba.readthedocs.io (Installation). Or install the "
              "versions some other way, and give each with --prefix");
    return NULL;
}

/* Sets `output`, for the caller to free, even if the client fails. */
static int run_client(const char *action, const struct string_list *arguments, char **output)
{
    struct string_list words = {0};
    char *client = conda_find_client();
    struct process_outcome outcome;

    *output = NULL;
    if (!client)
        return -1;
    string_list_take(&words, client);
    string_list_add(&words, action);
    string_list_add(&words, "--override-channels");
    string_list_add(&words, "-c");
    string_list_add(&words, "conda-forge");
    string_list_add_all(&words, arguments);

    const struct process_spec spec = {.argv = words.items, .output = output};
    int result = process_run(&spec, &outcome);
    if (process_interrupt()) {
        result = error_set("interrupted");
    } else if (result == 0 && outcome.status != 0) {
        char *line = log_telling_line(*output);
        result = error_set("%s %s failed: %s", basename(client), action, line);
        free(line);
    }
    string_list_free(&words);
    return result;
}

/* They become a folder's name and a word of a command. */
static int check_name(const char *what, const char *name)
{
    for (const char *at = name; at == name || *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_' && (at == name || !strchr(".-+", *at)))
            return error_set("'%s' is not a conda %s", name, what);
    return 0;
}

int conda_open(struct conda *conda, const char *package, const struct test_case *test)
{
    *conda = (struct conda){xstrdup(strcmp(package, "netcdf") ? package : "libnetcdf"), test, NULL};
    for (char *at = conda->package; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return check_name("package", package);
}

void conda_close(struct conda *conda)
{
    free(conda->package);
    json_decref(conda->index);
    *conda = (struct conda){0};
}

/* micromamba lists under result.pkgs, conda under the name. Warnings may come before or after. */
static json_t *parse_index(const char *output, const char *package)
{
    const char *start = *output == '{' ? output : strstr(output, "\n{");
    json_t *answer = start ? json_loads(start, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    json_t *builds = json_object_get(json_object_get(answer, "result"), "pkgs"), *build;
    json_t *index = json_object();
    size_t i;

    json_array_foreach (builds ? builds : json_object_get(answer, package), i, build) {
        const char *version = json_text_at(build, "version");
        if (!json_text_is(build, "name", package) || check_name("version", version) != 0)
            continue;
        if (!json_object_get(index, version))
            json_object_set_new(index, version, json_array());
        json_array_append_new(json_object_get(index, version),
                              json_text(json_text_at(build, "build")));
    }
    json_decref(answer);
    return index;
}

static json_t *search_channel(const char *package)
{
    struct string_list arguments = {0};
    char *output;
    json_t *index = NULL;

    progress_say("asking conda-forge for the versions of %s", package);
    string_list_add(&arguments, "--json");
    string_list_add(&arguments, package);
    if (run_client("search", &arguments, &output) == 0 ||
        (output && strstr(output, "PackagesNotFound"))) {
        index = parse_index(output, package);
        if (json_object_size(index) == 0) {
            error_set("conda-forge has no package named %s, or cannot be reached", package);
            json_decref(index);
            index = NULL;
        }
    }
    free(output);
    string_list_free(&arguments);
    return index;
}

/* NULL if it is damaged, and so must be asked for again. */
static json_t *read_index(const char *path)
{
    json_t *index = json_read_object(path, MAX_INDEX), *builds;
    bool whole = json_object_size(index) > 0;
    const char *version;

    json_object_foreach (index, version, builds)
        whole = whole && check_name("version", version) == 0 && json_is_array(builds);
    if (whole)
        return index;
    json_decref(index);
    return NULL;
}

/* An old list will do where the channel cannot be reached, as on a compute node. */
static int load_index(struct conda *conda)
{
    if (conda->index)
        return 0;

    char *name = xasprintf("%s.json", conda->package), *path = cache_path(CACHE_CONDA, name);
    struct stat status;
    bool kept = path && stat(path, &status) == 0;

    if (kept)
        conda->index = read_index(path);
    if (path && (!conda->index || time(NULL) - status.st_mtime > INDEX_LIFETIME_SECONDS)) {
        json_t *fresh = search_channel(conda->package);
        if (fresh) {
            json_decref(conda->index);
            conda->index = fresh;
            json_write(fresh, path);
        } else if (conda->index && !process_interrupt()) {
            progress_say("using an older list of versions: %s", error_message());
        }
    }
    free(path);
    free(name);
    return conda->index ? 0 : -1;
}

int conda_list_versions(struct conda *conda, struct string_list *versions)
{
    const char *version;
    json_t *builds;

    if (load_index(conda) != 0)
        return -1;
    json_object_foreach (conda->index, version, builds)
        string_list_add(versions, version);
    version_sort(versions);
    return 0;
}

bool conda_version_matches(const char *version, const char *wanted)
{
    return text_starts_with(version, wanted) && strchr(".", version[strlen(wanted)]);
}

static bool has_build(const struct conda *conda, const char *version, const char *start)
{
    const json_t *build;
    size_t i;

    json_array_foreach (json_object_get(conda->index, version), i, build)
        if (json_is_string(build) && text_starts_with(json_string_value(build), start))
            return true;
    return false;
}

/* The package of the MPI to install, or NULL for a serial case. */
static const char *mpi_package(const struct conda *conda)
{
    const struct test_case *test = conda->test;

    if (strcmp(conda->package, "mpich") == 0 || strcmp(conda->package, "openmpi") == 0)
        return conda->package;
    if (!compile_uses_mpi(&test->source, &test->compile))
        return NULL;
    return test->compile.mpi ? test->compile.mpi : "mpich";
}

/* The other packages that the case needs. */
static void list_companions(const struct conda *conda, struct string_list *packages)
{
    for (enum known_id id = 0; id < KNOWN_COUNT; id++) {
        const char *package = id == KNOWN_MPI ? mpi_package(conda) : known_libraries[id].conda;
        if (package && (id == KNOWN_MPI || case_file_needs(&conda->test->source, id) == NEED_YES) &&
            strcmp(package, conda->package) != 0 && !string_list_contains(packages, package))
            string_list_add(packages, package);
    }
}

static bool has_mpi_builds(const char *package)
{
    return strcmp(package, "hdf5") == 0 || strcmp(package, "libnetcdf") == 0;
}

struct installation {
    struct conda *conda;
    const char *version;
    struct string_list companions;
};

/* conda-forge names its builds nompi_*, mpi_mpich_* and mpi_openmpi_*. Older ones are serial. */
static int add_specs(const struct installation *job, struct string_list *words)
{
    const struct conda *conda = job->conda;
    const char *mpi = mpi_package(conda);
    char *build = mpi ? xasprintf("mpi_%s_", mpi) : xstrdup("nompi");
    bool exists = has_build(conda, job->version, build);
    bool required = mpi && has_mpi_builds(conda->package);

    string_list_take(words, xasprintf("%s ==%s %s*", conda->package, job->version,
                                      exists || required ? build : ""));
    for (size_t i = 0; i < job->companions.count; i++) {
        const char *package = job->companions.items[i];
        string_list_take(words, mpi && has_mpi_builds(package)
                                    ? xasprintf("%s * %s*", package, build)
                                    : xstrdup(package));
    }
    free(build);
    if (required && !exists)
        return error_set("conda-forge has no build of %s %s for %s", conda->package, job->version,
                         mpi);
    return 0;
}

static int install(const char *folder, void *context)
{
    const struct installation *job = context;
    struct string_list words = {0};
    char *output = NULL;

    string_list_add(&words, "-y");
    string_list_add(&words, "-q");
    string_list_add(&words, "-p");
    string_list_add(&words, folder);

    int result = add_specs(job, &words);
    if (result == 0) {
        progress_say("installing %s %s from conda-forge", job->conda->package, job->version);
        result = run_client("create", &words, &output);
    }
    free(output);
    string_list_free(&words);
    return result;
}

static char *resolve_version(struct conda *conda, const char *wanted)
{
    struct string_list versions = {0};
    char *version = NULL;

    if (conda_list_versions(conda, &versions) != 0)
        return NULL;
    if (wanted && string_list_contains(&versions, wanted))
        version = xstrdup(wanted);
    for (size_t i = versions.count; i-- > 0 && !version;)
        if (!wanted || conda_version_matches(versions.items[i], wanted))
            version = xstrdup(versions.items[i]);
    if (!version)
        error_set("conda-forge has no %s %s; its versions run from %s to %s", conda->package,
                  wanted, versions.items[0], versions.items[versions.count - 1]);
    string_list_free(&versions);
    return version;
}

char *conda_install(struct conda *conda, const char *wanted)
{
    if (wanted && check_name("version", wanted) != 0)
        return NULL;

    char *version = resolve_version(conda, wanted);
    if (!version)
        return NULL;

    struct installation job = {conda, version, {0}};
    list_companions(conda, &job.companions);
    char *others = string_list_join(&job.companions, "+");
    char *name = xasprintf("%s-%s%s%s", conda->package, version, *others ? "+" : "", others);
    char *prefix = cache_prefix(CACHE_CONDA, name, install, &job);

    free(name);
    free(others);
    string_list_free(&job.companions);
    free(version);
    return prefix;
}
