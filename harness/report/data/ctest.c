#include "report/report.h"
#include "support/buffer.h"
#include "support/files.h"
#include "support/map.h"
#include "support/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

/* CTest's own variables would not do: every descendant has them, a test script's children too. */
static bool started_by_ctest(void)
{
    const char *chosen = getenv("MEMSLOPE_CTEST");

    if (chosen && *chosen)
        return strcmp(chosen, "0") != 0;

    char name[16] = "";
    FILE *file = fopen(pool_printf("/proc/%d/comm", (int)getppid()), "re");
    const bool found = file && fgets(name, sizeof name, file) && text_starts_with(name, "ctest");
    if (file)
        fclose(file);
    return found;
}

/* Only then does CTest read the tags. Its variable for that is not set by -T in older releases. */
static bool is_for_dashboard(void)
{
    static const char *const options[] = {
        "-T", "-D", "-M", "-S", "--test-action", "--dashboard", "--test-model", "--script"};
    FILE *words = fopen(pool_printf("/proc/%d/cmdline", (int)getppid()), "re");
    bool found = getenv("MEMSLOPE_CTEST") || getenv("DASHBOARD_TEST_FROM_CTEST");
    char *word = NULL;

    for (size_t size = 0; words && getdelim(&word, &size, '\0', words) > 0;)
        for (size_t i = 0; i < COUNT_OF(options); i++)
            found |= text_starts_with(word, options[i]);
    free(word);
    if (words)
        fclose(words);
    return found;
}

/* CTest decodes no entities, so markup cannot be escaped: it is replaced. */
static const char *made_plain(const char *text, const char *allowed)
{
    char *plain = pool_printf("%s", text);

    for (char *at = plain; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(allowed, *at))
            *at = '_';
    return plain;
}

static void put_measurement(FILE *stream, const char *type, const char *name, const char *value)
{
    fprintf(stream, "<CTestMeasurement type=\"%s\" name=\"%s\">%s</CTestMeasurement>", type,
            made_plain(name, " .-"), made_plain(value, " .+-"));
}

static void put_figure(FILE *stream, const char *metric, const char *name, double value)
{
    put_measurement(stream, "numeric/double", pool_printf("%s %s", metric, name),
                    pool_printf("%.15g", value));
}

/* The same for each run of a test, and different for tests that share a program and a folder. */
static const char *report_name(const struct result *result)
{
    FILE *own_words = fopen("/proc/self/cmdline", "re");
    const char *program = result->command.count ? basename(result->command.items[0]) : "report";
    uint64_t key = 0;

    for (int byte; own_words && (byte = fgetc(own_words)) != EOF;)
        key = map_mix(key, (uint64_t)byte);
    if (own_words)
        fclose(own_words);
    return made_plain(pool_printf("memslope-%.64s-%08x.html", program, (unsigned)(key ^ key >> 32)),
                      ".-");
}

/* Returns its path, or NULL. */
static const char *write_report(FILE *stream, const struct result *result)
{
    struct result_file file = {"result", .run = result};
    const char *name = report_name(result), *path = NULL;
    const char *error = pool_printf("%s", error_message()); /* it may have yet to be printed */
    struct buffer page;

    html_write(buffer_open(&page), (struct result_files){&file, .count = 1});
    pool_keep(buffer_close(&page));
    if (file_replace(name, page.text, page.size) == 0 && (path = pool_keep(realpath(name, NULL))))
        fprintf(stream, "HTML report: %s\n", path);
    else
        fprintf(stream, "No HTML report is attached: %s\n", error_message());
    error_set("%s", error);
    return path;
}

/* On one line, since CTest shows them with a failing test's output. */
static void put_tags(FILE *stream, const struct result *result, const char *report)
{
    put_measurement(stream, "text/string", "verdict", verdict_words[result->verdict]);
    if (result->baseline)
        put_measurement(stream, "text/string", "baseline",
                        outcome_words[result->baseline->outcome]);
    FOR_EACH (metric, result->metrics) {
        /* Probes add dozens of counters, and a dashboard has no use for those that stay at 0. */
        if (metric_has_unit(metric, "count") && metric->verdict == VERDICT_FLAT)
            continue;
        put_figure(stream, metric->name, "slope", metric->slope);
        put_figure(stream, metric->name, "retained", metric->retained);
    }
    if (report)
        fprintf(stream,
                "<CTestMeasurementFile type=\"file\" name=\"memslope report\">%s"
                "</CTestMeasurementFile>",
                report);
    fputc('\n', stream);
}

void ctest_announce(FILE *stream, const struct result *result)
{
    if (!started_by_ctest())
        return;

    const char *report = result_needs_attention(result) ? write_report(stream, result) : NULL;
    if (is_for_dashboard())
        put_tags(stream, result, report);
}
