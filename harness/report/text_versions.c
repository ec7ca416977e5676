#include "report/text_versions.h"

#include "report/query.h"
#include "report/sentence.h"
#include "report/text_sites.h"
#include "support/json.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BAR_WIDTH = 20 };

static void paragraphs(const struct terminal *terminal, const json_t *sentences)
{
    const json_t *sentence;
    size_t i;

    json_array_foreach (sentences, i, sentence)
        if (json_is_string(sentence))
            terminal_paragraph(terminal, json_string_value(sentence));
}

/* For find_version(). */
static json_t *index_versions(const json_t *scan)
{
    return query_group_by(json_object_get(scan, "versions"), "version");
}

static const json_t *find_version(const json_t *index, const char *name)
{
    return json_array_get(json_object_get(index, name), 0);
}

static const char *label_of(const json_t *version)
{
    return json_text_at(version, json_object_get(version, "label") ? "label" : "version");
}

static const char *label_named(const json_t *index, const char *name)
{
    return find_version(index, name) ? label_of(find_version(index, name)) : name;
}

static struct formatted slope_of(const json_t *version)
{
    return sentence_amount(version, json_number_at(version, "slope"));
}

static char *change_across(const json_t *before, const json_t *after, const char *step)
{
    bool grew = json_number_at(before, "slope") > 0, grows = json_number_at(after, "slope") > 0;
    const json_t *growing = grows ? after : before;
    const char *metric = *json_text_at(growing, "metric") ? json_text_at(growing, "metric") : "it";

    if (grew && grows)
        return xasprintf("%s goes from %s to %s per %s", metric, slope_of(before).text,
                         slope_of(after).text, step);
    return xasprintf("%s %s %s per %s", metric, grows ? "grows" : "grew", slope_of(growing).text,
                     step);
}

static void print_boundary(const struct terminal *terminal, const json_t *scan, const json_t *index,
                           const json_t *boundary)
{
    const json_t *before = find_version(index, json_text_at(boundary, "before"));
    const json_t *after = find_version(index, json_text_at(boundary, "after"));
    const char *older = label_named(index, json_text_at(boundary, "before"));
    const char *newer = label_named(index, json_text_at(boundary, "after"));
    const json_t *between = json_object_get(boundary, "between"), *name;
    bool fixed = json_text_is(boundary, "kind", "fixed");
    bool by_slope = json_number_at(before, "slope") > 0 && json_number_at(after, "slope") > 0;
    char *change = change_across(before, after, sentence_step(query_run(scan)));
    struct string_list suspects = {0};
    size_t i;

    terminal_print(terminal, fixed ? TONE_GOOD : TONE_BAD, "%s",
                   by_slope ? fixed ? "better" : "worse" : json_text_at(boundary, "kind"));
    if (json_array_size(between) == 0)
        terminal_print(terminal, TONE_STRONG, " in %s, after %s", newer, older);
    else
        terminal_print(terminal, TONE_STRONG, " after %s, by %s at the latest", older, newer);
    fprintf(terminal->stream, ": %s\n", change);
    json_array_foreach (between, i, name)
        string_list_add(&suspects, label_named(index, json_string_value(name)));
    if (suspects.count > 0) {
        char *list = string_list_join(&suspects, "; ");
        terminal_paragraph_take(
            terminal, xasprintf("It may be in any of those that could not be decided: %s.", list));
        free(list);
    }
    if (json_true_at(before, "confirmed") && json_true_at(after, "confirmed"))
        terminal_paragraph(terminal, "A second run confirmed each side.");
    paragraphs(terminal, json_object_get(boundary, "warnings"));
    string_list_free(&suspects);
    free(change);
}

static void print_no_boundary(const struct terminal *terminal, const json_t *scan)
{
    const json_t *versions = json_object_get(scan, "versions"), *version;
    const double least = json_number_at(scan, "slope_above");
    size_t decided = 0, growing = 0, i;

    json_array_foreach (versions, i, version) {
        decided += query_is_decided(version);
        growing += json_text_is(version, "verdict", "growing") &&
                   (least == 0 || json_number_at(version, "slope") > least);
    }
    if (json_text_is(scan, "kind", "bisect") || decided == 0 || query_needs_attention(scan)) {
        terminal_print(terminal, TONE_UNSURE, "no answer");
        fputs(decided ? "\n" : ": no version could be decided\n", terminal->stream);
        return;
    }

    const size_t undecided = json_array_size(versions) - decided;
    terminal_print(terminal,
                   growing     ? TONE_BAD
                   : undecided ? TONE_UNSURE
                               : TONE_GOOD,
                   "no boundary");
    fprintf(terminal->stream, ": %zu of the %zu version%s decided grow%s", growing, decided,
            decided == 1 ? "" : "s", growing == 1 ? "s" : "");
    if (least > 0)
        fprintf(terminal->stream, " by more than %s per %s", sentence_amount(scan, least).text,
                sentence_step(query_run(scan)));
    if (undecided > 0)
        fprintf(terminal->stream, "; %zu more could not be decided", undecided);
    fputc('\n', terminal->stream);
}

/* "from A to B, and in C", over the versions that were decided. */
static void print_ranges(const struct terminal *terminal, const json_t *scan)
{
    const json_t *versions = json_object_get(scan, "versions"), *first = NULL, *last = NULL;
    struct string_list ranges = {0};

    for (size_t i = 0; i <= json_array_size(versions); i++) {
        const json_t *version = json_array_get(versions, i);
        if (json_text_is(version, "verdict", "growing")) {
            first = first ? first : version;
            last = version;
        } else if (first && (!version || query_is_decided(version))) {
            string_list_take(&ranges, first == last ? xasprintf("in %s", label_of(first))
                                                    : xasprintf("from %s to %s", label_of(first),
                                                                label_of(last)));
            first = NULL;
        }
    }

    char *list = string_list_join(&ranges, ", and ");
    if (ranges.count > 0)
        terminal_paragraph_take(terminal, xasprintf("It grows %s.", list));
    free(list);
    string_list_free(&ranges);
}

static json_t *steepest_by_metric(const json_t *versions)
{
    json_t *steepest = json_object();
    const json_t *version;
    size_t i;

    json_array_foreach (versions, i, version) {
        const char *metric = json_text_at(version, "metric");
        if (json_number_at(version, "slope") > json_number_at(steepest, metric))
            json_object_set(steepest, metric, json_object_get(version, "slope"));
    }
    return steepest;
}

/* Any growth gets a mark. */
static char *bar_of(const struct terminal *terminal, double slope, double steepest)
{
    struct string_list marks = {0};

    while (slope > 0 && (double)marks.count < fmax(1, round(BAR_WIDTH * (slope / steepest))))
        string_list_add(&marks, terminal->unicode ? "█" : "#");

    char *bar = string_list_join(&marks, "");
    string_list_free(&marks);
    return bar;
}

/* A release's own name need not be repeated. */
static char *loaded_by(const json_t *version)
{
    struct string_list libraries = {0};
    const json_t *library;
    size_t i;

    json_array_foreach (json_object_get(version, "libraries"), i, library)
        if (!text_starts_with(json_text_at(library, "version"), json_text_at(version, "version")))
            string_list_take(&libraries, xasprintf("%s %s", json_text_at(library, "name"),
                                                   json_text_at(library, "version")));

    char *list = string_list_join(&libraries, ", ");
    string_list_free(&libraries);
    return list;
}

static void add_row(struct table *table, const struct terminal *terminal, const json_t *scan,
                    const json_t *steepest, const json_t *version)
{
    const char *verdict = json_text_at(version, "verdict"),
               *metric = json_text_at(version, "metric");
    bool other_metric = !json_text_is(scan, "metric", metric);
    char *bar =
        bar_of(terminal, json_number_at(version, "slope"), json_number_at(steepest, metric));
    char *loaded = loaded_by(version);

    table_add(table, ALIGN_LEFT, TONE_PLAIN, "%s", label_of(version));
    table_add(table, ALIGN_LEFT, tone_of(verdict), "%s", verdict);
    table_add(table, ALIGN_RIGHT, TONE_PLAIN, "%s%s%s", *bar ? slope_of(version).text : "",
              *bar && other_metric ? " " : "", *bar && other_metric ? metric : "");
    table_add(table, ALIGN_LEFT, TONE_BAD, "%s", bar);
    table_add(table, ALIGN_RIGHT, TONE_PLAIN, "%s",
              json_number_at(version, "iterations") > 0
                  ? format_number(json_number_at(version, "iterations")).text
                  : "");
    table_add(table, ALIGN_LEFT, TONE_FAINT, "%s", loaded);
    table_end_row(table);
    free(loaded);
    free(bar);
}

void text_versions_table(const struct terminal *terminal, const json_t *scan)
{
    const json_t *versions = json_object_get(scan, "versions"), *version;
    const char *package = json_text_at(scan, "package");
    json_t *steepest = steepest_by_metric(versions);
    struct table table = {0};
    size_t i;

    table_add(&table, ALIGN_LEFT, TONE_PLAIN, "%s", *package ? package : "version");
    table_add(&table, ALIGN_LEFT, TONE_PLAIN, "verdict");
    table_add(&table, ALIGN_RIGHT, TONE_PLAIN, "%s per %s", json_text_at(scan, "metric"),
              sentence_step(query_run(scan)));
    table_add(&table, ALIGN_LEFT, TONE_PLAIN, "%s", "");
    table_add(&table, ALIGN_RIGHT, TONE_PLAIN, "%s",
              json_object_get(query_run(scan), "x") ? "ticks" : "iterations");
    table_end_row(&table);
    json_array_foreach (versions, i, version)
        add_row(&table, terminal, scan, steepest, version);
    json_decref(steepest);
    fputc('\n', terminal->stream);
    table_flush(&table, terminal);

    bool first = true;
    json_array_foreach (versions, i, version) {
        if (!json_object_get(version, "reason"))
            continue;
        if (first)
            fputc('\n', terminal->stream);
        first = false;
        terminal_paragraph_take(terminal, xasprintf("%s was %s: %s", label_of(version),
                                                    json_text_at(version, "verdict"),
                                                    json_text_at(version, "reason")));
    }
}

void text_versions_headline(const struct terminal *terminal, const json_t *scan)
{
    const json_t *boundaries = json_object_get(scan, "boundaries"), *boundary;
    json_t *index = index_versions(scan);
    size_t i;

    json_array_foreach (boundaries, i, boundary)
        print_boundary(terminal, scan, index, boundary);
    json_decref(index);
    if (json_array_size(boundaries) == 0)
        print_no_boundary(terminal, scan);
    if (!json_text_is(scan, "kind", "bisect"))
        print_ranges(terminal, scan);
    paragraphs(terminal, json_object_get(scan, "notes"));
}

void text_versions_body(const struct terminal *terminal, const json_t *scan)
{
    const json_t *result = json_object_get(scan, "result");

    if (json_array_size(json_object_get(scan, "versions")) > 0)
        text_versions_table(terminal, scan);
    if (query_shows_growth(result) && json_array_size(json_object_get(result, "sites")) > 0) {
        json_t *index = index_versions(scan);
        fputc('\n', terminal->stream);
        terminal_print(terminal, TONE_FAINT,
                       "  In %s:", label_named(index, json_text_at(scan, "result_version")));
        text_sites(terminal, result);
        json_decref(index);
    }
}
