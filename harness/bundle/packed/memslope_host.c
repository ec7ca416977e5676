/*
 * Joins the repeater, which runs the reproducer's main() over and over, to the meter: each run is
 * an iteration. run.sh builds both into one preloaded library, and sets:
 *
 *   METER_PASSES  the folder in which each process keeps what its latest pass printed
 */
#include "host.h"
#include "memslope.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static long current_pass;

bool memslope_host_chooses_process(void)
{
    return true;
}

void *memslope_host_allocate(size_t size)
{
    return calloc(1, size);
}

int memslope_host_open_output(void)
{
    const char *folder = getenv("METER_PASSES");
    char path[4096];

    snprintf(path, sizeof path, "%s/%ld", folder ? folder : ".", (long)getpid());
    return open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

void memslope_host_enter_pass(long pass, bool is_last)
{
    (void)is_last;
    current_pass = pass;
}

long memslope_host_begin(void)
{
    return memslope_begin(0);
}

void memslope_host_tick(void)
{
    memslope_tick();
}

void memslope_host_fail(int status)
{
    fprintf(stderr, "pass %ld of main() exited with status %d\n", current_pass, status);
}

void memslope_host_refuse(const char *reason)
{
    fprintf(stderr, "main() cannot be repeated: %s\n", reason);
}
