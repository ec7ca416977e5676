#include "report/escape.h"
#include "report/lookup.h"
#include "report/report.h"

static void put_text(FILE *stream, const char *text)
{
    escape_csv(stream, text);
    fputc(',', stream);
}

/* A gauge may use all of its 64 bits. */
static void put_number(FILE *stream, struct optional number, char end)
{
    const double size = fabs(number.value);

    if (number.known)
        fprintf(stream, size >= 1e15 && size <= 0x1p63 ? "%.0f" : "%.15g", number.value);
    fputc(end, stream);
}

static void put_series(FILE *stream, const char *name, const struct result *result)
{
    FOR_EACH (metric, result->metrics) {
        for (size_t i = 0; i < metric->series.iterations.count; i++) {
            put_text(stream, name);
            put_text(stream, metric->name);
            put_number(stream, metric->rank, ',');
            put_number(stream, known(metric->series.iterations.items[i]), ',');
            put_number(stream, known(metric->series.values.items[i]), ',');
            put_text(stream, metric->unit);
            escape_csv(stream, result_step(result));
            fputc('\n', stream);
        }
    }
}

static void put_versions(FILE *stream, const char *name, const struct scan *scan)
{
    FOR_EACH (version, scan->versions) {
        put_text(stream, name);
        put_text(stream, version->version);
        put_text(stream, verdict_words[version->verdict]);
        put_text(stream, version->metric);
        put_text(stream, version->unit);
        put_number(stream, version->slope, '\n');
    }
}

static void put_test(FILE *stream, const char *name, const struct sweep_test *test,
                     const struct sweep_cause *own)
{
    const struct texts fields =
        own ? TEXTS_OF(party_words[own->party], own->cause.library, own->cause.entry,
                       own->cause.function, own->cause.metric, own->unit)
            : TEXTS_OF("", "", "", "", "", "");

    put_text(stream, name);
    put_text(stream, test->name);
    put_text(stream, verdict_words[test->verdict]);
    put_text(stream, test->reason);
    FOR_EACH (field, fields)
        put_text(stream, *field);
    put_number(stream, own ? known(own->cause.slope) : (struct optional){0}, '\n');
}

static void put_tests(FILE *stream, const char *name, const struct sweep *sweep)
{
    const struct map *tests = LOOKUP_OF(sweep->tests);

    FOR_EACH (cause, sweep->causes)
        FOR_EACH (test, cause->tests)
            if (lookup_get(tests, *test))
                put_test(stream, name, lookup_get(tests, *test), cause);
    FOR_EACH (test, sweep->tests)
        if (test->verdict != VERDICT_GROWING)
            put_test(stream, name, test, NULL);
}

void csv_write(FILE *stream, struct result_files files)
{
    bool only_scans = true, only_sweeps = true;

    FOR_EACH (file, files) {
        only_scans = only_scans && file->scan;
        only_sweeps = only_sweeps && file->sweep;
    }
    fputs(
        only_scans ? "result,version,verdict,metric,unit,slope\n"
        : only_sweeps
            ? "result,test,verdict,reason,party,library,entry,function,metric,unit,steepest_slope\n"
            : "result,metric,rank,iteration,value,unit,step\n",
        stream);
    FOR_EACH (file, files) {
        if (only_scans)
            put_versions(stream, file->name, file->scan);
        else if (only_sweeps)
            put_tests(stream, file->name, file->sweep);
        else if (file->run)
            put_series(stream, file->name, file->run);
    }
}
