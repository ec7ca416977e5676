#include "report/chart/canvas.h"
#include "report/chart/charts.h"
#include "report/escape.h"
#include "report/query.h"
#include "report/sentence.h"
#include "report/stacks.h"
#include "support/map.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

enum { ROW = 19, MOST_ROWS = 48 };

static const double NARROWEST = 0.4, NARROWEST_LABELLED = 3; /* percent */

struct call {
    const char *name;
    double slope;
    bool in_library, unnamed;
    struct call **callees;
    size_t callee_count;
};

struct flame {
    FILE *stream;
    const json_t *metric;
    double total;
    const char *step;
};

/* `calls` has every call, by its caller and its name. */
static struct call *callee_named(struct map *calls, struct call *caller, const char *name)
{
    const uint64_t key = map_mix_text((uintptr_t)caller, name);
    struct call *callee = map_get(calls, key);

    if (!callee) {
        callee = xcalloc(1, sizeof *callee);
        callee->name = name;
        *ARRAY_PUSH(caller->callees, caller->callee_count) = callee;
        map_put(calls, key, callee);
    }
    return callee;
}

/* Frames without a name are cut to their module and merged: their offsets would only shred it. */
static void add_stack(struct map *calls, struct call *call, struct growing_stack *stack)
{
    call->slope += stack->slope;
    for (size_t i = 0, rows = 0; i < stack->frames.count && rows < MOST_ROWS; i++) {
        char *name = stack->frames.items[i], *offset = strstr(name, "+0x");
        if (offset)
            *offset = '\0';
        if (offset && call->unnamed && strcmp(call->name, name) == 0)
            continue;
        call = callee_named(calls, call, name);
        call->slope += stack->slope;
        call->in_library = i >= stack->entry;
        call->unnamed = offset || *name == '[';
        rows++;
    }
}

static void free_call(void *call)
{
    free(((struct call *)call)->callees);
    free(call);
}

static int steepest_first(const void *first, const void *second)
{
    const struct call *a = *(struct call *const *)first, *b = *(struct call *const *)second;
    return a->slope == b->slope ? strcmp(a->name, b->name) : (a->slope < b->slope ? 1 : -1);
}

static double width_of(const struct flame *flame, const struct call *call)
{
    return 100 * call->slope / flame->total;
}

/* Sorts the callees, drops those too narrow to see, and returns how many rows they need. */
static int arrange(const struct flame *flame, struct call *call)
{
    int rows = 0;

    if (call->callee_count > 1)
        qsort(call->callees, call->callee_count, sizeof(struct call *), steepest_first);
    while (call->callee_count > 0 &&
           width_of(flame, call->callees[call->callee_count - 1]) < NARROWEST)
        call->callee_count--;
    for (size_t i = 0; i < call->callee_count; i++) {
        const int needed = 1 + arrange(flame, call->callees[i]);
        rows = needed > rows ? needed : rows;
    }
    return rows;
}

/* The label is HTML: at any width, the browser can drop its amount and shorten its name. */
static void draw_box(const struct flame *flame, const struct call *call, double left, int row)
{
    const double width = width_of(flame, call);
    const struct formatted amount = sentence_amount(flame->metric, call->slope);
    char *title = xasprintf("%s: %s per %s (%.1f%%)", call->name, amount.text, flame->step, width);

    fprintf(flame->stream,
            "<svg class=\"call %s%s\" x=\"%.2f%%\" y=\"%d\" width=\"%.2f%%\" height=\"%d\"><title>",
            call->in_library ? "library" : "caller", call->unnamed ? " unnamed" : "", left,
            row * ROW, width, ROW);
    escape_xml(flame->stream, title);
    fprintf(flame->stream, "</title><rect width=\"100%%\" height=\"%d\" rx=\"3\"/>", ROW);
    if (width >= NARROWEST_LABELLED) {
        fputs("<foreignObject width=\"100%\" height=\"100%\"><div><span>", flame->stream);
        escape_xml(flame->stream, call->name);
        fputs("</span> <span>", flame->stream);
        escape_xml(flame->stream, amount.text);
        fputs("</span></div></foreignObject>", flame->stream);
    }
    fputs("</svg>\n", flame->stream);
    free(title);
}

static void draw_callees(const struct flame *flame, const struct call *call, double left, int row)
{
    for (size_t i = 0; i < call->callee_count; i++) {
        draw_box(flame, call->callees[i], left, row);
        draw_callees(flame, call->callees[i], left, row + 1);
        left += width_of(flame, call->callees[i]);
    }
}

void chart_flame(FILE *stream, const json_t *result, const char *metric, const json_t *sites)
{
    struct growing_stacks stacks = growing_stacks_of(sites);
    struct call root = {0};
    struct map calls = {0};

    for (size_t i = 0; i < stacks.count; i++)
        add_stack(&calls, &root, &stacks.items[i]);

    const struct flame flame = {stream, query_metric(result, metric), root.slope,
                                sentence_step(result)};
    const struct canvas canvas = {.stream = stream, .height = ROW * arrange(&flame, &root)};
    canvas_open(&canvas, "A flame graph of growth by call");
    draw_callees(&flame, &root, 0, 0);
    canvas_close(&canvas);
    map_free(&calls, free_call);
    free(root.callees);
    growing_stacks_free(&stacks);
}
