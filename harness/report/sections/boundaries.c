/* What a scan or a bisection concludes. */
#include "report/lookup.h"
#include "report/sections/sections.h"
#include "report/words/verdict.h"

/* A trimmed file may name one that it does not list. */
static const struct scan_version *version_named(const struct map *versions, const char *name)
{
    const struct scan_version *version = lookup_get(versions, name);

    return version ? version
                   : POOL_NEW(struct scan_version, name, .label = "", .metric = "", .unit = "");
}

static const char *change_across(const struct scan *scan, const struct scan_version *before,
                                 const struct scan_version *after)
{
    const bool grew = before->slope.value > 0, grows = after->slope.value > 0;
    const struct scan_version *growing = grows ? after : before;
    const char *metric = *growing->metric ? growing->metric : "it";
    const char *rate = sentence_rate(scan->result, growing->unit, growing->slope.value);

    if (grew && grows)
        return pool_printf("%s goes from %s to %s", metric,
                           sentence_amount(before->unit, before->slope.value), rate);
    return pool_printf("%s %s %s", metric, grows ? "grows" : "grew", rate);
}

static void add_boundary(struct document *document, const struct scan *scan,
                         const struct map *versions, const struct scan_boundary *boundary)
{
    const struct scan_version *before = version_named(versions, boundary->before);
    const struct scan_version *after = version_named(versions, boundary->after);
    const bool fixed = boundary->kind == BOUNDARY_FIXED;
    const char *word = boundary_kind_words[boundary->kind];
    struct texts suspects = {0};

    if (before->slope.value > 0 && after->slope.value > 0)
        word = fixed ? "better" : "worse";
    FOR_EACH (name, boundary->between)
        *LIST_PUSH(suspects) = version_label(version_named(versions, *name));
    document_line(document, 0, fixed ? TONE_GOOD : TONE_BAD, "%s", word);
    if (suspects.count == 0)
        document_span(document, TONE_STRONG, " in %s, after %s", version_label(after),
                      version_label(before));
    else
        document_span(document, TONE_STRONG, " after %s, by %s at the latest",
                      version_label(before), version_label(after));
    document_span(document, TONE_PLAIN, ": %s", change_across(scan, before, after));
    if (suspects.count > 0)
        document_paragraph(document, TONE_PLAIN,
                           "It may be in any of those that could not be decided: %s.",
                           texts_join(suspects, "; "));
    if (before->confirmed && after->confirmed)
        document_paragraph(document, TONE_PLAIN, "A second run confirmed each side.");
    document_paragraphs(document, TONE_PLAIN, boundary->warnings);
}

static void add_no_boundary(struct document *document, const struct scan *scan)
{
    const struct result_file file = {.scan = scan, .run = scan->result};
    const double least = scan->slope_above.value;
    size_t decided = 0, growing = 0;

    FOR_EACH (version, scan->versions) {
        decided += verdict_is_decided(version->verdict);
        growing +=
            version->verdict == VERDICT_GROWING && (least == 0 || version->slope.value > least);
    }
    if (scan->kind == SCAN_BISECT || decided == 0 || result_file_needs_attention(&file)) {
        document_line(document, 0, TONE_UNSURE, "no answer");
        if (decided == 0)
            document_span(document, TONE_PLAIN, ": no version could be decided");
        return;
    }

    const size_t undecided = scan->versions.count - decided;
    const enum tone without_growth = undecided ? TONE_UNSURE : TONE_GOOD;
    document_line(document, 0, growing ? TONE_BAD : without_growth, "no boundary");
    document_span(document, TONE_PLAIN, ": %zu of the %zu version%s decided grow%s", growing,
                  decided, decided == 1 ? "" : "s", growing == 1 ? "s" : "");
    if (least > 0)
        document_span(document, TONE_PLAIN, " by more than %s",
                      sentence_rate(scan->result, scan->unit, least));
    if (undecided > 0)
        document_span(document, TONE_PLAIN, "; %zu more could not be decided", undecided);
}

static const char *range_text(const struct scan_version *first, const struct scan_version *last)
{
    if (first == last)
        return pool_printf("in %s", version_label(first));
    return pool_printf("from %s to %s", version_label(first), version_label(last));
}

/* "from A to B, and in C", over the versions that were decided. */
static void add_ranges(struct document *document, const struct scan *scan)
{
    const struct scan_version *first = NULL, *last = NULL;
    struct texts ranges = {0};

    FOR_EACH (version, scan->versions) {
        if (version->verdict == VERDICT_GROWING) {
            first = first ? first : version;
            last = version;
        } else if (first && verdict_is_decided(version->verdict)) {
            *LIST_PUSH(ranges) = range_text(first, last);
            first = NULL;
        }
    }
    if (first)
        *LIST_PUSH(ranges) = range_text(first, last);
    if (ranges.count > 0)
        document_paragraph(document, TONE_PLAIN, "It grows %s.", texts_join(ranges, ", and "));
}

void section_boundaries(struct document *document, const struct scan *scan)
{
    const struct map *versions = LOOKUP_OF(scan->versions);

    FOR_EACH (boundary, scan->boundaries)
        add_boundary(document, scan, versions, boundary);
    if (scan->boundaries.count == 0)
        add_no_boundary(document, scan);
    if (scan->kind != SCAN_BISECT)
        add_ranges(document, scan);
    document_paragraphs(document, TONE_PLAIN, scan->notes);
}
