#include "measure/measurement.h"

#include <stdlib.h>
#include <string.h>

/* The gated metric that decides the launch's verdict. */
static const struct metric *deciding_metric(const struct launch *launch)
{
    const struct metric *deciding = NULL;

    for (size_t i = 0; i < launch->metric_count; i++)
        if (!deciding || metric_is_worse(launch->metrics[i].metric, deciding))
            deciding = launch->metrics[i].metric;
    return deciding;
}

static bool launch_is_worse(const struct launch *launch, const struct launch *than)
{
    if (launch->outcome != than->outcome)
        return launch->outcome > than->outcome;

    const struct metric *a = deciding_metric(launch), *b = deciding_metric(than);
    return a && b && metric_is_worse(a, b);
}

struct launch *measurement_worst_launch(const struct measurement *measurement)
{
    struct launch *worst = measurement->launches[0];

    for (size_t i = 1; i < measurement->launch_count; i++)
        if (launch_is_worse(measurement->launches[i], worst))
            worst = measurement->launches[i];
    return worst;
}

enum launch_outcome measurement_outcome(const struct measurement *measurement)
{
    return measurement_worst_launch(measurement)->outcome;
}

size_t measurement_growing_launches(const struct measurement *measurement)
{
    size_t growing = 0;

    for (size_t i = 0; i < measurement->launch_count; i++)
        growing += launch_verdict(measurement->launches[i]) == VERDICT_GROWING;
    return growing;
}

struct texts measurement_metric_names(const struct measurement *measurement)
{
    struct texts names = {0};

    for (size_t i = 0; i < measurement->launch_count; i++) {
        const struct launch *launch = measurement->launches[i];
        for (size_t j = 0; j < launch->metric_count; j++)
            if (!texts_contain(names, launch->metrics[j].metric->name))
                texts_add(&names, "%s", launch->metrics[j].metric->name);
    }
    return names;
}

static void tally_ranks(struct metric_tally *tally, const struct launch *launch, const char *name)
{
    for (const struct rank *rank = launch->ranks; rank < launch->ranks + launch->rank_count;
         rank++) {
        for (size_t i = 0; i < rank->metric_count; i++) {
            const struct judgement *judgement = &rank->metrics[i].judgement;
            if (strcmp(rank->metrics[i].name, name) != 0)
                continue;
            if (judgement->retained > tally->retained)
                tally->retained = judgement->retained;
            if (judgement->peak > tally->peak)
                tally->peak = judgement->peak;
        }
    }
}

struct metric_tally measurement_tally(const struct measurement *measurement, const char *metric)
{
    struct metric_tally tally = {.retained = INT64_MIN, .peak = INT64_MIN};

    for (size_t i = 0; i < measurement->launch_count; i++) {
        const struct launch *launch = measurement->launches[i];
        const struct worst_metric *worst = launch_metric(launch, metric);

        if (!worst)
            continue;
        if (!tally.worst || metric_is_worse(worst->metric, tally.worst->metric)) {
            tally.launch = launch;
            tally.worst = worst;
        }
        const struct judgement *judgement = &worst->metric->judgement;
        if (judgement->verdict == VERDICT_GROWING &&
            (tally.growing_launches++ == 0 || judgement->slope < tally.lowest_slope))
            tally.lowest_slope = judgement->slope;
        if (worst->growing_ranks > tally.growing_ranks)
            tally.growing_ranks = worst->growing_ranks;
        tally_ranks(&tally, launch, metric);
    }
    return tally;
}

void measurement_drop_launches(struct measurement *measurement)
{
    for (size_t i = 0; i < measurement->launch_count; i++)
        launch_free(measurement->launches[i]);
    free(measurement->launches);
    measurement->launches = NULL;
    measurement->launch_count = 0;
}

void measurement_free(struct measurement *measurement)
{
    measurement_drop_launches(measurement);
    launch_free(measurement->without_free_lists);
    attribution_free(measurement->attribution);
    *measurement = (struct measurement){0};
}
