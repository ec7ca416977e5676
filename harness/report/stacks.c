#include "report/stacks.h"

#include "support/json.h"
#include "support/memory.h"
#include "symbols/names.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static const double LEAST_UNLISTED = 0.001; /* of a site's slope; less is rounding */

static const char *label_of(const json_t *frame)
{
    if (json_is_string(frame))
        return json_string_value(frame);
    return json_text_at(frame, *json_text_at(frame, "function") ? "function" : "module");
}

/* With `to_entry`, only as far in as the call that the site is named for. */
static void add_stack(struct growing_stacks *stacks, const json_t *site, const json_t *frames,
                      double slope, bool to_entry)
{
    struct growing_stack *stack = ARRAY_PUSH(stacks->items, stacks->count);

    stack->slope = slope;
    stack->entry = SIZE_MAX;
    for (size_t i = json_array_size(frames); i-- > 0 && !(to_entry && stack->entry != SIZE_MAX);) {
        const char *label = label_of(json_array_get(frames, i));
        if (stack->entry == SIZE_MAX && *label && json_text_is(site, "entry", label))
            stack->entry = stack->frames.count;
        string_list_take(&stack->frames, name_brief(*label ? label : "[unknown]"));
    }
    if (to_entry || stack->frames.count == 0)
        string_list_add(&stack->frames, "[other stacks]");
}

static void add_site(struct growing_stacks *stacks, const json_t *site)
{
    const json_t *listed = json_object_get(site, "stacks"), *stack;
    const double slope = json_number_at(site, "slope");
    double unlisted = slope;
    size_t index;

    json_array_foreach (listed, index, stack) {
        if (json_number_at(stack, "slope") <= 0)
            continue;
        add_stack(stacks, site, json_object_get(stack, "frames"), json_number_at(stack, "slope"),
                  false);
        unlisted -= json_number_at(stack, "slope");
    }
    if (unlisted > 0 && unlisted > LEAST_UNLISTED * slope)
        add_stack(stacks, site, json_object_get(index ? json_array_get(listed, 0) : site, "frames"),
                  unlisted, index > 0);
}

struct growing_stacks growing_stacks_of(const json_t *sites)
{
    struct growing_stacks stacks = {0};
    const json_t *site;
    size_t index;

    json_array_foreach (sites, index, site)
        add_site(&stacks, site);
    return stacks;
}

void growing_stacks_free(struct growing_stacks *stacks)
{
    for (size_t i = 0; i < stacks->count; i++)
        string_list_free(&stacks->items[i].frames);
    free(stacks->items);
    *stacks = (struct growing_stacks){0};
}
