/*
 * One leaked object is many blocks from many stacks, so stacks that merely differ stay together.
 * Each rule here looks for a difference that the parts of one object seldom have.
 */
#include "analysis/sites/split.h"

#include "model/libraries.h"
#include "model/metrics.h"
#include "support/map.h"
#include "support/memory.h"
#include "symbols/names.h"

#include <stdlib.h>
#include <string.h>

static const double LEAST_SHARE = 0.1; /* of the site, for a cause to stand alone */
enum { MOST_PARTS = 32, MOST_LEVELS = 3 };

/* A stack, as far as it lies in the library that allocates. */
struct member {
    struct site_stack stack;
    struct blame blame;
    size_t entry; /* the index of the frame by which that library was entered */

    uint64_t cause; /* by the present rule; 0 if that cannot tell */
    const struct frame *branch;
};

struct members {
    struct member *items; /* steepest first */
    size_t count;
    double slope;
    const struct stack_record *record;
    bool are_handles;
};

static struct member member_of(struct site_stack stack)
{
    struct member member = {stack, .blame = blame_trace(&stack.trace)};
    const size_t links = member.blame.chain_length;

    member.entry = member.blame.first;
    while (links > 0 && stack.trace.frames[member.entry] != member.blame.chain[links - 1].entry)
        member.entry++;
    return member;
}

/* The frame so many calls within the entry, or NULL. */
static const struct frame *frame_within(const struct member *member, size_t depth)
{
    return depth <= member->entry - member->blame.first
               ? member->stack.trace.frames[member->entry - depth]
               : NULL;
}

static uint64_t key_of(const struct frame *frame)
{
    return frame && frame->function ? map_mix_text(1, frame->function) : 0;
}

/* Else it may be a table or a pool, which grows now and then for the sake of the other stacks. */
static bool grows_evenly(const struct members *all, const struct member *member)
{
    return 2 * member->stack.stack->change_count >= all->record->checkpoint_count;
}

/* ---- The rules. Each gives the members their causes. ---- */

/* Each call that one library makes into another. Every handle has its own creator's line. */
static void by_inner_call(struct members *all)
{
    for (struct member *member = all->items; member < all->items + all->count; member++) {
        const struct trace *trace = &member->stack.trace;
        if (member->blame.chain_length < 2)
            continue;

        const struct frame *caller = trace->frames[member->entry + 1];
        member->branch = frame_within(member, 0);
        member->cause = key_of(member->branch);
        if (all->are_handles)
            member->cause = map_mix(map_mix_text(member->cause, caller->function),
                                    caller->file ? (uint64_t)caller->line : caller->offset);
    }
}

static bool is_constructor(const struct frame *frame)
{
    if (!frame->function || frame_is_plumbing(frame))
        return false;

    char *name = name_brief(frame->function), *own = strrchr(name, ':');
    bool is = false;
    if (own && own > name) {
        own[-1] = '\0';
        is = strcmp(strrchr(name, ':') ? strrchr(name, ':') + 1 : name, own + 1) == 0;
    }
    free(name);
    return is;
}

/* Objects of different classes, neither of which is being made as a part of another. */
static void by_constructor(struct members *all)
{
    for (struct member *member = all->items; member < all->items + all->count; member++) {
        const struct frame *frame;
        for (size_t depth = 0; !member->branch && (frame = frame_within(member, depth)); depth++)
            if (is_constructor(frame))
                member->branch = frame;
        member->cause = key_of(member->branch);
    }
}

static bool share_path(const struct member *a, const struct member *b, size_t depth)
{
    for (size_t i = 1; i <= depth; i++)
        if (!frame_within(a, i) || !frame_within(b, i) ||
            (frame_within(a, i) != frame_within(b, i) &&
             (!key_of(frame_within(a, i)) ||
              key_of(frame_within(a, i)) != key_of(frame_within(b, i)))))
            return false;
    return true;
}

/* How many calls within the entry nearly all of the growth takes the steepest stack's way. */
static size_t trunk_depth(const struct members *all)
{
    for (size_t depth = 0;; depth++) {
        double following = 0;
        for (size_t i = 0; i < all->count; i++)
            if (share_path(all->items, &all->items[i], depth + 1))
                following += all->items[i].stack.slope;
        if (following <= (1 - LEAST_SHARE) * all->slope)
            return depth;
    }
}

/* Stacks that part in the entry itself, or at one call through a pointer, do different jobs. */
static void by_fork(struct members *all)
{
    const size_t depth = trunk_depth(all);
    const struct frame *fork = frame_within(all->items, depth);
    const struct library_spec *library = library_of_module(all->items[0].blame.library, NULL);

    /* Such a library's entry makes an object in one function, and its handle in another. */
    if (depth == 0 && library && library->probe.counts_handles)
        return;
    for (size_t i = 0; i <= depth; i++)
        if (is_constructor(frame_within(all->items, i)))
            return;
    for (struct member *member = all->items; member < all->items + all->count; member++) {
        const bool at_fork =
            depth == 0 || (frame_within(member, depth) == fork && fork->kind != FRAME_TAIL_CALLED);
        if (!at_fork || !grows_evenly(all, member))
            continue;
        member->branch = frame_within(member, depth + 1);
        member->cause = key_of(member->branch);
    }
}

/* What is lost, and what is held until the exit. */
static void by_fate(struct members *all)
{
    for (size_t i = 0; all->record->exited && i < all->count; i++) {
        const struct stack *stack = all->items[i].stack.stack;
        if (grows_evenly(all, &all->items[i]))
            all->items[i].cause =
                1 + (stack->at_exit - stack->before > (stack->last - stack->before) / 2);
    }
}

/* ---- From causes to parts ---- */

struct part {
    const struct member *steepest;
    double slope;
    struct site site;
};

static struct part *part_with_cause(struct part *parts, size_t count, uint64_t cause)
{
    for (size_t i = 0; i < count; i++)
        if (parts[i].steepest->cause == cause)
            return &parts[i];
    return NULL;
}

/* The causes that are large enough to stand alone. */
static size_t find_parts(const struct members *all, struct part *parts)
{
    size_t count = 0, kept = 0;

    for (const struct member *member = all->items; member < all->items + all->count; member++) {
        struct part *part = part_with_cause(parts, count, member->cause);
        if (!part && member->cause && count < MOST_PARTS) {
            part = &parts[count++];
            *part = (struct part){.steepest = member};
        }
        if (part)
            part->slope += member->stack.slope;
    }
    for (size_t i = 0; i < count; i++)
        if (all->are_handles || parts[i].slope >= LEAST_SHARE * all->slope)
            parts[kept++] = parts[i];
    return kept;
}

/* A stack with no cause of its own goes with the one whose way it takes furthest. */
static struct part *nearest_part(struct part *parts, size_t count, const struct member *member)
{
    struct part *nearest = parts;
    size_t depth = 0;

    for (struct part *part = parts; part < parts + count; part++)
        for (; share_path(part->steepest, member, depth + 1); depth++)
            nearest = part;
    return nearest;
}

static size_t divide(struct members *all, struct part *parts)
{
    static void (*const rules[])(struct members *) = {by_inner_call, by_constructor, by_fork,
                                                      by_fate};
    size_t count = 0;

    for (size_t rule = 0; count < 2 && rule < (all->are_handles ? 1 : COUNT_OF(rules)); rule++) {
        for (size_t i = 0; i < all->count; i++) {
            all->items[i].cause = 0;
            all->items[i].branch = NULL;
        }
        rules[rule](all);
        count = find_parts(all, parts);
    }
    for (size_t i = 0; count > 1 && i < all->count; i++) {
        const struct member *member = &all->items[i];
        struct part *own = part_with_cause(parts, count, member->cause);
        struct site *site = &(own ? own : nearest_part(parts, count, member))->site;

        *ARRAY_PUSH(site->stacks, site->stack_count) = member->stack;
        site->slope += member->stack.slope;
    }
    return count;
}

/* The parts of one Python object are made by many different calls. */
static bool is_in_library(const struct site *site)
{
    const struct blame blame = blame_trace(&site->stacks[0].trace);

    return blame.chain_length > 0 && !blame.is_in_binding;
}

/* NOLINTNEXTLINE(misc-no-recursion): it goes MOST_LEVELS deep */
static void add_parts(struct site_list *sites, struct site site, const struct stack_record *record,
                      int level)
{
    const struct metric_spec *metric = metric_spec_named(site.stacks[0].stack->metric);
    struct members all = {xcalloc(site.stack_count, sizeof *all.items), site.stack_count,
                          site.slope, record, .are_handles = metric && metric->handle};
    struct part parts[MOST_PARTS];

    for (size_t i = 0; i < all.count; i++)
        all.items[i] = member_of(site.stacks[i]);

    const size_t count = level < MOST_LEVELS ? divide(&all, parts) : 0;
    for (size_t i = 0; count > 1 && i < count; i++) {
        parts[i].site.branch = parts[i].steepest->branch ? parts[i].steepest->branch : site.branch;
        add_parts(sites, parts[i].site, record, level + 1);
    }
    if (count > 1)
        free(site.stacks);
    else
        *ARRAY_PUSH(sites->items, sites->count) = site;
    free(all.items);
}

void split_add_site(struct site_list *sites, struct site site, const struct stack_record *record)
{
    if (site.stack_count > 1 && is_in_library(&site))
        add_parts(sites, site, record, 0);
    else
        *ARRAY_PUSH(sites->items, sites->count) = site;
}
