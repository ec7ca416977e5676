#include "holders/look.h"

#include <sys/socket.h>
#include <unistd.h>

static void send_entries(int connection, const struct look_entry *entries, size_t count)
{
    const char *next = (const char *)entries;
    ssize_t sent = 0;

    for (size_t left = count * sizeof *entries; left > 0 && sent >= 0; left -= (size_t)sent)
        next += sent = send(connection, next, left, MSG_NOSIGNAL);
}

static void send_answer(int connection, enum look_outcome outcome, const struct look_entry *entries,
                        size_t count)
{
    send_entries(connection, &(struct look_entry){LOOK_ENTRY_START, .start.outcome = outcome}, 1);
    send_entries(connection, entries, outcome == LOOK_DONE ? count : 0);
    send_entries(connection, &(struct look_entry){.kind = LOOK_ENTRY_END}, 1);
}

#ifdef __x86_64__

#include "holders/summary.h"

struct look {
    thread_list threads;
    struct target target;
    struct frames frames;
    struct graph graph;
    struct caches caches;
    struct paths paths;
    entry_list entries;
};

static enum look_outcome attempt(struct look *look, int64_t cpu_nanoseconds)
{
    jmp_buf exit;
    const int outcome = setjmp(exit);

    if (outcome != 0)
        return (enum look_outcome)outcome;
    effort_begin(&exit, cpu_nanoseconds);
    threads_stop(&look->threads, look->target.pid);
    target_open(&look->target);
    frames_read(&look->frames, &look->target, &look->threads);
    graph_read(&look->graph, &look->target, &look->threads, &look->frames);
    caches_find(&look->caches, &look->graph);
    paths_find(&look->paths, &look->graph, look->caches.of_block);
    caches_settle(&look->caches, &look->graph);
    summary_add(&look->entries, &look->graph, &look->paths, &look->caches);
    return LOOK_DONE;
}

void *look_answer(void *argument)
{
    const struct look_order *order = argument;
    static struct look look;

    look = (struct look){.target = {order->process, order->request, .pagemap = -1}};
    const enum look_outcome outcome = attempt(&look, order->cpu_nanoseconds);

    threads_release(&look.threads);
    frames_close(&look.frames);
    if (look.target.pagemap >= 0)
        close(look.target.pagemap);
    send_answer(order->connection, outcome, look.entries.items, look.entries.count);
    effort_end();
    return NULL;
}

#else

void *look_answer(void *argument)
{
    const struct look_order *order = argument;

    send_answer(order->connection, LOOK_UNSUPPORTED, NULL, 0);
    return NULL;
}

#endif
