#include "report/report.h"
#include "report/stacks.h"

/* The format has no escape, and ';' ends a frame. */
static void put_frame(FILE *stream, const char *name, char end)
{
    for (; *name; name++)
        fputc(*name == ';' ? ':' : *name, stream);
    fputc(end, stream);
}

/* The root is the result's name, if it has one, and then the metric, unless that is the heap. */
static void put_metric(FILE *stream, const char *name, const char *metric,
                       struct result_sites sites)
{
    const struct growing_stacks stacks = growing_stacks_of(sites);

    FOR_EACH (stack, stacks) {
        if (name)
            put_frame(stream, name, ';');
        if (strcmp(metric, "heap") != 0)
            put_frame(stream, metric, ';');
        for (size_t i = 0; i < stack->frames.count; i++)
            put_frame(stream, stack->frames.items[i], i + 1 < stack->frames.count ? ';' : ' ');
        /* Whole numbers are all that every reader takes, and no growing stack may vanish. */
        fprintf(stream, "%.0f\n", fmax(1, round(stack->slope)));
    }
}

static void put_run(FILE *stream, const char *name, const struct result *result)
{
    const size_t mark = pool_mark();
    const struct map *groups = site_groups_by_metric(result);

    FOR_EACH (metric, result->metrics)
        if (!metric_has_unit(metric, "count"))
            put_metric(stream, name, metric->name, site_group(groups, metric->name));
    pool_release(mark);
}

/* Each cause has the stacks of its smallest test. */
static void put_sweep(FILE *stream, const struct sweep *sweep)
{
    FOR_EACH (own, sweep->causes)
        if (own->site && strcmp(own->unit, "count") != 0)
            put_metric(stream, own->tests.items[0], own->cause.metric,
                       (struct result_sites){pool_copy(own->site, sizeof *own->site), 1});
}

void folded_write(FILE *stream, struct result_files files)
{
    FOR_EACH (file, files) {
        if (file->sweep)
            put_sweep(stream, file->sweep);
        else if (file->run)
            put_run(stream, files.count > 1 ? file->name : NULL, file->run);
    }
}
