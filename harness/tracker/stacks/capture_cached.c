#include "tracker/stacks/capture.h"

#include "tracker/own_memory.h"
#include "tracker/stacks/stack_table.h"

/*
 * A cache is one block: the two tables, then the stacks. A full one is left for an empty block four
 * times its size or, at the limit, emptied. Most threads never outgrow the first.
 */
enum { FIRST_SIZE = 1 << 12, GROWTH = 4, MAX_SIZE = 1 << 24, BYTES_PER_SLOT = 256 };
enum { MAX_SIZE_OF_ALL = 1 << 28 };

uint64_t stack_cache_epoch = 1;

/* Where a stack is in its tree, or would go. */
struct position {
    const struct cached_stack *parent;
    uint32_t branch_word;
    struct cached_stack **chain;
};

const char *capture_start(void)
{
    return NULL;
}

static size_t size_of(const struct stack_cache *cache)
{
    return (size_t)(cache->end - (char *)cache->recent);
}

static void lay_out(struct stack_cache *cache, void *block, size_t size)
{
    const size_t slots = size / BYTES_PER_SLOT;

    cache->recent = block;
    cache->mask = slots - 1;
    cache->chains = (struct cached_stack **)block + slots;
    cache->free = (char *)(cache->chains + slots);
    cache->end = (char *)block + size;
}

static void empty(struct stack_cache *cache)
{
    lay_out(cache, cache->recent, size_of(cache));
    memset(cache->recent, 0, (size_t)(cache->free - (char *)cache->recent));
}

static bool grow(struct stack_cache *cache)
{
    static size_t size_of_all;
    size_t size = FIRST_SIZE;

    if (cache->recent) {
        size = GROWTH * size_of(cache);
        if (size > MAX_SIZE || LOAD(size_of_all) + size > MAX_SIZE_OF_ALL)
            return false;
        __atomic_add_fetch(&size_of_all, size, __ATOMIC_RELAXED);
    }
    void *block = own_memory_allocate(size);
    if (!block)
        return false;
    lay_out(cache, block, size);
    empty(cache); /* a page that is read before it is written faults twice */
    return true;
}

/* Says whether the loader made the call: that is when unloads are looked for, and never cached. */
static bool note_loader(const struct trace *trace)
{
    const struct module *caller =
        trace->depth > 0 ? module_with_id(frame_module_id(trace->frames[0])) : NULL;

    if (!caller || !caller->is_loader)
        return false;
    if (modules_drop_unloaded())
        __atomic_add_fetch(&stack_cache_epoch, 1, __ATOMIC_RELEASE);
    return true;
}

uint32_t capture_uncached(struct call call)
{
    struct trace trace;

    unwind(call.frame, &trace, &(struct word_log){0});
    note_loader(&trace);
    return stack_table_add(&trace);
}

static SLOW_PATH uint32_t unwind_and_add(struct stack_cache *cache, struct call call,
                                         struct position position)
{
    struct cached_stack *stack = (struct cached_stack *)cache->free;
    const size_t room = (size_t)(cache->end - cache->free);
    struct word_log log = {0};
    struct trace trace;

    if (room > sizeof *stack)
        log = (struct word_log){stack->words, (room - sizeof *stack) / sizeof *stack->words, 0, 0};
    unwind(call.frame, &trace, &log);
    const uint32_t id = stack_table_add(&trace);

    if (note_loader(&trace) || log.out_of_reach || log.count <= position.branch_word)
        return id;
    if (log.count > log.capacity) {
        if (!grow(cache))
            empty(cache);
        return id;
    }

    *stack = (struct cached_stack){.frame = call.frame,
                                   .id = id,
                                   .word_count = (uint32_t)log.count,
                                   .parent = position.parent,
                                   .next = *position.chain,
                                   .branch_word = position.branch_word};
    *position.chain = stack;
    cache->recent[call_hash(call) & cache->mask] = stack;
    size_t size = sizeof *stack + log.count * sizeof *stack->words;
    cache->free += size + -size % _Alignof(struct cached_stack);
    return id;
}

static SLOW_PATH bool start_epoch(struct stack_cache *cache)
{
    const uint64_t epoch = LOAD(stack_cache_epoch);

    if (cache->recent)
        empty(cache);
    else if (!grow(cache))
        return false;
    cache->epoch = epoch;
    return true;
}

uint32_t capture_after_miss(struct stack_cache *cache, struct call call)
{
    if (UNLIKELY(cache->epoch != LOAD(stack_cache_epoch)) && !start_epoch(cache))
        return capture_uncached(call);

    /* A root has no parent, and branches at the first word, which is the return address. */
    struct position position = {.chain = &cache->chains[call_hash(call) & cache->mask]};
    uint64_t value = (uintptr_t)call.return_address;

    for (;;) {
        const struct cached_stack *stack = *position.chain;
        while (stack && (stack->parent != position.parent || stack->frame != call.frame ||
                         stack->branch_word != position.branch_word ||
                         stack->words[position.branch_word].value != value))
            stack = stack->next;
        if (UNLIKELY(!stack))
            return unwind_and_add(cache, call, position);

        uint32_t changed = first_change(stack, call.frame, position.branch_word + 1);
        if (changed == stack->word_count) {
            cache->recent[call_hash(call) & cache->mask] = stack;
            return stack->id;
        }
        value = word_now(call.frame, &stack->words[changed]);
        size_t hash = call_hash((struct call){&stack->words[changed], (const void *)value});
        position = (struct position){stack, changed, &cache->chains[hash & cache->mask]};
    }
}
