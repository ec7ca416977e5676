#include "measure/launch/gates.h"

#include "support/error.h"

#include <stdlib.h>
#include <string.h>

static int refuse(const char *option, const char *name, struct texts names)
{
    const char *nearest = text_nearest(name, names.items, names.count);

    if (nearest)
        return error_set("--%s %s: the run has no such metric; did you mean %s?", option, name,
                         nearest);
    return error_set("--%s %s: the run has no such metric; it takes %s", option, name,
                     texts_join(names, ", "));
}

static int check_names(const struct measure_options *options, struct texts names)
{
    /* One command line should serve the machines that lack a library too. */
    FOR_EACH (name, options->ignore)
        if (!texts_contain(names, *name) && !library_of_metric(*name))
            return refuse("ignore", *name, names);
    texts_add(&names, GATE_RETAINED);
    FOR_EACH (name, options->gate)
        if (!texts_contain(names, *name))
            return refuse("gate", *name, names);
    return 0;
}

int gates_check_spelling(const struct measure_options *options,
                         const struct measurement *measurement)
{
    const struct texts measured = measurement_metric_names(measurement);
    struct texts ours = {0};

    texts_add(&ours, GATE_RETAINED);
    for (const struct metric_spec *spec = metric_specs; spec->name; spec++)
        *LIST_PUSH(ours) = spec->name;
    FOR_EACH (name, options->gate) {
        const char *nearest = text_nearest(*name, ours.items, ours.count);
        if (!texts_contain(measured, *name) && !texts_contain(ours, *name) && nearest &&
            text_is_typo_of(*name, nearest))
            return refuse("gate", *name, ours);
    }
    return 0;
}

int gates_check(const struct measure_options *options, const struct measurement *measurement)
{
    const struct launch *launch = measurement_worst_launch(measurement);
    bool any_gated = false;

    if (launch->outcome != LAUNCH_MEASURED)
        return 0;
    for (size_t i = 0; i < launch->metric_count; i++)
        any_gated |= launch->metrics[i].metric->gated;
    if (!any_gated)
        return error_set("--ignore leaves no metric to judge");
    return check_names(options, measurement_metric_names(measurement));
}
