#include "measure/result/so_far.h"

#include "measure/launch/collect.h"
#include "measure/provenance/provenance.h"
#include "measure/result/result.h"

#include <time.h>

static int count_ranks(const struct launch *launch, const struct measure_options *options,
                       const struct collection *collection)
{
    int size = options->ranks > 1 ? (int)options->ranks : 1;

    size = collection->world_size > size ? collection->world_size : size;
    for (size_t i = 0; i < launch->rank_count; i++)
        if (launch->ranks[i].number >= size && launch->ranks[i].number < MAX_RANKS)
            size = launch->ranks[i].number + 1;
    return size;
}

static const char *time_now(void)
{
    char text[32];

    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime(&(time_t){time(NULL)}));
    return pool_printf("%s", text);
}

struct result *result_so_far(struct launch *launch, const struct measure_options *options,
                             const struct launcher *launcher, double seconds)
{
    struct measurement measurement = {&launch, 1, .search.ended_by = LIMIT_PROGRAM,
                                      .launcher = texts_of_list(&launcher->words),
                                      .attribution = launch->attribution};

    launch->is_running = true;
    launch->seconds = seconds;

    struct collection collection = collect_records(launch, options, launcher);
    launch->world_size = count_ranks(launch, options, &collection);
    collection_free(&collection);
    *LIST_PUSH(measurement.search.launches) =
        (struct result_launch){(double)launch->iterations, launch_verdict(launch), seconds};

    struct result *result = result_from_measurement(&measurement, options);
    if (launch->rank_count == 0) {
        result->verdict = VERDICT_INCONCLUSIVE;
        result->reason = "no process of the job has been measured yet";
    }
    result->running = true;
    result->written = time_now();
    result->status = known(verdict_status(result->verdict));
    result->environment.private = provenance_private();
    result_finish(result);
    return result;
}
