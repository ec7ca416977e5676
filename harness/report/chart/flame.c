#include "report/chart/canvas.h"
#include "report/chart/charts.h"
#include "report/escape.h"
#include "report/stacks.h"
#include "report/words/verdict.h"

#include <stdlib.h>

enum { ROW = 19, MOST_ROWS = 48 };

static const double NARROWEST = 0.4, NARROWEST_LABELLED = 3; /* percent */

struct call {
    const char *name;
    double slope;
    bool in_library, unnamed;
    struct {
        LIST_OF(struct call *);
    } callees;
};

struct flame {
    FILE *stream;
    const struct chart *chart;
    double total;
};

/* `calls` has every call, by its caller and its name. */
static struct call *callee_named(struct map *calls, struct call *caller, const char *name)
{
    const uint64_t key = map_mix_text((uintptr_t)caller, name);
    struct call *callee = map_get(calls, key);

    if (!callee) {
        callee = POOL_NEW(struct call, .name = name);
        *LIST_PUSH(caller->callees) = callee;
        map_put(calls, key, callee);
    }
    return callee;
}

/* Frames without a name are cut to their module and merged: their offsets would only shred it. */
static void add_stack(struct map *calls, struct call *call, const struct growing_stack *stack)
{
    call->slope += stack->slope;
    for (size_t i = 0, rows = 0; i < stack->frames.count && rows < MOST_ROWS; i++) {
        const char *name = stack->frames.items[i], *offset = strstr(name, "+0x");
        if (offset)
            name = pool_printf("%.*s", (int)(offset - name), name);
        if (offset && call->unnamed && strcmp(call->name, name) == 0)
            continue;
        call = callee_named(calls, call, name);
        call->slope += stack->slope;
        call->in_library = i >= stack->entry;
        call->unnamed = offset || *name == '[';
        rows++;
    }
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

    if (call->callees.count > 1)
        qsort(call->callees.items, call->callees.count, sizeof(struct call *), steepest_first);
    while (call->callees.count > 0 &&
           width_of(flame, call->callees.items[call->callees.count - 1]) < NARROWEST)
        call->callees.count--;
    for (size_t i = 0; i < call->callees.count; i++) {
        const int needed = 1 + arrange(flame, call->callees.items[i]);
        rows = needed > rows ? needed : rows;
    }
    return rows;
}

/* The label is HTML: at any width, the browser can drop its amount and shorten its name. */
static void draw_box(const struct flame *flame, const struct call *call, double left, int row)
{
    const double width = width_of(flame, call);
    const char *amount = sentence_amount(flame->chart->metric->unit, call->slope);
    const char *title = pool_printf("%s: %s per %s (%.1f%%)", call->name, amount,
                                    result_step(flame->chart->result), width);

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
        escape_xml(flame->stream, amount);
        fputs("</span></div></foreignObject>", flame->stream);
    }
    fputs("</svg>\n", flame->stream);
}

static void draw_callees(const struct flame *flame, const struct call *call, double left, int row)
{
    for (size_t i = 0; i < call->callees.count; i++) {
        draw_box(flame, call->callees.items[i], left, row);
        draw_callees(flame, call->callees.items[i], left, row + 1);
        left += width_of(flame, call->callees.items[i]);
    }
}

void chart_flame(FILE *stream, const struct chart *chart)
{
    const struct growing_stacks stacks = growing_stacks_of(chart->sites);
    struct map *calls = lookup_new();
    struct call root = {0};

    FOR_EACH (stack, stacks)
        add_stack(calls, &root, stack);

    const struct flame flame = {stream, chart, root.slope};
    const struct canvas canvas = {.stream = stream, .height = ROW * arrange(&flame, &root)};
    canvas_open(&canvas, "A flame graph of growth by call");
    draw_callees(&flame, &root, 0, 0);
    canvas_close(&canvas);
}
