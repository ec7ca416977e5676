#include "tracker/sampling/breakdown.h"

#include "record/group_name.h"
#include "tracker/output/record_writer.h"
#include "tracker/runtime/kernel.h"
#include "tracker/runtime/settings.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/*
 * Descriptors are named one system call each. Beyond a few, they are listed again only when their
 * number has moved by a fraction, so that all listings together cost a constant times the last.
 */
enum { FEW_DESCRIPTORS = 128, RELISTING_FRACTION = 16 };

struct group {
    struct group_name name;
    bool varied; /* its members have had different names */
    int64_t level, members;
    int64_t saved_level;
};

struct groups {
    size_t count;
    struct group items[BREAKDOWN_MAX_GROUPS];
};

static struct groups groups_of[METRIC_FDS + 1];
static int64_t listed_descriptors;
static uint64_t file_size;

void breakdown_reset(void)
{
    for (enum builtin_metric metric = METRIC_MAPPED; metric <= METRIC_FDS; metric++)
        for (size_t i = 0; i < groups_of[metric].count; i++)
            groups_of[metric].items[i].saved_level = 0;
    listed_descriptors = 0;
    file_size = 0;
}

static void clear(struct groups *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        groups->items[i].level = groups->items[i].members = 0;
}

static struct group *find_group(struct groups *groups, const struct group_name *name)
{
    static const struct group_name overflow = {"other names", "other names"};
    struct group *const end = groups->items + groups->count;

    for (struct group *group = groups->items; group < end; group++)
        if (strcmp(group->name.pattern, name->pattern) == 0)
            return group;
    for (struct group *group = groups->items; group < end; group++)
        if (group->varied && group_name_resembles(name, &group->name))
            return group;
    if (groups->count == BREAKDOWN_MAX_GROUPS)
        return end - 1;
    end->name = ++groups->count == BREAKDOWN_MAX_GROUPS ? overflow : *name;
    return end;
}

static void add(enum builtin_metric metric, const struct group_name *name, int64_t amount,
                int64_t members)
{
    struct group *group = find_group(&groups_of[metric], name);

    group->varied |= strcmp(group->name.exact, name->exact) != 0;
    group->level += amount;
    group->members += members;
}

void breakdown_clear_mappings(void)
{
    clear(&groups_of[METRIC_MAPPED]);
    clear(&groups_of[METRIC_SHARED]);
}

void breakdown_add_mapping(enum builtin_metric metric, const char *name, int64_t bytes)
{
    struct group_name group;

    /* The tracker's own shared mappings are its files. Links may lead to their folder. */
    if (metric == METRIC_SHARED && strstr(name, basename(settings.folder)))
        return;
    group_name_of_mapping(name, &group);
    add(metric, &group, bytes, 1);
}

void breakdown_exclude_anonymous(int64_t bytes)
{
    add(METRIC_MAPPED, &(struct group_name){GROUP_ANONYMOUS, GROUP_ANONYMOUS}, -bytes, 0);
}

static void add_descriptor(int folder, const char *number, void *unused)
{
    static char target[PATH_MAX];
    struct group_name group;
    const ssize_t length = readlinkat(folder, number, target, sizeof target - 1);

    (void)unused;
    if (length < 0 || strtol(number, NULL, 10) == folder)
        return;
    target[length] = '\0';
    group_name_of_descriptor(target, &group);
    add(METRIC_FDS, &group, 1, 1);
}

static void list_descriptors(int64_t count, bool last_tick)
{
    const int64_t change = llabs(count - listed_descriptors);

    if (change == 0 || (!last_tick && change * RELISTING_FRACTION < count - FEW_DESCRIPTORS))
        return;
    clear(&groups_of[METRIC_FDS]);
    kernel_visit_folder(PROC_SELF "fd", add_descriptor, NULL);
    listed_descriptors = count;
}

/* Opens the file if that has not been done. What cannot be written now is written later. */
static void save_group(int *fd, struct group *group, struct group_entry entry)
{
    static char path[PATH_MAX + sizeof BREAKDOWN_SUFFIX];

    if (*fd < 0) {
        snprintf(path, sizeof path, "%s" BREAKDOWN_SUFFIX, record_path());
        *fd = kernel_open(path, O_WRONLY | O_CREAT);
    }
    entry.level = group->level;
    entry.members = group->members;
    record_copy_text(entry.name, sizeof entry.name,
                     group->varied ? group->name.pattern : group->name.exact);
    if (*fd >= 0 && kernel_write_at(*fd, &entry, sizeof entry, file_size) == sizeof entry) {
        file_size += sizeof entry;
        group->saved_level = group->level;
    }
}

void breakdown_save(int64_t iteration, const struct kernel_metrics *kernel)
{
    int fd = -1;

    if (kernel->levels[METRIC_FDS] != LEVEL_UNKNOWN)
        list_descriptors(kernel->levels[METRIC_FDS], iteration == settings.iterations);
    for (enum builtin_metric metric = METRIC_MAPPED; metric <= METRIC_FDS; metric++) {
        struct groups *groups = &groups_of[metric];
        for (uint32_t i = 0; kernel->levels[metric] != LEVEL_UNKNOWN && i < groups->count; i++)
            if (groups->items[i].level != groups->items[i].saved_level)
                save_group(&fd, &groups->items[i],
                           (struct group_entry){iteration, .metric = metric, .group = i});
    }
    if (fd >= 0)
        kernel_close(fd);
}
