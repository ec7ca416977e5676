#include "tracker/family/family.h"

#include "record/protocol.h"
#include "tracker/runtime/kernel.h"
#include "tracker/runtime/own_memory.h"
#include "tracker/runtime/settings.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FOR_EACH_LEADER(leader)                                                                    \
    for ((leader) = family->leaders; (leader) < family->leaders + FAMILY_MAX_LEADERS; (leader)++)

struct family *family;

static struct {
    int pid;
    int64_t born_at;
    int ancestors[RECORD_MAX_ANCESTORS]; /* as far as they have been looked up */
    bool has_sought_place;
    struct leader *place;
} self;

/* A store to a page that the disk has no room for would be a SIGBUS. */
static bool has_room(int fd)
{
    struct stat status;

    return (fstat(fd, &status) == 0 && (size_t)status.st_size >= sizeof *family) ||
           (kernel_file_may_reach(sizeof *family) && posix_fallocate(fd, 0, sizeof *family) == 0);
}

void family_join(void)
{
    char host[RECORD_NAME_SIZE] = "", name[2 * RECORD_NAME_SIZE], path[PATH_MAX + sizeof name];

    family_after_fork();
    gethostname(host, sizeof host - 1);
    family_file_name(name, sizeof name, host, settings.supervisor);
    snprintf(path, sizeof path, "%s/%s", settings.folder, name);

    const int fd = kernel_open(path, O_RDWR | O_CREAT);
    if (fd < 0)
        return;
    if (has_room(fd))
        family = own_memory_map_file(fd, sizeof *family);
    kernel_close(fd);
    if (family && !LOAD(family->started_at))
        STORE(family->started_at, self.born_at);
}

int64_t family_age(void)
{
    const int64_t age = family ? self.born_at - LOAD(family->started_at) : 0;

    return age > 0 ? age : 0;
}

void family_after_fork(void)
{
    memset(&self, 0, sizeof self);
    self.pid = getpid();
    self.born_at = kernel_nanoseconds();
}

bool family_knows_process(void)
{
    return self.pid == getpid();
}

/* From "pid (name) state parent ...", where the name may hold anything. */
static int parent_of(int pid)
{
    char path[32], line[128];

    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    const char *name_end = kernel_read_text(path, line, sizeof line) ? strrchr(line, ')') : NULL;
    return name_end && strlen(name_end) > strlen(") S ")
               ? (int)strtol(name_end + strlen(") S "), NULL, 10)
               : 0;
}

/* The parent is the first. The last is the supervisor, unless the line to it is broken. Then 0. */
static int ancestor(size_t index)
{
    const int child = index > 0 ? self.ancestors[index - 1] : self.pid;

    if (!self.ancestors[index] && child > 1 && child != settings.supervisor)
        self.ancestors[index] = index > 0 ? parent_of(child) : getppid();
    return self.ancestors[index];
}

/* Without digits, since the workers of a pool differ in the descriptors that they are given. */
static uint64_t hash_command(void)
{
    char words[1024];
    const int fd = kernel_open(PROC_SELF "cmdline", O_RDONLY);
    const ssize_t size = fd >= 0 ? kernel_read(fd, words, sizeof words) : 0;
    uint64_t hash = 0;

    if (fd >= 0)
        kernel_close(fd);
    for (ssize_t i = 0; i < size; i++)
        if (!isdigit((unsigned char)words[i]))
            hash = hash * 131 + (unsigned char)words[i];
    return hash;
}

void family_describe(struct record_lineage *lineage)
{
    for (size_t i = 0; i < RECORD_MAX_ANCESTORS; i++)
        lineage->ancestors[i] = ancestor(i);
    lineage->supervisor = settings.supervisor;
    lineage->command = hash_command();
    lineage->born_at = lineage->seen_at = self.born_at;
}

struct leader *family_find_leader(void)
{
    struct leader *leader, *eldest = NULL;

    for (size_t i = 0; i < RECORD_MAX_ANCESTORS && ancestor(i); i++) {
        if (ancestor(i) == settings.supervisor)
            return NULL;
        FOR_EACH_LEADER(leader)
        if (LOAD(leader->pid) == ancestor(i))
            return leader;
    }
    /* A daemon has lost its parent. It is taken for the work of whoever was there before it. */
    FOR_EACH_LEADER(leader)
    if (LOAD(leader->pid) && LOAD(leader->tick) > 0 && leader->born_at < self.born_at &&
        (!eldest || leader->born_at < eldest->born_at))
        eldest = leader;
    return eldest;
}

/* A process that was killed has not resigned. */
static bool is_gone(int pid)
{
    return syscall(SYS_kill, pid, 0) != 0 && errno == ESRCH;
}

static struct leader *take_place(bool from_the_dead)
{
    struct leader *leader;

    FOR_EACH_LEADER(leader)
    {
        int32_t holder = LOAD(leader->pid);
        if ((!holder || holder == self.pid || (from_the_dead && is_gone(holder))) &&
            __atomic_compare_exchange_n(&leader->pid, &holder, self.pid, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
            return leader;
    }
    return NULL;
}

static SLOW_PATH void start_to_lead(int64_t tick)
{
    const int saved_errno = errno;

    self.has_sought_place = true;
    self.place = take_place(false);
    if (!self.place)
        self.place = take_place(true);
    if (self.place) {
        *self.place = (struct leader){self.pid, settings.rank, self.born_at, tick, RECORD_RUNNING};
        __atomic_add_fetch(&family->leader_changes, 1, __ATOMIC_RELEASE);
    }
    errno = saved_errno;
}

enum record_state family_lead(int64_t tick)
{
    if (family && !self.has_sought_place)
        start_to_lead(tick);
    if (!self.place)
        return RECORD_RUNNING;
    STORE(self.place->tick, tick);
    return LOAD(self.place->stop);
}

void family_resign(void)
{
    struct leader *place = self.place;

    if (!place || !family_knows_process())
        return;
    self.place = NULL;
    STORE(place->tick, 0);
    STORE(place->pid, 0);
}
