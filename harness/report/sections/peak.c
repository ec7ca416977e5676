/* What held a job's memory: over time, and at its highest point. */
#include "model/result_job.h"
#include "report/chart/charts.h"
#include "report/sections/sections.h"
#include "report/words/sites.h"
#include "report/words/verdict.h"
#include "support/units.h"

enum { CHART_HEIGHT = 300, MOST_LINES = 3, MOST_STACKS = 6 };

static const double LEAST_SHARE = 0.02;   /* of the peak, for a site to be told */
static const double TOUCHED_SHARE = 0.75; /* of the peak: if less was resident, that is said */
static const double SPIKE_FACTOR = 1.5;   /* above the usual level, and by this much: */
static const double LEAST_SPIKE = 16e6;

void section_timeline(struct document *document, const struct result *result)
{
    if (result->timeline && result->timeline->seconds.count > 1)
        document_figure(
            document,
            pool_printf("What is allocated over time, by site%s",
                        result->peak && result->nodes.count > 1
                            ? pool_printf(", on %s", result->peak->host)
                            : ""),
            POOL_NEW(struct chart, chart_timeline, "timeline", result, .height = CHART_HEIGHT));
}

static void add_site(struct document *document, const char *lead, const struct result_site *site)
{
    const char *sentence = pool_printf("%s, %s", lead, site_origin_text(site));
    const struct texts details = site_details(site);

    if (document->medium != MEDIUM_TERMINAL) {
        document_paragraph(document, TONE_STRONG, "%s", sentence);
        document_list(document, details);
        section_site_stack(document, site);
        return;
    }
    document_line(document, 2, TONE_STRONG, "%s", sentence);
    FOR_EACH (detail, details)
        document_line(document, 3, TONE_PLAIN, "%s", *detail);
}

static void add_refusal(struct document *document, const struct result *result)
{
    const struct result_refusal *refusal = result->peak->refused;

    document_gap(document);
    document_paragraph(document, refusal->fatal ? TONE_BAD : TONE_PLAIN,
                       "%s for %s was refused%s after %s, when the process held %s%s%s",
                       refusal->count > 1 ? pool_printf("The last of %s requests that failed,",
                                                        sentence_number(refusal->count))
                                          : "A request",
                       format_bytes(refusal->bytes).text, sentence_on_rank(result, refusal->rank),
                       format_duration(refusal->seconds).text, format_bytes(refusal->held).text,
                       refusal->fatal ? "" : ", and it went on", refusal->site ? ":" : ".");
    if (refusal->site)
        add_site(document, format_bytes(refusal->bytes).text, refusal->site);
}

/* Whether most of the run lies far below it. */
static bool is_spike(const struct result *result)
{
    const double peak = result->peak->bytes;
    size_t below = 0;

    if (!result->timeline || result->verdict == VERDICT_GROWING)
        return false;
    FOR_EACH (level, result->timeline->total)
        below += SPIKE_FACTOR * *level < peak && *level + LEAST_SPIKE < peak;
    return 2 * below > result->timeline->total.count;
}

static void add_peak(struct document *document, const struct result *result)
{
    const struct result_peak *peak = result->peak;
    const size_t most = document->medium == MEDIUM_TERMINAL ? MOST_LINES : MOST_STACKS;
    const bool is_untouched = peak->resident > 0 && peak->resident < TOUCHED_SHARE * peak->bytes;

    document_gap(document);
    document_paragraph(document, TONE_PLAIN, "The peak was %s allocated%s%s, after %s%s%s",
                       format_bytes(peak->bytes).text,
                       peak->processes > 1 ? pool_printf(" by %d processes", peak->processes) : "",
                       result->nodes.count > 1 ? pool_printf(" on %s", peak->host) : "",
                       format_duration(peak->seconds).text,
                       is_untouched ? pool_printf(", of which at most %s was touched",
                                                  format_bytes(peak->resident).text)
                                    : "",
                       peak->sites.count ? ":" : ".");
    FOR_EACH (site, peak->sites)
        if (site == peak->sites.items ||
            (site < peak->sites.items + most && site->bytes.value >= LEAST_SHARE * peak->bytes))
            add_site(document, format_bytes(site->bytes.value).text, site);
}

/* A loop's report is about its growth, so on a terminal it tells only of a spike. */
void section_peak(struct document *document, const struct result *result)
{
    if (!result->peak)
        return;
    if (result->peak->refused)
        add_refusal(document, result);
    if (result->job || document->medium != MEDIUM_TERMINAL || is_spike(result))
        add_peak(document, result);
}

void section_stripped(struct document *document, const struct result *result)
{
    FOR_EACH (module, result->stripped) {
        const char *name = site_library_text(module->module);

        if (module == result->stripped.items)
            document_gap(document);
        if (*module->package)
            document_paragraph(document, TONE_FAINT,
                               "%s is stripped: the package %s would name its frames, and so may "
                               "--debuginfod.",
                               name, module->package);
        else
            document_paragraph(document, TONE_FAINT,
                               "%s is stripped, and from no package of the system's: a build with "
                               "-g would name its frames.",
                               name);
    }
}
