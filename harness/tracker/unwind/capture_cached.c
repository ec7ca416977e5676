#include "tracker/unwind/capture.h"

#include "tracker/runtime/own_memory.h"
#include "tracker/runtime/spare_stack.h"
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

static NO_INLINE uint32_t unwind_to_id(const void *frame, struct word_log *log, bool *from_loader)
{
    struct backtrace backtrace;

    unwind(frame, &backtrace, log);
    *from_loader = backtrace_is_from_loader(&backtrace);
    if (*from_loader && modules_drop_unloaded())
        __atomic_add_fetch(&stack_cache_epoch, 1, __ATOMIC_RELEASE);
    return stack_table_add(&backtrace);
}

uint32_t capture_uncached(struct call call)
{
    struct word_log none = {0};
    bool from_loader;

    return WITH_STACK_ROOM(unwind_to_id, call.frame, &none, &from_loader);
}

static NO_INLINE uint32_t unwind_and_add(struct stack_cache *cache, const void *frame,
                                         struct position position)
{
    struct cached_stack *stack = (struct cached_stack *)cache->free;
    const size_t room = (size_t)(cache->end - cache->free);
    const size_t overhead = sizeof *stack + sizeof *stack->words;
    struct word_log log = {0};
    bool from_loader;

    if (room > overhead)
        log = (struct word_log){stack->words, (room - overhead) / sizeof *stack->words, 0, false};
    const uint32_t id = WITH_STACK_ROOM(unwind_to_id, frame, &log, &from_loader);

    /* The loader's calls must all come this way. */
    if (from_loader || log.out_of_reach || log.count <= position.branch_word)
        return id;
    if (log.count > log.capacity) {
        if (!grow(cache))
            empty(cache);
        return id;
    }

    *stack =
        (struct cached_stack){frame, id, position.branch_word, position.parent, *position.chain};
    stack->words[log.count] =
        (struct stack_word){~stack->words[0].value, stack->words[0].offset, END_OF_WORDS};
    *position.chain = cache->recent[slot_of_call(cache, frame)] = stack;
    cache->free = (char *)&stack->words[log.count + 1];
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

/* Searches from the root, and leaves its find as the hint of the word that was `misleading`. */
static NO_INLINE uint32_t search_tree(struct stack_cache *cache, const void *frame,
                                      struct stack_word *misleading, size_t misleading_index)
{
    if (UNLIKELY(!misleading && cache->epoch != LOAD(stack_cache_epoch)) && !start_epoch(cache))
        return capture_uncached((struct call){.frame = frame});

    /* A root has no parent, and branches at the first word, which is the return address. */
    struct position position = {.chain = &cache->chains[slot_of_call(cache, frame)]};
    uint64_t value = return_address_in(frame);

    for (;;) {
        struct cached_stack *stack = *position.chain;
        while (stack && (stack->parent != position.parent || stack->frame != frame ||
                         stack->branch_word != position.branch_word ||
                         stack->words[position.branch_word].value != value))
            stack = stack->next;
        if (UNLIKELY(!stack))
            return unwind_and_add(cache, frame, position);

        struct stack_word *changed = first_change(frame, &stack->words[position.branch_word + 1]);
        if (changed->hint == END_OF_WORDS) {
            /* Not for one that ends sooner, as a stack whose unwind was cut off may. */
            if (misleading && (size_t)(changed - stack->words) >= misleading_index)
                misleading->hint = (uint32_t)((char *)stack - (char *)cache->recent);
            cache->recent[slot_of_call(cache, frame)] = stack;
            return stack->id;
        }
        value = word_now(frame, changed);
        position = (struct position){stack, (uint32_t)(changed - stack->words),
                                     &cache->chains[hash_pair(changed, value) & cache->mask]};
    }
}

uint32_t capture_after_miss(struct stack_cache *cache, const void *frame,
                            struct cached_stack *stack, struct stack_word *changed)
{
    /* A hinted stack has the same words before this one, so the check goes on where it was. */
    while (changed && changed->hint != NO_HINT) {
        struct cached_stack *hinted =
            (struct cached_stack *)((char *)cache->recent + changed->hint);
        struct stack_word *same_place = &hinted->words[changed - stack->words];
        struct stack_word *next_change = first_change(frame, same_place);

        if (next_change->hint == END_OF_WORDS) {
            cache->recent[slot_of_call(cache, frame)] = hinted;
            return hinted->id;
        }
        if (next_change == same_place)
            break;
        stack = hinted;
        changed = next_change;
    }
    return search_tree(cache, frame, changed, changed ? (size_t)(changed - stack->words) : 0);
}
