#include "analysis/series/judged.h"
#include "report/query.h"
#include "report/sentence.h"
#include "support/json.h"
#include "support/memory.h"
#include "versions/hunt.h"
#include "versions/makeup.h"

#include <stdlib.h>
#include <string.h>

/* A version that was growing when it failed says more than one that passed. */
static int interest(const struct hunt *hunt, const struct step *step)
{
    const bool decided = step_is_decided(step);

    return 2 * query_shows_growth(step->result) + decided + (hunt_side(hunt, step) == SIDE_BAD);
}

/* The newest of those that grow, as upstream would want; for a bisection, its answer. */
static const struct step *representative(const struct hunt *hunt, bool bisected)
{
    const json_t *answer = bisected ? json_array_get(hunt->boundaries, 0) : NULL;
    const char *side = json_text_is(answer, "kind", "fixed") ? "before" : "after";
    const struct step *best = NULL;

    for (size_t i = 0; i < hunt->all.count; i++) {
        const struct step *step = hunt->all.steps[i];
        if (answer && json_text_is(answer, side, step->version))
            return step;
        if (step->result && (!best || interest(hunt, step) >= interest(hunt, best)))
            best = step;
    }
    return best;
}

static json_t *unit_of(const struct step *step, const char *metric)
{
    return json_text(json_text_at(query_metric(step->result, metric), "unit"));
}

/* One metric down the table where that tells the truth, so that the slopes compare. */
static const char *metric_to_show(const struct hunt *hunt, const struct step *step,
                                  const char *common)
{
    const char *deciding = sentence_deciding_metric(step->result), *name;
    json_t *metric;

    if (hunt_is_bad_in(hunt, step, common))
        return common;
    if (hunt_is_bad_in(hunt, step, deciding))
        return deciding;
    json_object_foreach (json_object_get(step->result, "metrics"), name, metric)
        if (hunt_is_bad_in(hunt, step, name))
            return name;
    if (query_metric(step->result, common) &&
        (!query_shows_growth(step->result) || step_growth(step, common) > 0 ||
         hunt->criterion.metric))
        return common;
    return deciding;
}

/* With --slope-above, a run that grows only slightly leaves open what it could not judge. */
static char *doubt_of(const struct hunt *hunt, const struct step *step)
{
    const char *name;
    json_t *metric;

    if (step->reason || hunt_side(hunt, step) != SIDE_UNDECIDED)
        return step->reason ? xstrdup(step->reason) : NULL;
    json_object_foreach (json_object_get(step->result, "metrics"), name, metric)
        if (json_true_at(metric, "gated") && !query_is_decided(metric))
            return sentence_verdict(step->result, name);
    return NULL;
}

static json_t *step_json(const struct hunt *hunt, const struct step *step, const char *common)
{
    char *doubt = doubt_of(hunt, step);
    const char *metric = doubt ? NULL : metric_to_show(hunt, step, common);
    const char *verdict = doubt && step_is_decided(step) ? "inconclusive" : step_verdict(step);
    json_t *json = json_pack("{s:o, s:o, s:s, s:o}", "version", json_text(step->version), "label",
                             json_text(step->label), "verdict", verdict, "slope",
                             metric ? json_measured(step_growth(step, metric)) : json_null());

    if (metric) {
        json_object_set_new(json, "metric", json_text(metric));
        json_object_set_new(json, "unit", unit_of(step, metric));
    }
    if (doubt)
        json_object_set_new(json, "reason", json_text(doubt));
    free(doubt);
    if (step->result) {
        json_object_set(json, "iterations", json_object_get(step->result, "iterations"));
        json_object_set(json, "libraries", json_object_get(step->result, "libraries"));
        json_object_set_new(json, "cached", json_boolean(step->cached));
    }
    if (step->brief)
        json_object_set_new(json, "brief", json_true());
    if (step->confirmed)
        json_object_set_new(json, "confirmed", json_true());
    return json;
}

/* Bytes if they grow: a count of handles says less in a table of versions. */
static const char *common_metric(const struct hunt *hunt, const struct step *shown)
{
    if (hunt->criterion.metric)
        return hunt->criterion.metric;
    if (!shown || !sentence_deciding_metric(shown->result) || step_growth(shown, "heap") > 0)
        return "heap";
    return sentence_deciding_metric(shown->result);
}

json_t *hunt_json(const struct hunt *hunt, const char *kind)
{
    const struct origin *origin = hunt->bench.origin;
    const struct step *shown = representative(hunt, strcmp(kind, "bisect") == 0);
    const char *metric = common_metric(hunt, shown), *package = origin_name(origin);
    json_t *versions = json_array();

    if (!package && shown && *makeup_subject(shown->makeup))
        package = makeup_subject(shown->makeup);
    for (size_t i = 0; i < hunt->all.count; i++)
        if (hunt->all.steps[i]->label)
            json_array_append_new(versions, step_json(hunt, hunt->all.steps[i], metric));

    json_t *json =
        json_pack("{s:i, s:s, s:s, s:o, s:o, s:o}", "format", RESULT_FORMAT, "kind", kind, "origin",
                  origin_kind(origin), "package", json_text(package), "metric", json_text(metric),
                  "unit", shown ? unit_of(shown, metric) : json_string("bytes"));
    if (hunt->criterion.slope > 0 || hunt->criterion.metric)
        json_object_set_new(json, "slope_above", json_measured(hunt->criterion.slope));
    json_object_set_new(json, "versions", versions);
    json_object_set(json, "boundaries", hunt->boundaries);
    json_object_set_new(json, "notes", json_text_list(&hunt->notes));
    if (shown) {
        json_object_set_new(json, "result_version", json_text(shown->version));
        json_object_set(json, "result", shown->result);
    }
    return json;
}
