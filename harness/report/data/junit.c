/* The XML that Ant's JUnit task began, and that GitLab, Jenkins and most other CI systems read. */
#include "report/escape.h"
#include "report/many.h"
#include "report/report.h"
#include "report/summary.h"
#include "report/words/causes.h"

enum ending { ENDING_PASSED, ENDING_FAILURE, ENDING_ERROR, ENDING_SKIPPED, ENDING_COUNT };

/* A case fails just when it fails the command, so a test that cannot be measured is skipped. */
static enum ending ending_of(const struct sweep_test *test)
{
    if (test->needs_attention)
        return verdict_is_decided(test->verdict) ? ENDING_FAILURE : ENDING_ERROR;
    return verdict_is_decided(test->verdict) ? ENDING_PASSED : ENDING_SKIPPED;
}

static void put_attribute(FILE *stream, const char *name, const char *value)
{
    fprintf(stream, " %s=\"", name);
    escape_xml(stream, value);
    fputc('"', stream);
}

static void put_lines(FILE *stream, struct texts lines)
{
    FOR_EACH (line, lines) {
        escape_xml(stream, *line);
        fputc('\n', stream);
    }
}

/* The first is the message. */
static struct texts describe(const struct sweep_test *test, struct leaks leaks)
{
    struct texts lines = texts_from(test->differences, 0);

    FOR_EACH (leak, leaks) {
        if (!texts_contain(leak->items[0]->tests, test->name))
            continue;
        *LIST_PUSH(lines) = leak_sentence(*leak);
        texts_add_all(&lines, leak_details(*leak));
        if (leak_bundle_command(*leak))
            *LIST_PUSH(lines) = leak_bundle_command(*leak);
    }
    if (*test->reason)
        *LIST_PUSH(lines) = test->reason;
    if (lines.count == 0)
        *LIST_PUSH(lines) = verdict_words[test->verdict];
    return lines;
}

static void put_case(FILE *stream, const struct sweep_test *test, struct leaks leaks)
{
    static const char *const tags[] = {"system-out", "failure", "error", "skipped"};
    const enum ending ending = ending_of(test);
    const size_t mark = pool_mark();
    const struct texts lines = describe(test, leaks);

    fputs("<testcase classname=\"memslope\"", stream);
    put_attribute(stream, "name", test->name);
    fprintf(stream, " time=\"%.3f\"><%s", test->seconds, tags[ending]);
    if (ending != ENDING_PASSED)
        put_attribute(stream, "message", lines.items[0]);
    if (ending == ENDING_FAILURE || ending == ENDING_ERROR)
        put_attribute(stream, "type", verdict_words[test->verdict]);
    fputc('>', stream);
    put_lines(stream, lines);
    fprintf(stream, "</%s></testcase>\n", tags[ending]);
    pool_release(mark);
}

static void put_suite(FILE *stream, const char *name, const struct sweep *sweep)
{
    const struct leaks leaks = leaks_of(sweep);
    size_t counts[ENDING_COUNT] = {0};
    double seconds = 0;

    if (sweep->tests.count == 0)
        return;
    FOR_EACH (test, sweep->tests) {
        counts[ending_of(test)]++;
        seconds += test->seconds;
    }
    fputs("<testsuite", stream);
    put_attribute(stream, "name", *name ? name : "memslope");
    fprintf(stream,
            " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.3f\">\n",
            sweep->tests.count, counts[ENDING_FAILURE], counts[ENDING_ERROR],
            counts[ENDING_SKIPPED], seconds);
    FOR_EACH (test, sweep->tests)
        put_case(stream, test, leaks);
    fputs("</testsuite>\n", stream);
}

/* A scan is one case, which passes if it has an answer. */
static struct sweep scans_as_sweep(struct result_files files)
{
    struct sweep scans = {0};

    FOR_EACH (file, files) {
        if (!file->scan)
            continue;

        const bool lacks_answer = result_file_needs_attention(file);
        *LIST_PUSH(scans.tests) = (struct sweep_test){
            file->name, lacks_answer ? VERDICT_INCONCLUSIVE : VERDICT_FLAT,
            .reason = summary_of(file).sentence, .needs_attention = lacks_answer};
    }
    return scans;
}

void junit_write(FILE *stream, struct result_files files)
{
    const struct sweep scans = scans_as_sweep(files);

    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n", stream);
    FOR_EACH (file, files)
        if (file->sweep)
            put_suite(stream, file->name, file->sweep);
    put_suite(stream, "", many_as_sweep(files));
    put_suite(stream, "scans", &scans);
    fputs("</testsuites>\n", stream);
}
