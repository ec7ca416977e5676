#include "probes/cuda/holdings.h"

#include <pthread.h>

enum { BUCKET_BITS = 16, BUCKETS = 1 << BUCKET_BITS };

struct memory {
    struct probe_metric *metric;
    int64_t bytes;
    uint32_t receipt, holders;
};

struct holder {
    struct holder *next;
    struct name name;
    struct memory *memory;
    const void *context;
    uint64_t extent; /* of a mapping */
};

/* The tracker's memory is never freed, so both kinds of node are recycled here. */
union node {
    union node *next_free;
    struct memory memory;
    struct holder holder;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct holder **buckets;
static union node *free_nodes;
static void (*exhausted)(void);

bool holdings_start(void (*on_exhaustion)(void))
{
    exhausted = on_exhaustion;
    buckets = memslope_probe_allocate(BUCKETS * sizeof(struct holder *));
    if (!buckets)
        exhausted();
    return buckets != NULL;
}

static void *node_new(void)
{
    union node *node = free_nodes ? free_nodes : memslope_probe_allocate(sizeof *node);

    if (node)
        free_nodes = node->next_free;
    else
        exhausted();
    return node;
}

static void node_free(void *used)
{
    union node *node = used;

    node->next_free = free_nodes;
    free_nodes = node;
}

static struct holder **bucket_of(struct name name)
{
    return &buckets[name.value * 0x9e3779b97f4a7c15U >> (64 - BUCKET_BITS)];
}

/* The link that points to the name's holder, or to NULL. */
static struct holder **find(struct name name)
{
    struct holder **link = bucket_of(name);

    while (*link && ((*link)->name.space != name.space || (*link)->name.value != name.value))
        link = &(*link)->next;
    return link;
}

static void insert(struct holder *holder)
{
    holder->next = *bucket_of(holder->name);
    *bucket_of(holder->name) = holder;
}

static struct holder *unlink_at(struct holder **link)
{
    struct holder *holder = *link;

    if (holder) {
        *link = holder->next;
        holder->next = NULL;
    }
    return holder;
}

static void hold(struct holder wanted)
{
    struct holder *holder = node_new();

    if (holder) {
        *holder = wanted;
        holder->memory->holders++;
        insert(holder);
    }
}

static void drop(struct holder *holder)
{
    struct memory *memory = holder->memory;

    node_free(holder);
    if (--memory->holders > 0)
        return;
    if (memory->bytes > 0)
        memslope_probe_release(memory->metric, memory->receipt, memory->bytes);
    node_free(memory);
}

void holdings_add(struct name name, struct probe_metric *metric, int64_t bytes, const void *context)
{
    const uint32_t receipt = bytes > 0 ? memslope_probe_charge(metric, bytes, NULL) : 0;

    pthread_mutex_lock(&lock);
    /* The driver hands out no name that is in use, so it has released this one unseen. */
    for (struct holder *stale; (stale = unlink_at(find(name)));)
        drop(stale);

    struct memory *memory = node_new();
    if (memory) {
        *memory = (struct memory){metric, bytes, receipt, 0};
        hold((struct holder){.name = name, .memory = memory, .context = context});
    }
    pthread_mutex_unlock(&lock);
}

struct probe_metric *holdings_metric(struct name name)
{
    pthread_mutex_lock(&lock);
    const struct holder *holder = *find(name);
    struct probe_metric *metric = holder ? holder->memory->metric : NULL;
    pthread_mutex_unlock(&lock);
    return metric;
}

/* A mapping of another process's memory holds none, but a range that is unmapped may include it. */
void holdings_map(uint64_t handle, uint64_t address, uint64_t size)
{
    static struct memory imported = {.holders = 1};

    pthread_mutex_lock(&lock);
    const struct holder *source = *find((struct name){NAME_HANDLE, handle});
    hold((struct holder){.name = {NAME_MAPPING, address},
                         .memory = source ? source->memory : &imported,
                         .extent = size});
    pthread_mutex_unlock(&lock);
}

static const struct holder *mapping_around(uint64_t address)
{
    for (size_t i = 0; i < BUCKETS; i++)
        for (const struct holder *holder = buckets[i]; holder; holder = holder->next)
            if (address - holder->name.value < holder->extent)
                return holder;
    return NULL;
}

void holdings_retain(uint64_t handle, uint64_t mapped_address)
{
    const struct name name = {NAME_HANDLE, handle};

    pthread_mutex_lock(&lock);
    const struct holder *source = *find((struct name){NAME_MAPPING, mapped_address});
    if (!source)
        source = *find(name) ? *find(name) : mapping_around(mapped_address);
    if (source)
        hold((struct holder){.name = name, .memory = source->memory});
    pthread_mutex_unlock(&lock);
}

struct holder *holdings_detach(struct name name)
{
    pthread_mutex_lock(&lock);
    struct holder *holder = unlink_at(find(name));
    pthread_mutex_unlock(&lock);
    return holder;
}

struct holder *holdings_detach_mappings(uint64_t address, uint64_t size)
{
    struct holder *detached = NULL, *holder;

    for (uint64_t done = 0;
         done < size && (holder = holdings_detach((struct name){NAME_MAPPING, address + done}));
         done += holder->extent) {
        holder->next = detached;
        detached = holder;
    }
    return detached;
}

void holdings_settle(struct holder *detached, bool released)
{
    pthread_mutex_lock(&lock);
    while (detached) {
        struct holder *holder = unlink_at(&detached);
        if (released)
            drop(holder);
        else
            insert(holder);
    }
    pthread_mutex_unlock(&lock);
}

void holdings_end_context(const void *context)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; context && i < BUCKETS; i++) {
        for (struct holder **link = &buckets[i]; *link;)
            if ((*link)->context == context)
                drop(unlink_at(link));
            else
                link = &(*link)->next;
    }
    pthread_mutex_unlock(&lock);
}
