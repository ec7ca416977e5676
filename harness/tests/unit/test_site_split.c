#include "analysis/sites/split.h"
#include "traces.h"
#include "unit.h"

#include <stdio.h>

enum { MOST_STACKS = 8 };

struct growth {
    double slope;
    const char *calls; /* for trace_of(), as far as the program */
    bool is_lost;
};

/* The traces' frames are equal pointers where they are equal, as real ones are. */
static struct trace shared_trace(const char *calls)
{
    struct trace trace = trace_of(traces_keep(xasprintf("malloc %s main@app,a.c:7", calls)));

    for (size_t i = 0; i < trace.count; i++) {
        const struct frame *own = trace.frames[i], *frame = traces.frames;
        while (frame < own && !(frame->module == own->module && frame->line == own->line &&
                                strcmp(frame->function, own->function) == 0))
            frame++;
        trace.frames[i] = frame;
    }
    return trace;
}

/* "600 left, 400 right": each part's slope and branch. The steepest stack comes first. */
static const char *split(const char *metric, const struct growth *growth)
{
    static struct stack stacks[MOST_STACKS];
    struct site site = {0};
    struct site_list parts = {0};
    char text[256] = "";

    for (struct stack *stack = stacks; growth->calls; stack++, growth++) {
        *stack =
            (struct stack){.metric = metric, .last = 100, .at_exit = growth->is_lost ? 100 : 0};
        *ARRAY_PUSH(site.stacks, site.stack_count) =
            (struct site_stack){stack, shared_trace(growth->calls), growth->slope};
        site.slope += growth->slope;
    }
    split_add_site(&parts, site, &(struct stack_record){.exited = true});
    for (struct site *part = parts.items; part < parts.items + parts.count; part++) {
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%g %s", *text ? ", " : "",
                 part->slope, part->branch ? part->branch->function : "-");
        free(part->stacks);
    }
    free(parts.items);
    return traces_keep(xstrdup(text));
}

#define SPLIT(metric, ...) split(metric, (const struct growth[]){__VA_ARGS__, {.calls = NULL}})
#define GROWS(rate, path)                                                                          \
    {                                                                                              \
        .slope = (rate), .calls = (path)                                                           \
    }

START_TEST(the_parts_of_one_object_stay_together)
{
    ck_assert_str_eq(SPLIT("heap", GROWS(500, "name@libx make@libx,x.c:1 x_open@libx"),
                           GROWS(500, "table@libx make@libx,x.c:2 x_open@libx")),
                     "1000 -");
    ck_assert_str_eq(SPLIT("heap", GROWS(400, "H5S_copy@libhdf5 H5Scopy@libhdf5,x.c:1"),
                           GROWS(100, "H5I_register@libhdf5 H5Scopy@libhdf5,x.c:2")),
                     "500 -");
    ck_assert_str_eq(SPLIT("heap", GROWS(500, "_ZN4PartC2Ev@libx _ZN5WholeC2Ev@libx"),
                           GROWS(500, "_ZN5OtherC2Ev@libx _ZN5WholeC2Ev@libx")),
                     "1000 -");
}
END_TEST

START_TEST(objects_of_two_classes_are_apart)
{
    ck_assert_str_eq(SPLIT("heap", GROWS(600, "_ZN1AC2Ev@libx add@libx,x.c:1 run@libx"),
                           GROWS(300, "_ZN1BC2Ev@libx add@libx,x.c:2 run@libx"),
                           GROWS(5, "name@libx add@libx,x.c:3 run@libx")),
                     "605 A::A(), 300 B::B()");
}
END_TEST

START_TEST(so_are_the_jobs_of_an_entry_or_a_dispatcher)
{
    ck_assert_str_eq(SPLIT("heap", GROWS(600, "cache@libx step@libx,x.c:1"),
                           GROWS(400, "log@libx step@libx,x.c:2")),
                     "600 cache, 400 log");
    ck_assert_str_eq(SPLIT("heap", GROWS(600, "cache@libx each@libx,x.c:5 step@libx"),
                           GROWS(400, "log@libx each@libx,x.c:5 step@libx")),
                     "600 cache, 400 log");
    ck_assert_str_eq(SPLIT("heap", GROWS(950, "cache@libx step@libx,x.c:1"),
                           GROWS(50, "log@libx step@libx,x.c:2")),
                     "1000 -");
}
END_TEST

START_TEST(so_is_what_is_lost_from_what_is_held)
{
    ck_assert_str_eq(SPLIT("heap", GROWS(96, "group@libx make@libx,x.c:1 x_open@libx"),
                           {32, "list@libx make@libx,x.c:2 x_open@libx", true}),
                     "96 -, 32 -");
}
END_TEST

START_TEST(every_handle_goes_to_the_line_that_made_it)
{
    ck_assert_str_eq(SPLIT("hdf5.ids", GROWS(20, "H5Tcopy@libhdf5 x_open@libx,x.c:1"),
                           GROWS(2, "H5Tcopy@libhdf5 x_open@libx,x.c:2"),
                           GROWS(1, "H5Topen2@libhdf5 x_open@libx,x.c:3")),
                     "20 H5Tcopy, 2 H5Tcopy, 1 H5Topen2");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, the_parts_of_one_object_stay_together);
    tcase_add_test(tests, objects_of_two_classes_are_apart);
    tcase_add_test(tests, so_are_the_jobs_of_an_entry_or_a_dispatcher);
    tcase_add_test(tests, so_is_what_is_lost_from_what_is_held);
    tcase_add_test(tests, every_handle_goes_to_the_line_that_made_it);
}
