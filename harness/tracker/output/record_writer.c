#include "tracker/output/record_writer.h"

#include "record/protocol.h"
#include "tracker/family/family.h"
#include "tracker/heap/allocator.h"
#include "tracker/runtime/kernel.h"
#include "tracker/runtime/own_memory.h"
#include "tracker/runtime/settings.h"
#include "tracker/runtime/spare_stack.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

struct record *record;
static char path[PATH_MAX], fault[RECORD_TEXT_SIZE];
static bool needs_flush, fault_is_withheld;
static uid_t first_user;

static void path_in_folder(char result[static PATH_MAX], const char *name)
{
    snprintf(result, PATH_MAX, "%s/%s", settings.folder, name);
}

void record_copy_text(char *field, size_t size, const char *text)
{
    snprintf(field, size, "%s", text ? text : "");
}

void record_handshake(void)
{
    char loaded[PATH_MAX];

    path_in_folder(loaded, FILE_LOADED);
    mknod(loaded, S_IFREG | 0600, 0);
    first_user = geteuid();
}

bool record_has_changed_user(void)
{
    return geteuid() != first_user && geteuid() != 0;
}

static bool link_fault(const char *text)
{
    static char link[PATH_MAX];

    path_in_folder(link, FILE_FAULT);
    return symlink(text, link) == 0 || errno == EEXIST;
}

/* A link as short as this one fits in its inode, and takes no block of a full disk. */
static bool link_brief_fault(int error)
{
    char text[60];

    snprintf(text, sizeof text, "cannot write the record: %s", strerror(error));
    return link_fault(text);
}

static void report_fault(void)
{
    if (link_fault(fault) || record)
        return;
    if (family) /* it is mapped already, so it takes no room and no permission */
        record_copy_text(family->fault, sizeof family->fault, fault);
    else if (!link_brief_fault(errno))
        dprintf(STDERR_FILENO, "memslope: %s\n", fault);
}

static NO_INLINE void write_fault(const char *format, va_list *arguments)
{
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): the caller has started it */
    vsnprintf(fault, sizeof fault, format, *arguments);
    if (record)
        memcpy(record->fault, fault, sizeof fault);
    if (!LOAD(fault_is_withheld))
        report_fault();
}

void record_fault(const char *format, ...)
{
    static bool reported;
    const int saved_errno = errno;
    va_list arguments;

    if (__atomic_test_and_set(&reported, __ATOMIC_RELAXED))
        return;
    va_start(arguments, format);
    WITH_STACK_ROOM(write_fault, format, &arguments);
    va_end(arguments);
    errno = saved_errno;
}

void record_withhold_fault(void)
{
    STORE(fault_is_withheld, true);
}

void record_release_fault(void)
{
    if (__atomic_exchange_n(&fault_is_withheld, false, __ATOMIC_SEQ_CST) && *fault)
        report_fault();
}

void record_fault_of_memory(void)
{
    if (record && LOAD(record->iterations) > 0)
        record_fault("the program has run out of memory, as under ulimit -v or -d, and left none "
                     "for the tracker's tables");
    else
        record_fault("there is no memory for the tracker's tables, which need about 75 MB of "
                     "address space; is there a ulimit -v or -d?");
}

void record_set_gap(enum gap gap, bool is_missing)
{
    if (is_missing)
        __atomic_or_fetch(&record->gaps, gap, __ATOMIC_RELAXED);
    else
        __atomic_and_fetch(&record->gaps, ~(uint32_t)gap, __ATOMIC_RELAXED);
}

/* Btrfs would find new blocks for a page each time that it is stored to, reserved or not. */
static void overwrite_in_place(int fd)
{
    int flags;

    if (ioctl(fd, FS_IOC_GETFLAGS, &flags) == 0)
        ioctl(fd, FS_IOC_SETFLAGS, &(int){flags | FS_NOCOW_FL});
}

/* Takes the disk space now: a full disk would otherwise be a SIGBUS at some later store. */
static bool reserve(int fd, size_t from, size_t to)
{
    int error = fd < 0 ? errno : EINTR;

    while (error == EINTR)
        error = kernel_file_may_reach(to) ? posix_fallocate(fd, (off_t)from, (off_t)(to - from))
                                          : EFBIG;
    if (error == EACCES && record_has_changed_user())
        record_fault("the program has become user %u, " WHO_MAY_NOT_WRITE, geteuid());
    else if (error)
        record_fault("cannot write the record in %s: %s", settings.folder, strerror(error));
    return !error;
}

static struct record_series *name_next_series(const char *name, enum unit unit)
{
    struct record_series *series = &record->series[record->series_count];

    /* Touching every page now keeps the record's share of the resident size known and constant. */
    memset(series, 0, sizeof *series);
    record_copy_text(series->name, sizeof series->name, name);
    series->unit = unit;
    __atomic_store_n(&record->series_count, record->series_count + 1, __ATOMIC_RELEASE);
    return series;
}

static void fill_header(void)
{
    memset(record, 0, sizeof *record);
    record->format = RECORD_FORMAT;
    record->rank = settings.rank;
    record->world_size = settings.world_size;
    record->pid = getpid();
    family_describe(&record->lineage);
    memcpy(record->fault, fault, sizeof fault);
    gethostname(record->host, sizeof record->host - 1);
    record_copy_text(record->program, sizeof record->program, program_invocation_short_name);
    for (enum builtin_metric metric = 0; metric < BUILTIN_METRICS; metric++)
        name_next_series(builtin_metric_name(metric), metric_specs[metric].unit);
    memcpy(record->magic, RECORD_MAGIC, sizeof record->magic);
}

static uint32_t file_system_of(int fd)
{
    struct statfs system;
    return fstatfs(fd, &system) == 0 ? (uint32_t)system.f_type : 0;
}

/* On these the command reads the very pages that we write: a flush would only wait for a disk. */
static bool is_local(uint32_t file_system)
{
    static const uint32_t local[] = {TMPFS_MAGIC, EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC,
                                     BTRFS_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC};

    for (size_t i = 0; i < sizeof local / sizeof *local; i++)
        if (file_system == local[i])
            return true;
    return false;
}

static void report_failure_to_map(void)
{
    if (errno == ENOMEM)
        record_fault_of_memory();
    else
        record_fault("cannot map the record in %s: %s; --scratch names another folder",
                     settings.folder, strerror(errno));
}

/* It gets its name last, since a worker may be ended at any moment. */
static void publish(const char *draft, int leader)
{
    fill_header();
    record->lineage.leader = leader;
    if (rename(draft, path) != 0)
        record_fault("cannot write the record in %s: %s", settings.folder, strerror(errno));
}

bool record_open(int leader)
{
    static char draft[PATH_MAX];
    char name[48];

    snprintf(name, sizeof name, "%d.XXXXXX", settings.rank);
    path_in_folder(draft, name);

    int fd = mkostemp(draft, O_CLOEXEC);
    snprintf(name, sizeof name, "%.32s" FILE_RECORD_SUFFIX, basename(draft));
    path_in_folder(path, name);

    const uint32_t file_system = fd >= 0 ? file_system_of(fd) : 0;
    if (file_system == BTRFS_SUPER_MAGIC || file_system == OVERLAYFS_SUPER_MAGIC)
        overwrite_in_place(fd);
    if (reserve(fd, 0, record_size(BUILTIN_METRICS))) {
        needs_flush = !is_local(file_system);
        record = own_memory_map_file(fd, record_size(RECORD_MAX_SERIES));
        if (record)
            publish(draft, leader);
        else
            report_failure_to_map();
    }
    if (fd >= 0)
        kernel_close(fd);
    return record != NULL;
}

const char *record_path(void)
{
    return path;
}

bool record_is_remote(void)
{
    return needs_flush;
}

struct record_series *record_add_series(const char *name, enum unit unit)
{
    size_t count = record->series_count;

    if (count == RECORD_MAX_SERIES) {
        record_fault("the program has more than %d gauges, handle counts and watches",
                     RECORD_MAX_GAUGES);
        return NULL;
    }
    int fd = kernel_open(path, O_RDWR);
    bool reserved = reserve(fd, record_size(count), record_size(count + 1));
    if (fd >= 0)
        kernel_close(fd);
    return reserved ? name_next_series(name, unit) : NULL;
}

/* After vfork() the child has the parent's variables. */
static bool is_running(void)
{
    return record && record->pid == getpid() && record->state == RECORD_RUNNING;
}

void record_note_sudden_exit(void)
{
    if (is_running())
        record->exited_at_once = true;
}

void record_finish(enum record_state state, int exit_status)
{
    if (!is_running())
        return;
    record->exit_status = exit_status;
    record->state = state;
    record_flush();
}

/* NFS sends a file's pages when it is closed, but not when a mapping of it ends. */
void record_flush(void)
{
    if (record && needs_flush)
        syscall(SYS_msync, record, record_size(record->series_count), MS_SYNC);
}

void record_abandon(void)
{
    record = NULL;
}
