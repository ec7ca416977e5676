#include "tracker/looks/request.h"

#include "tracker/heap/heap.h"
#include "tracker/heap/resizes.h"
#include "tracker/looks/rises.h"
#include "tracker/output/record_writer.h"
#include "tracker/output/stack_writer.h"
#include "tracker/runtime/kernel.h"
#include "tracker/runtime/own_memory.h"
#include "tracker/stacks/script_functions.h"
#include "tracker/stacks/stack_table.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

enum { BATCH = 256 };

/* Buffers are static, since the ticking thread's stack may be small. */
static struct {
    int fd;
    struct look_entry entries[BATCH];
    size_t count;
    uint64_t end;
    int32_t pid; /* whose file this is */
} file;

static void open_file(void)
{
    static char path[PATH_MAX + sizeof LOOK_RECORD_SUFFIX];

    memcpy(stpcpy(path, record_path()), LOOK_RECORD_SUFFIX, sizeof LOOK_RECORD_SUFFIX);
    if (file.pid != record->pid)
        file.end = 0;
    file.pid = record->pid;
    file.fd = kernel_open(path, O_WRONLY | O_CREAT);
}

/* After a failure nothing more of the look is written, so it has no end and does not count. */
static void flush_entries(void)
{
    const size_t size = file.count * sizeof *file.entries;

    if (file.fd >= 0 && kernel_write_at(file.fd, file.entries, size, file.end) == (ssize_t)size) {
        file.end += size;
    } else if (file.fd >= 0) {
        kernel_close(file.fd);
        file.fd = -1;
    }
    file.count = 0;
}

static void write_entry(const struct look_entry *entry)
{
    file.entries[file.count++] = *entry;
    if (file.count == BATCH)
        flush_entries();
}

/* As a stack of one frame, so that the stack record says which module it is in. */
static uint32_t number_of_place(uint64_t address)
{
    static struct backtrace backtrace = {.depth = 1};
    const struct module *module = module_containing(address);

    if (!module)
        return 0;
    backtrace.frames[0] = frame_at(module, address + 1);
    return stack_writer_number(stack_table_add(&backtrace));
}

static bool receive_bytes(int connection, void *bytes, size_t wanted)
{
    for (size_t size = 0; size < wanted;) {
        const ssize_t length = kernel_read(connection, (char *)bytes + size, wanted - size);
        if (length <= 0)
            return false;
        size += (size_t)length;
    }
    return true;
}

/* Takes the names of a Python variable, and returns the number of their stack; or 0. */
static uint32_t number_of_names(int connection, size_t size)
{
    static char texts[sizeof(struct look_names) + sizeof(struct look_entry)];
    static struct backtrace backtrace = {.depth = 3};

    if (size >= sizeof texts || !receive_bytes(connection, texts, size))
        return 0;

    const char *path = texts, *variable = strchr(path, '\0') + 1;
    const char *function = strchr(variable, '\0') + 1, *container = strchr(function, '\0') + 1;
    const uint32_t names[] = {memslope_probe_function(path, variable),
                              memslope_probe_function(path, function),
                              memslope_probe_function(container, "")};
    for (size_t i = 0; i < backtrace.depth; i++) {
        if (!names[i])
            return 0;
        backtrace.frames[i] = frame_in_script(names[i], 0);
    }
    return stack_writer_number(stack_table_add(&backtrace));
}

static void translate_holder(struct look_entry *entry, int connection)
{
    const uint32_t kind = entry->held.root_kind;

    if (root_is_pythons(kind))
        entry->held.place = number_of_names(connection, entry->held.place);
    else if (kind == ROOT_VARIABLE || kind == ROOT_LOCAL)
        entry->held.place = number_of_place(entry->held.place);
    else
        entry->held.place = 0;
    if (!entry->held.place && (kind == ROOT_VARIABLE || kind == ROOT_LOCAL))
        entry->held.root_kind = kind == ROOT_LOCAL ? ROOT_THREAD : ROOT_MAPPING;
    for (size_t i = 0; i < entry->held.path_length && i < LOOK_PATH_LENGTH; i++)
        entry->held.path[i] = stack_writer_number(entry->held.path[i]);
}

/* False for an entry that is of no use: most stacks never change in the loop. */
static bool translate(struct look_entry *entry, int connection)
{
    if (entry->kind == LOOK_ENTRY_CACHE || entry->kind == LOOK_ENTRY_BEYOND)
        return true;
    if (entry->kind != LOOK_ENTRY_HELD && !rises_has_changed(entry->stack))
        return false;
    entry->stack = stack_writer_number(entry->stack);
    if (entry->kind == LOOK_ENTRY_HELD)
        translate_holder(entry, connection);
    return true;
}

static const struct look_entry *receive(int connection)
{
    static struct look_entry entry;

    return receive_bytes(connection, &entry, sizeof entry) ? &entry : NULL;
}

static int connect_to_supervisor(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t length = strlen(settings.look_socket);
    const int fd = (int)syscall(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    memcpy(address.sun_path + 1, settings.look_socket, length);
    if (fd >= 0 &&
        syscall(SYS_connect, fd, &address, offsetof(struct sockaddr_un, sun_path) + 1 + length)) {
        kernel_close(fd);
        return -1;
    }
    return fd;
}

static enum look_outcome ask(int connection)
{
    extern INTERNAL char __ehdr_start[], _end[];
    const uint64_t page = (uint64_t)getpagesize(), image = (uint64_t)(_end - __ehdr_start);
    struct look_request request = {
        .thread = (int32_t)syscall(SYS_gettid),
        .granule_bits = shadow.granule_bits,
        .shadow_leaves = (uintptr_t)shadow.leaves,
        .own_image = {(uintptr_t)__ehdr_start, (image + page - 1) / page * page},
        .changed_stacks = (uintptr_t)rises_changed_stacks,
        .python = scripts_describe(),
        .glibc_allocator = allocator.is_glibc,
        .quarantine = settings.quarantine > 0,
        .moves_break = LOAD(program_break_bytes) != 0};
    const struct look_entry *start = NULL;

    if (resizes_pause()) {
        request.own_ranges = (uintptr_t)own_memory_ranges(&request.own_range_count);
        if (syscall(SYS_sendto, connection, &request, sizeof request, MSG_NOSIGNAL, NULL, 0L) ==
            sizeof request)
            start = receive(connection);
    }
    resizes_resume();
    return start ? start->start.outcome : LOOK_DISTURBED;
}

static void record_answer(int connection, int64_t iteration, enum look_outcome outcome)
{
    const struct look_entry *next = NULL;

    open_file();
    write_entry(&(struct look_entry){LOOK_ENTRY_START, .start = {iteration, outcome}});
    while (outcome == LOOK_DONE && (next = receive(connection)) && next->kind != LOOK_ENTRY_END) {
        struct look_entry entry = *next;
        if (translate(&entry, connection))
            write_entry(&entry);
    }
    if (stack_writer_flush() && (next || outcome != LOOK_DONE))
        write_entry(&(struct look_entry){.kind = LOOK_ENTRY_END});
    flush_entries();
    if (file.fd >= 0)
        kernel_close(file.fd);
}

enum look_outcome request_look(int64_t iteration)
{
    const uint64_t all = UINT64_MAX;
    uint64_t previous;

    /* A handler that called realloc() would wait for its own thread. */
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &previous, sizeof all);
    const int connection = connect_to_supervisor();
    const enum look_outcome outcome = connection >= 0 ? ask(connection) : LOOK_DISTURBED;

    record_answer(connection, iteration, outcome);
    if (connection >= 0)
        kernel_close(connection);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &previous, NULL, sizeof all);
    return outcome;
}
