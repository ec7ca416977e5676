#include "measure/launch/gates.h"

#include "support/error.h"

#include <stdlib.h>
#include <string.h>

static int refuse(const char *option, const char *name, const struct string_list *known)
{
    const char *nearest = text_nearest(name, (const char *const *)known->items, known->count);
    char *all = string_list_join(known, ", ");

    if (nearest)
        error_set("--%s %s: the run has no such metric; did you mean %s?", option, name, nearest);
    else
        error_set("--%s %s: the run has no such metric; it takes %s", option, name, all);
    free(all);
    return -1;
}

static int check_names(const struct measure_options *options, struct string_list *known)
{
    /* One command line should serve the machines that lack a library too. */
    for (size_t i = 0; i < options->ignore.count; i++) {
        const char *name = options->ignore.items[i];
        if (!string_list_contains(known, name) && !metric_name_is_from_probe(name))
            return refuse("ignore", name, known);
    }
    string_list_add(known, GATE_RETAINED);
    for (size_t i = 0; i < options->gate.count; i++)
        if (!string_list_contains(known, options->gate.items[i]))
            return refuse("gate", options->gate.items[i], known);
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

    struct string_list known = measurement_metric_names(measurement);
    int result = check_names(options, &known);
    string_list_free(&known);
    return result;
}
