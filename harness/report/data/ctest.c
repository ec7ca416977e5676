#include "report/data/data.h"
#include "report/page/pages.h"
#include "report/query.h"
#include "support/buffer.h"
#include "support/files.h"
#include "support/json.h"
#include "support/map.h"
#include "support/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* CTest's own variables would not do: every descendant has them, a test script's children too. */
static bool started_by_ctest(void)
{
    const char *chosen = getenv("MEMSLOPE_CTEST");

    if (chosen && *chosen)
        return strcmp(chosen, "0") != 0;

    char *path = xasprintf("/proc/%d/comm", (int)getppid()), name[16] = "";
    FILE *file = fopen(path, "re");
    const bool found = file && fgets(name, sizeof name, file) && text_starts_with(name, "ctest");
    if (file)
        fclose(file);
    free(path);
    return found;
}

/* CTest decodes no entities, so markup cannot be escaped: it is replaced. Returns the text. */
static char *make_plain(char *text, const char *allowed)
{
    for (char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(allowed, *at))
            *at = '_';
    return text;
}

/* Frees the name and the value. */
static void put_measurement(FILE *stream, const char *type, char *name, char *value)
{
    fprintf(stream, "<CTestMeasurement type=\"%s\" name=\"%s\">%s</CTestMeasurement>\n", type,
            make_plain(name, " .-"), make_plain(value, " .+-"));
    free(name);
    free(value);
}

static void put_metrics(FILE *stream, const json_t *result)
{
    static const char *const members[] = {"slope", "retained"};
    const char *name;
    json_t *metric;

    json_object_foreach (json_object_get(result, "metrics"), name, metric) {
        /* Probes add dozens of counters, and a dashboard has no use for those that stay at 0. */
        if (json_text_is(metric, "unit", "count") && json_text_is(metric, "verdict", "flat"))
            continue;
        for (size_t i = 0; i < COUNT_OF(members); i++)
            put_measurement(stream, "numeric/double", xasprintf("%s %s", name, members[i]),
                            xasprintf("%.15g", json_number_at(metric, members[i])));
    }
}

/* The same for each run of a test, and different for tests that share a program and a folder. */
static char *report_name(const json_t *result)
{
    FILE *own_words = fopen("/proc/self/cmdline", "re");
    const char *program = json_string_value(json_array_get(json_object_get(result, "command"), 0));
    uint64_t key = 0;

    for (int byte; own_words && (byte = fgetc(own_words)) != EOF;)
        key = map_mix(key, (uint64_t)byte);
    if (own_words)
        fclose(own_words);
    return make_plain(xasprintf("memslope-%.64s-%08x.html", program ? basename(program) : "report",
                                (unsigned)(key ^ key >> 32)),
                      ".-");
}

static void attach_report(FILE *stream, const json_t *result)
{
    json_t *results = json_pack("{s:O}", "result", result);
    char *name = report_name(result), *path = NULL;
    struct buffer page;

    html_write(buffer_open(&page), results);
    buffer_close(&page);
    if (file_replace(name, page.text, page.size) == 0 && (path = realpath(name, NULL)))
        fprintf(stream,
                "<CTestMeasurementFile type=\"file\" name=\"memslope report\">%s"
                "</CTestMeasurementFile>\nHTML report: %s\n",
                path, path);
    else
        fprintf(stream, "No HTML report is attached: %s\n", error_message());
    free(path);
    free(page.text);
    free(name);
    json_decref(results);
}

void ctest_announce(FILE *stream, const json_t *result)
{
    const json_t *baseline = json_object_get(result, "baseline");

    if (query_is_scan(result) || !started_by_ctest())
        return;
    put_measurement(stream, "text/string", xstrdup("verdict"),
                    xstrdup(json_text_at(result, "verdict")));
    if (baseline)
        put_measurement(stream, "text/string", xstrdup("baseline"),
                        xstrdup(json_text_at(baseline, "outcome")));
    put_metrics(stream, result);
    if (query_needs_attention(result)) {
        char *error = xstrdup(error_message()); /* the command may have yet to print it */
        attach_report(stream, result);
        error_set("%s", error);
        free(error);
    }
}
