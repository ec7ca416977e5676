#include "bundle/script.h"

#include "compile/source_file.h"
#include "report/escape.h"
#include "report/query.h"
#include "support/buffer.h"
#include "support/json.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_ITERATIONS = 16, INTERMITTENT_LAUNCHES = 24 };

/* Growth under this share of what was measured counts as fixed. */
static const double LEAST_SHARE = 0.1;

static const char case_begins[] = "# ---- The case ----\n", case_ends[] = "# ---- The same for";

extern const char packed_script[];

/* Frees the value. */
static void assign(FILE *stream, const char *name, char *value)
{
    char *quoted = escape_shell(value);

    fprintf(stream, "%s=%s\n", name, quoted);
    free(quoted);
    free(value);
}

/* Braces are always quoted, so the quotes can close around a variable in the placeholder's place.
 */
static void put_words(FILE *stream, const json_t *array, const char *placeholder,
                      const char *variable)
{
    struct string_list words = query_texts(array, 0);
    char *line = escape_shell_words(&words), *expansion = xasprintf("'\"%s\"'", variable);
    char *expanded = text_replace_all(line, placeholder, expansion);

    fprintf(stream, "%s%s", *expanded ? " " : "", expanded);
    free(expanded);
    free(expansion);
    free(line);
    string_list_free(&words);
}

static struct string_list needs_of(const struct evidence *evidence)
{
    static const char *const known[] = {"netcdf", "hdf5_hl", "hdf5", "mpi", "cuda"};
    struct string_list listed = query_texts(json_object_get(evidence->source, "needs"), 0);
    struct string_list needs = {0};

    /* A parallel hdf5.h includes mpi.h itself. */
    if (query_mpi(evidence->finding) && evidence_source_names(evidence, "MPI_"))
        string_list_add(&listed, "mpi");
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (string_list_contains(&listed, known[i]))
            string_list_add(&needs, known[i]);
    string_list_free(&listed);
    return needs;
}

/* The libraries that the program names and run.sh would not add. */
static void put_linked(FILE *stream, const json_t *linked)
{
    static const char *const supplied[] = {
        "libc.",   "libm.",     "libdl.",  "libpthread.", "librt.",   "libstdc++", "libgcc",
        "libhdf5", "libnetcdf", "libmpi",  "libopen-",    "libhwloc", "libucp",    "libucs",
        "libsz",   "libcudart", "libcurl", "libcrypto",   "libcuda."};
    struct string_list names = query_texts(linked, 0);

    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *suffix = strstr(name, ".so");
        bool wanted = suffix && text_starts_with(name, "lib");
        for (size_t j = 0; j < COUNT_OF(supplied); j++)
            wanted = wanted && !text_starts_with(name, supplied[j]);
        if (!wanted)
            continue;

        char *flag = xasprintf("-l%.*s", (int)(suffix - name) - 3, name + 3);
        char *quoted = escape_shell(flag);
        fprintf(stream, " %s", quoted);
        free(quoted);
        free(flag);
    }
    string_list_free(&names);
}

static void put_flags(FILE *stream, const struct evidence *evidence)
{
    const json_t *environment = json_object_get(evidence->finding, "environment");
    const json_t *libs = json_object_get(evidence->source, "libs");

    fputs("with_own_flags() { \"$@\"", stream);
    /* Where the heap lies decides some bugs. */
    if (json_is_false(json_object_get(environment, "pie")))
        fputs(" -no-pie", stream);
    put_words(stream, json_object_get(evidence->source, "cflags"), "{prefix}", "$first_prefix");
    put_words(stream, libs, "{prefix}", "$first_prefix");
    if (json_array_size(libs) == 0)
        put_linked(stream, json_object_get(environment, "linked"));
    fputs("; }\n", stream);
}

/* What grew; or, of a run in which nothing did, all that counted towards its verdict. */
static bool is_followed(const struct evidence *evidence, const json_t *metric)
{
    if (query_shows_growth(evidence->finding))
        return query_metric_grows(metric);
    return !json_is_false(json_object_get(metric, "gated")) &&
           !json_true_at(metric, "within_capacity");
}

static char *metric_lines(const struct evidence *evidence)
{
    struct string_list lines = {0};
    const char *name;
    json_t *metric;

    json_object_foreach (json_object_get(evidence->finding, "metrics"), name, metric) {
        const double least =
            fmax(LEAST_SHARE * json_number_at(metric, "slope"), json_number_at(metric, "floor"));
        if (is_followed(evidence, metric) && evidence_is_metered(evidence, name))
            string_list_take(
                &lines,
                xasprintf("%.4g %s", least + json_number_at(metric, "suppressed_slope"), name));
    }

    char *text = string_list_join(&lines, "\n");
    string_list_free(&lines);
    return text;
}

/* Their names were checked when the result was scrubbed. */
static void put_settings(FILE *stream, const json_t *settings)
{
    const char *name;
    json_t *value;

    json_object_foreach ((json_t *)settings, name, value) {
        fprintf(stream, "[ -n \"${%s+set}\" ] || export ", name);
        assign(stream, name, xstrdup(json_text_at(settings, name)));
    }
}

/* A run that failed would fail again at its full length, with nothing shown. */
static double iterations_of(const json_t *result)
{
    const double share = json_text_is(result, "verdict", "failed") ? 0.5 : 1;
    return fmax(FEWEST_ITERATIONS, floor(share * json_number_at(result, "iterations")));
}

static void put_case(FILE *stream, const struct evidence *evidence, const char *source_name)
{
    const json_t *result = evidence->finding, *launches = json_object_get(result, "launches");
    const json_t *environment = json_object_get(result, "environment");
    const double growing = json_number_at(launches, "growing");
    struct string_list needs = needs_of(evidence);
    const bool launched = query_rank_count(result) > 1 ||
                          (string_list_contains(&needs, "mpi") &&
                           json_array_size(json_object_get(environment, "launcher")) > 0);
    char *metrics = metric_lines(evidence);

    assign(stream, "source_file", xstrdup(source_name));
    assign(stream, "needs", string_list_join(&needs, " "));
    assign(stream, "mpi", xstrdup(json_text_at(query_mpi(result), "name")));
    fprintf(stream, "ranks=%.0f\niterations=%.0f\nlaunches=%d\nquarantine=%.0f\n",
            launched ? query_rank_count(result) : 0, iterations_of(result),
            growing > 0 && growing < json_number_at(launches, "total") ? INTERMITTENT_LAUNCHES : 1,
            json_number_at(json_object_get(result, "options"), "quarantine"));
    fputs("# A line for each metric: the least growth per iteration that counts, and its name.\n",
          stream);
    assign(stream, "metrics", metrics);
    put_flags(stream, evidence);
    fputs("with_own_arguments() { \"$@\"", stream);
    put_words(stream, json_object_get(evidence->source, "arguments"), "{n}", "$iterations");
    fputs("; }\n", stream);
    put_settings(stream, json_object_get(environment, "settings"));
    string_list_free(&needs);
}

char *script_text(const struct evidence *evidence, const char *source_name)
{
    const char *own_part = strstr(packed_script, case_begins) + strlen(case_begins);
    struct buffer script;
    FILE *stream = buffer_open(&script);

    fwrite(packed_script, 1, (size_t)(own_part - packed_script), stream);
    put_case(stream, evidence, source_name);
    fputs(strstr(own_part, case_ends), stream);
    return buffer_close(&script);
}

static void add_unpacked_sources(struct string_list *caveats, const json_t *libs)
{
    struct string_list words = query_texts(libs, 0);

    for (size_t i = 0; i < words.count; i++)
        if (case_file_is_compilable(words.items[i]) && !strstr(words.items[i], "{prefix}"))
            string_list_take(caveats, xasprintf("run.sh also compiles %s, which is not packed.",
                                                words.items[i]));
    string_list_free(&words);
}

struct string_list script_caveats(const struct evidence *evidence)
{
    struct string_list caveats = {0};
    char *followed = metric_lines(evidence);
    const char *name;
    json_t *metric;

    if (!evidence_source_names(evidence, "memslope_tick"))
        string_list_add(&caveats, "The source never calls memslope_tick(), which run.sh needs at "
                                  "the end of each iteration.");
    if (json_text_is(evidence->finding, "verdict", "failed"))
        string_list_add(&caveats,
                        "The measured run failed, so run.sh stops at half its iterations.");
    json_object_foreach (json_object_get(evidence->finding, "metrics"), name, metric) {
        if (query_metric_grows(metric) && !*followed)
            string_list_take(&caveats,
                             xasprintf("run.sh cannot follow %s: only memslope counts it.", name));
        else if (query_metric_grows(metric) && json_true_at(metric, "sharpened"))
            string_list_take(&caveats, xasprintf("The growth of %s showed in its stacks, behind "
                                                 "noise that may hide it from run.sh.",
                                                 name));
    }
    add_unpacked_sources(&caveats, json_object_get(evidence->source, "libs"));
    free(followed);
    return caveats;
}
