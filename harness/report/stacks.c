#include "report/stacks.h"

#include "report/words/sites.h"

static const double LEAST_UNLISTED = 0.001; /* of a site's slope; less is rounding */

/* The label of a Python frame goes on with its line. */
static bool is_entry(const struct result_site *site, const char *label)
{
    const size_t length = strlen(site->entry);

    return length > 0 && text_starts_with(label, site->entry) &&
           (!label[length] || text_starts_with(label + length, " ("));
}

/* With `to_entry`, only as far in as the call that the site is named for. */
static struct growing_stack stack_of(const struct result_site *site, struct texts labels,
                                     double slope, bool to_entry)
{
    struct growing_stack stack = {.entry = SIZE_MAX, .slope = slope};

    for (size_t i = labels.count; i-- > 0 && !(to_entry && stack.entry != SIZE_MAX);) {
        const char *label = labels.items[i];
        if (stack.entry == SIZE_MAX && is_entry(site, label))
            stack.entry = stack.frames.count;
        *LIST_PUSH(stack.frames) = site_function_text(*label ? label : "[unknown]");
    }
    if (to_entry || stack.frames.count == 0)
        *LIST_PUSH(stack.frames) = "[other stacks]";
    return stack;
}

static struct texts steepest_labels(const struct result_site *site)
{
    struct texts labels = {0};

    if (site->stacks.count > 0)
        return site->stacks.items[0].frames;
    FOR_EACH (frame, site->frames)
        *LIST_PUSH(labels) = *frame->function ? frame->function : frame->module;
    return labels;
}

struct growing_stacks growing_stacks_of(struct result_sites sites)
{
    struct growing_stacks stacks = {0};

    FOR_EACH (site, sites) {
        double unlisted = site->slope;

        FOR_EACH (listed, site->stacks) {
            if (listed->slope <= 0)
                continue;
            *LIST_PUSH(stacks) = stack_of(site, listed->frames, listed->slope, false);
            unlisted -= listed->slope;
        }
        if (unlisted > 0 && unlisted > LEAST_UNLISTED * site->slope)
            *LIST_PUSH(stacks) =
                stack_of(site, steepest_labels(site), unlisted, site->stacks.count > 0);
    }
    return stacks;
}

void site_groups_add(struct map *groups, const char *name, const struct result_site *site)
{
    struct result_sites *group = lookup_get(groups, name);

    if (!group) {
        group = pool_alloc(sizeof *group);
        lookup_add(groups, name, group);
    }
    *LIST_PUSH(*group) = *site;
}

struct result_sites site_group(const struct map *groups, const char *name)
{
    const struct result_sites *group = lookup_get(groups, name);

    return group ? *group : (struct result_sites){0};
}

struct map *site_groups_by_metric(const struct result *result)
{
    struct map *groups = lookup_new();

    FOR_EACH (site, result->sites)
        site_groups_add(groups, site->metric, site);
    return groups;
}
