#include "probes/handles.h"

enum { FIRST_BUCKETS = 64, HOLDINGS_PER_BLOCK = 64 };

/* What one stack of one thread has created of one value. */
struct holding {
    struct holding *next; /* in its bucket, latest first */
    word handle;
    const void *thread;
    uintptr_t lowest_place, highest_place;
    int64_t amount;
    uint32_t receipt;
    bool is_opener; /* nobody held the value before */
};

static THREAD_LOCAL char this_thread; /* for its address */

void handles_start(struct handles *handles, struct probe *probe, const char *metric, enum unit unit)
{
    static struct holding *no_bucket;

    *handles = (struct handles){.probe = probe,
                                .metric = memslope_probe_metric(probe, metric, unit),
                                .sized = unit == UNIT_BYTES,
                                .buckets = &no_bucket};
}

void handles_set_serial(struct handles *handles, bool is_serial)
{
    handles->is_serial = is_serial;
    memslope_probe_set_serial(handles->metric, is_serial);
}

static void enter(struct handles *handles)
{
    if (!handles->is_serial)
        lock_acquire(&handles->lock);
}

static void leave(struct handles *handles)
{
    lock_release(&handles->lock);
}

static struct holding **bucket_of(const struct handles *handles, word handle)
{
    return &handles->buckets[(handle * UINT64_C(0x9e3779b97f4a7c15) >> 32) & handles->mask];
}

static void grow_buckets(struct handles *handles)
{
    struct holding **old = handles->buckets;
    const size_t old_count = handles->mask + 1;
    const size_t count = handles->mask ? 4 * old_count : FIRST_BUCKETS;
    struct holding **buckets = memslope_probe_allocate(count * sizeof(struct holding *));

    if (!buckets)
        return;
    handles->buckets = buckets;
    handles->mask = count - 1;
    for (size_t i = 0; i < old_count; i++)
        for (struct holding *holding; (holding = old[i]);) {
            struct holding **end = bucket_of(handles, holding->handle);
            while (*end)
                end = &(*end)->next;
            old[i] = holding->next;
            holding->next = NULL;
            *end = holding;
        }
}

static SLOW_PATH bool make_room(struct handles *handles)
{
    if (handles->count >= handles->mask)
        grow_buckets(handles);

    struct holding *block =
        handles->mask ? memslope_probe_allocate(HOLDINGS_PER_BLOCK * sizeof *block) : NULL;
    if (!block) {
        memslope_probe_set_state(handles->probe, PROBE_OFF, "there was no memory for their tables");
        return false;
    }
    for (size_t i = 1; i < HOLDINGS_PER_BLOCK; i++)
        block[i - 1].next = &block[i];
    handles->spare = block;
    return true;
}

/* Takes the stack's holding of this value out of its bucket, or makes an empty one. */
static struct holding *take_holding(struct handles *handles, word handle, uint32_t receipt)
{
    struct holding **link = bucket_of(handles, handle), *holding;

    for (; (holding = *link); link = &holding->next)
        if (holding->handle == handle && holding->receipt == receipt &&
            holding->thread == &this_thread && !handles->sized) {
            *link = holding->next;
            return holding;
        }
    if (!handles->spare && !make_room(handles))
        return NULL;
    holding = handles->spare;
    handles->spare = holding->next;
    handles->count++;
    *holding = (struct holding){
        .handle = handle, .thread = &this_thread, .lowest_place = UINTPTR_MAX, .receipt = receipt};
    return holding;
}

static bool is_held(const struct handles *handles, word handle)
{
    const struct holding *holding = *bucket_of(handles, handle);

    while (holding && holding->handle != handle)
        holding = holding->next;
    return holding;
}

void handles_add(struct handles *handles, word handle, const void *place, int64_t amount,
                 const struct redirect *creator)
{
    const uint32_t receipt = memslope_probe_charge(handles->metric, amount, creator->own);

    enter(handles);
    const bool opens = handles->favours_opener && !is_held(handles, handle);
    struct holding *holding = take_holding(handles, handle, receipt);
    if (holding) {
        struct holding **bucket = bucket_of(handles, handle);
        holding->amount += amount;
        holding->is_opener = opens;
        if ((uintptr_t)place < holding->lowest_place)
            holding->lowest_place = (uintptr_t)place;
        if ((uintptr_t)place > holding->highest_place)
            holding->highest_place = (uintptr_t)place;
        holding->next = *bucket;
        *bucket = holding;
    }
    leave(handles);
}

/* How likely it is that a handle in this place came from this holding. */
static int likeness(const struct holding *holding, uintptr_t place)
{
    const bool is_same = place == holding->lowest_place || place == holding->highest_place;

    return 8 * is_same + 4 * (place >= holding->lowest_place && place <= holding->highest_place) +
           2 * (holding->thread == &this_thread) + (is_same && holding->is_opener);
}

/* The link to the likeliest holding of this value, the latest of equals; or NULL. */
static struct holding **find(const struct handles *handles, word handle, uintptr_t place)
{
    struct holding **best = NULL;

    for (struct holding **link = bucket_of(handles, handle); *link; link = &(*link)->next)
        if ((*link)->handle == handle && (!best || likeness(*link, place) > likeness(*best, place)))
            best = link;
    return best;
}

static void release(struct handles *handles, struct holding **link, int64_t amount)
{
    struct holding *holding = *link;

    memslope_probe_release(handles->metric, holding->receipt, amount);
    holding->amount -= amount;
    if (holding->amount == 0) {
        *link = holding->next;
        holding->next = handles->spare;
        handles->spare = holding;
        handles->count--;
    }
}

void handles_remove(struct handles *handles, word handle, const void *place)
{
    enter(handles);
    struct holding **link = find(handles, handle, (uintptr_t)place);
    if (link)
        release(handles, link, handles->sized ? (*link)->amount : 1);
    leave(handles);
}

bool handles_contain(struct handles *handles, word handle)
{
    enter(handles);
    const bool found = is_held(handles, handle);
    leave(handles);
    return found;
}

static const struct holding *holding_at(const struct handles *handles, size_t bucket, size_t depth)
{
    const struct holding *holding = handles->buckets[bucket];

    for (; holding && depth > 0; depth--)
        holding = holding->next;
    return holding;
}

/* Other threads may change the table meanwhile, so the position is kept as numbers. */
bool handles_sweep(struct handles *handles, bool (*is_alive)(word handle))
{
    bool found = false;

    enter(handles);
    for (size_t bucket = 0; bucket <= handles->mask; bucket++) {
        const struct holding *holding;
        for (size_t depth = 0; (holding = holding_at(handles, bucket, depth));) {
            const word handle = holding->handle;
            leave(handles);
            const bool alive = is_alive(handle);
            enter(handles);
            depth += alive;
            found |= !alive;
            for (struct holding **link; !alive && (link = find(handles, handle, 0));)
                release(handles, link, (*link)->amount);
        }
    }
    leave(handles);
    return found;
}

void handles_after_fork(struct handles *handles)
{
    leave(handles);
}
