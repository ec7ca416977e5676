#include "tracker/stacks/stack_table.h"

#include "tracker/runtime/own_memory.h"
#include "tracker/tracker.h"

#include <string.h>

/*
 * The table is a tree of small hash tables: a slot holds one stack, and each stack leads on to the
 * next few bits of the hash. So it grows without rehashing, and touches pages only as it fills.
 */
enum { ROOT_BITS = 12, BRANCH_BITS = 2, CHUNK_BITS = 11, MAX_FRAME_BYTES = 1 << 29 };

struct node {
    struct known_stack stack;
    uint64_t hash;
    uint32_t branches[1 << BRANCH_BITS];
};

static uint32_t roots[1 << ROOT_BITS];
static struct node *chunks[MAX_STACKS >> CHUNK_BITS];
static uint32_t next_id = MAX_STACK_METRICS;
static size_t frame_bytes;
static bool overflowed;
static const char *metric_names[MAX_STACK_METRICS] = {[STACK_METRIC_HEAP] = "heap"};

static struct node *node_of(uint32_t id)
{
    return &LOAD(chunks[id >> CHUNK_BITS])[id & ((1 << CHUNK_BITS) - 1)];
}

static uint64_t hash_of(const struct known_stack *stack)
{
    uint64_t hash = stack->metric;

    for (size_t i = 0; i < stack->frame_count; i++) {
        hash = (hash ^ stack->frames[i]) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}

static bool same_stack(const struct known_stack *a, const struct known_stack *b)
{
    return a->metric == b->metric && a->truncated == b->truncated &&
           a->frame_count == b->frame_count &&
           memcmp(a->frames, b->frames, a->frame_count * sizeof *a->frames) == 0;
}

/* The id of a copy that nothing leads to yet, or 0. */
static uint32_t new_node(const struct known_stack *stack, uint64_t hash)
{
    size_t size = stack->frame_count * sizeof *stack->frames;

    if (LOAD(overflowed))
        return 0;
    uint32_t id = __atomic_fetch_add(&next_id, 1, __ATOMIC_RELAXED);
    if (id >= CAPACITY(MAX_STACKS, 4096) ||
        __atomic_add_fetch(&frame_bytes, size, __ATOMIC_RELAXED) > MAX_FRAME_BYTES ||
        !own_memory_allocate_once((void **)&chunks[id >> CHUNK_BITS], sizeof(struct node)
                                                                          << CHUNK_BITS))
        return 0;

    uint64_t *frames = own_memory_allocate(size);
    if (!frames)
        return 0;
    struct node *node = node_of(id);
    *node = (struct node){.stack = *stack, .hash = hash};
    node->stack.frames = memcpy(frames, stack->frames, size);
    return id;
}

static uint32_t find_or_add(const struct known_stack *stack)
{
    if (stack->frame_count == 0)
        return stack->metric;

    const uint64_t hash = hash_of(stack);
    uint32_t *slot = &roots[hash % (1 << ROOT_BITS)], new_id = 0;

    for (uint64_t path = hash >> ROOT_BITS;; path >>= BRANCH_BITS) {
        uint32_t id = LOAD(*slot);
        if (id == 0) {
            if (new_id == 0 && (new_id = new_node(stack, hash)) == 0)
                return stack_table_overflow(stack->metric);
            if (__atomic_compare_exchange_n(slot, &id, new_id, false, __ATOMIC_ACQ_REL,
                                            __ATOMIC_ACQUIRE))
                return new_id;
        }
        struct node *node = node_of(id);
        if (node->hash == hash && same_stack(&node->stack, stack))
            return id;
        slot = &node->branches[path % (1 << BRANCH_BITS)];
    }
}

uint32_t stack_table_add(struct backtrace *backtrace)
{
    return find_or_add(&(struct known_stack){.truncated = backtrace->depth > MAX_FRAMES,
                                             .frame_count = (uint16_t)backtrace_finish(backtrace),
                                             .frames = backtrace->frames});
}

uint32_t stack_table_under_metric(uint32_t id, unsigned metric)
{
    struct known_stack stack = stack_table_get(id);

    stack.metric = (uint8_t)metric;
    return find_or_add(&stack);
}

struct known_stack stack_table_get(uint32_t id)
{
    if (id >= MAX_STACK_METRICS && LOAD(chunks[id >> CHUNK_BITS]))
        return node_of(id)->stack;
    /* A block that was freed behind the tracker's back can leave any id in its shadow. */
    const bool is_catch_all = id < MAX_STACK_METRICS && LOAD(metric_names[id]);
    return (struct known_stack){.metric = is_catch_all ? (uint8_t)id : STACK_METRIC_HEAP};
}

uint32_t stack_table_overflow(unsigned metric)
{
    STORE(overflowed, true);
    return metric;
}

bool stack_table_overflowed(void)
{
    return LOAD(overflowed);
}

unsigned stack_metric_number(const char *name)
{
    for (unsigned number = 0; number < MAX_STACK_METRICS; number++) {
        const char *present = LOAD(metric_names[number]);
        if (!present && __atomic_compare_exchange_n(&metric_names[number], &present, name, false,
                                                    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
            return number;
        if (strcmp(present, name) == 0)
            return number;
    }
    return STACK_METRIC_HEAP;
}

const char *stack_metric_name(unsigned number)
{
    return LOAD(metric_names[number]);
}
