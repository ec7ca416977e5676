#include "tracker/watch/watch.h"

#include "record/protocol.h"
#include "tracker/heap/heap.h"
#include "tracker/sampling/meters.h"
#include "tracker/watch/watch_search.h"

#include <errno.h>
#include <stdlib.h>

struct watch {
    struct watch_spec spec;
    enum watch_outcome outcome;
    struct watch_place place;
    const void *address; /* NULL unless it is loaded */
    struct meter *meter;
};

size_t watch_count;
static struct watch watches[MAX_WATCHES];
static unsigned long long seen_changes; /* the loader's count of loads and unloads */

void watch_start(void)
{
    for (const char *list = getenv(SETTING_WATCH); list && *list && watch_count < MAX_WATCHES;) {
        const size_t length = strcspn(list, ",");
        watch_count += !watch_spec_parse(list, length, &watches[watch_count].spec);
        list += length + (list[length] == ',');
    }
}

void watch_reset(void)
{
    for (size_t i = 0; i < watch_count; i++)
        watches[i] = (struct watch){.spec = watches[i].spec};
    seen_changes = 0;
    if (watch_count > 0)
        watch_search_reset();
}

static SLOW_PATH void follow_loader(void)
{
    bool any_absent = false;

    heap_pause();
    for (struct watch *watch = watches; watch < watches + watch_count; watch++) {
        if (watch->outcome == WATCH_ABSENT)
            watch->outcome = watch_search(&watch->spec, &watch->place);
        if (watch->outcome == WATCH_FOUND)
            watch->address = watch_address(watch->place, watch->spec.width);
        any_absent |= watch->outcome == WATCH_ABSENT;
    }
    if (any_absent)
        watch_search_done();
    heap_resume();
}

static int64_t value_of(const struct watch *watch)
{
    int32_t narrow;
    int64_t wide;

    if (watch->spec.width == sizeof narrow) {
        memcpy(&narrow, watch->address, sizeof narrow);
        return narrow;
    }
    memcpy(&wide, watch->address, sizeof wide);
    return wide;
}

/* During this callback the loader's list is locked, and so no thread can unmap a library. */
static int read_variables(struct dl_phdr_info *first, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (first->dlpi_adds + first->dlpi_subs != seen_changes)
        follow_loader();
    seen_changes = first->dlpi_adds + first->dlpi_subs;

    for (struct watch *watch = watches; watch < watches + watch_count; watch++) {
        if (!watch->address)
            continue;
        const int64_t value = value_of(watch);
        if (!watch->meter)
            watch->meter = meters_gauge(watch->spec.name, value);
        if (watch->meter)
            meter_set_gauge(watch->meter, value);
    }
    return 1;
}

void watch_read(void)
{
    const int saved_errno = errno;

    dl_iterate_phdr(read_variables, NULL);
    errno = saved_errno;
}
