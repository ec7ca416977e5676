/* The tracker's side of repeater/host.h. */
#include "tracker/repeat/repeater/host.h"

#include "record/protocol.h"
#include "tracker/output/record_writer.h"
#include "tracker/repeat/choice.h"
#include "tracker/runtime/kernel.h"
#include "tracker/runtime/own_memory.h"
#include "tracker/runtime/settings.h"
#include "tracker/ticks/marks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct pass_note *note;
static char note_path[PATH_MAX];

/* A program that takes another's place by exec() takes its note too. */
static bool open_note(void)
{
    char host[RECORD_NAME_SIZE] = "";

    gethostname(host, sizeof host - 1);
    snprintf(note_path, sizeof note_path, "%s/%d.%.24s.%d" FILE_PASS_SUFFIX, settings.folder,
             settings.rank, host, getpid());

    const int fd = open(note_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    struct pass_note first = {.rank = settings.rank, .pid = getpid()};
    record_copy_text(first.program, sizeof first.program, program_invocation_short_name);
    if (fd >= 0 && kernel_write_at(fd, &first, sizeof first, 0) == sizeof first)
        note = own_memory_map_file(fd, sizeof *note);
    if (!note)
        record_fault("cannot write the record in %s: %s", settings.folder, strerror(errno));
    if (fd >= 0)
        kernel_close(fd);
    return note != NULL;
}

/* NFS does not send a mapping's pages when the process ends. */
static void publish_note(void)
{
    syscall(SYS_msync, note, sizeof *note, MS_SYNC);
}

bool memslope_host_chooses_process(void)
{
    return settings.repeat && *settings.folder && choice_is_this_program() && open_note();
}

void *memslope_host_allocate(size_t size)
{
    return own_memory_allocate(size);
}

int memslope_host_open_output(void)
{
    char path[sizeof note_path + sizeof FILE_OUTPUT_SUFFIX];

    snprintf(path, sizeof path, "%s" FILE_OUTPUT_SUFFIX, note_path);
    return open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

void memslope_host_enter_pass(long pass, bool is_last)
{
    note->pass = pass;
    note->is_last = is_last;
    if (is_last && record_is_remote())
        publish_note();
}

long memslope_host_begin(void)
{
    return marks_begin(0);
}

void memslope_host_tick(void)
{
    marks_tick();
}

void memslope_host_fail(int status)
{
    note->status = status;
    publish_note();
}

void memslope_host_refuse(const char *reason)
{
    record_copy_text(note->refusal, sizeof note->refusal, reason);
    publish_note();
}
