#include "bundle/script.h"

#include "compile/languages.h"
#include "model/libraries.h"
#include "model/metrics.h"
#include "report/escape.h"
#include "support/buffer.h"

#include <inttypes.h>

enum { FEWEST_ITERATIONS = 16, INTERMITTENT_LAUNCHES = 24 };

/* Growth under this share of what was measured counts as fixed. */
static const double LEAST_SHARE = 0.1;

static const char case_begins[] = "# ---- The case ----\n", case_ends[] = "# ---- The same for";

extern const char packed_script[];

static void assign(FILE *stream, const char *name, const char *value)
{
    fprintf(stream, "%s=%s\n", name, escape_shell(value));
}

/* Braces are always quoted, so the quotes can close around a variable in the placeholder's place.
 */
static void put_words(FILE *stream, struct texts words, const char *placeholder,
                      const char *variable)
{
    const char *line = pool_keep(text_replace_all(escape_shell_words(words), placeholder,
                                                  pool_printf("'\"%s\"'", variable)));

    fprintf(stream, "%s%s", *line ? " " : "", line);
}

/* Another library's header may include mpi.h itself. */
static bool needs_mpi(const struct subject *subject)
{
    return texts_contain(subject->run->source->needs, "mpi") ||
           texts_contain(subject->run->source->needs, "mpi4py") ||
           (result_mpi(subject->run) && subject_source_names(subject, "MPI_"));
}

static const char *needs_text(const struct subject *subject)
{
    struct texts needs = {0};

    if (language_is(subject->run->source->name, LANGUAGE_PYTHON))
        return texts_join(subject->run->source->needs, " ");
    FOR_EACH_LIBRARY (spec)
        if (spec->build.links && (library_name_is_mpi(spec->name)
                                      ? needs_mpi(subject)
                                      : texts_contain(subject->run->source->needs, spec->name)))
            *LIST_PUSH(needs) = spec->name;
    return texts_join(needs, " ");
}

/* Whether run.sh links to this file without being told. */
static bool is_supplied(const char *file)
{
    FOR_EACH_LIBRARY (spec)
        FOR_EACH_WORD (start, spec->build.brings)
            if (text_starts_with(file, *start))
                return true;
    return false;
}

static void put_linked(FILE *stream, struct texts linked)
{
    FOR_EACH (file, linked) {
        const char *suffix = strstr(*file, ".so");
        if (!suffix || !text_starts_with(*file, "lib") || is_supplied(*file))
            continue;

        const char *name = *file + strlen("lib");
        fprintf(stream, " %s", escape_shell(pool_printf("-l%.*s", (int)(suffix - name), name)));
    }
}

static void put_flags(FILE *stream, const struct result *run)
{
    fputs("with_own_flags() { \"$@\"", stream);
    /* Where the heap lies decides some bugs. */
    if (run->environment.pie == ANSWER_NO)
        fputs(" -no-pie", stream);
    put_words(stream, run->source->cflags, "{prefix}", "$first_prefix");
    put_words(stream, run->source->libs, "{prefix}", "$first_prefix");
    if (run->source->libs.count == 0)
        put_linked(stream, run->environment.linked);
    fputs("; }\n", stream);
}

/* Whether the packed meter has it. One that no probe feeds is a gauge, unless --watch made it. */
static bool is_metered(const struct subject *subject, const char *metric)
{
    const struct library_spec *library = library_of_metric(metric);

    if (metric_spec_named(metric))
        return !library;
    return subject->has_gauges && !(library && library->probe.counts_handles);
}

/* What grew; or, of a run in which nothing did, all that counted towards its verdict. */
static struct texts metric_lines(const struct subject *subject)
{
    const bool grows = result_shows_growth(subject->run);
    struct texts lines = {0};

    FOR_EACH (metric, subject->run->metrics) {
        const bool is_followed =
            grows ? metric_grows(metric)
                  : metric_is_gated(metric) && !metric->within_capacity && !metric->within_caches;
        const double least = fmax(LEAST_SHARE * metric->slope, metric->floor.value);

        if (is_followed && is_metered(subject, metric->name))
            texts_add(&lines, "%.4g %s", least + metric->suppressed_slope.value, metric->name);
    }
    return lines;
}

/* A run that failed would fail again at its full length, with nothing shown. */
static double iterations_of(const struct result *run)
{
    const double share = run->verdict == VERDICT_FAILED ? 0.5 : 1;
    return fmax(FEWEST_ITERATIONS, floor(share * run->iterations));
}

static void put_case(FILE *stream, const struct subject *subject, const char *source_name)
{
    const struct result *run = subject->run;
    const struct result_library *mpi = result_mpi(run);
    const bool launched =
        result_rank_count(run) > 1 || (needs_mpi(subject) && run->environment.launcher.count > 0);
    const bool intermittent =
        run->launches.growing > 0 && run->launches.growing < run->launches.total;

    assign(stream, "source_file", source_name);
    assign(stream, "language", language_of(run->source->name)->name);
    assign(stream, "needs", needs_text(subject));
    assign(stream, "mpi", mpi ? mpi->name : "");
    fprintf(stream, "ranks=%d\niterations=%.0f\nlaunches=%d\nquarantine=%" PRId64 "\n",
            launched ? result_rank_count(run) : 0, iterations_of(run),
            intermittent ? INTERMITTENT_LAUNCHES : 1, run->options.quarantine);
    assign(stream, "repeat", run->options.repeat ? "yes" : "");
    fputs("# A line for each metric: the least growth per iteration that counts, and its name.\n",
          stream);
    assign(stream, "metrics", texts_join(metric_lines(subject), "\n"));
    if (!language_is(run->source->name, LANGUAGE_PYTHON))
        put_flags(stream, run);
    fputs("with_own_arguments() { \"$@\"", stream);
    put_words(stream, run->source->arguments, COUNT_PLACEHOLDER, "$iterations");
    fputs("; }\n", stream);

    /* Their names were checked when the result was scrubbed. */
    FOR_EACH (setting, run->environment.settings) {
        fprintf(stream, "[ -n \"${%s+set}\" ] || export ", setting->name);
        assign(stream, setting->name, setting->text);
    }
}

const char *script_text(const struct subject *subject, const char *source_name)
{
    const char *own_part = strstr(packed_script, case_begins) + strlen(case_begins);
    struct buffer script;
    FILE *stream = buffer_open(&script);

    fwrite(packed_script, 1, (size_t)(own_part - packed_script), stream);
    put_case(stream, subject, source_name);
    fputs(strstr(own_part, case_ends), stream);
    return pool_keep(buffer_close(&script));
}

struct texts script_caveats(const struct subject *subject)
{
    const bool follows_any = metric_lines(subject).count > 0;
    struct texts caveats = {0};

    if (!subject->run->options.repeat && !subject_calls_mark(subject, "tick"))
        texts_add(&caveats, "The source never calls memslope_tick(), which run.sh needs at the end "
                            "of each iteration.");
    if (subject->run->verdict == VERDICT_FAILED)
        texts_add(&caveats, "The measured run failed, so run.sh stops at half its iterations.");
    FOR_EACH (metric, subject->run->metrics) {
        if (metric_grows(metric) && !follows_any)
            texts_add(&caveats, "run.sh cannot follow %s: only memslope counts it.", metric->name);
        else if (metric_grows(metric) && metric->sharpened)
            texts_add(&caveats,
                      "The growth of %s showed in its stacks, but other stacks may hide it from "
                      "run.sh.",
                      metric->name);
    }

    struct texts flags = texts_from(subject->run->source->cflags, 0);
    texts_add_all(&flags, subject->run->source->libs);
    FOR_EACH (word, flags)
        if (language_of(*word) && !strstr(*word, "{prefix}"))
            texts_add(&caveats, "run.sh also compiles %s, which is not packed.", *word);
    return caveats;
}
