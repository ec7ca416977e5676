/*
 * bin/memslope of the portable archive. It loads on any glibc, so that it can say which one the
 * command needs, and then becomes that command.
 */
#include "support/status.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COMMAND "/../libexec/memslope"

int main(int argc, char **argv)
{
    const char *glibc = gnu_get_libc_version();
    char path[PATH_MAX + sizeof COMMAND];

    (void)argc;
    if (strverscmp(glibc, LEAST_GLIBC) < 0) {
        dprintf(STDERR_FILENO,
                "memslope: this machine has glibc %s, and memslope needs %s or later\n", glibc,
                LEAST_GLIBC);
        return STATUS_FAILED;
    }
    if (!realpath("/proc/self/exe", path)) {
        perror("memslope: cannot read /proc/self/exe");
        return STATUS_FAILED;
    }
    memcpy(strrchr(path, '/'), COMMAND, sizeof COMMAND);
    execv(path, argv);
    dprintf(STDERR_FILENO, "memslope: cannot run %s: %s\n", path, strerror(errno));
    return STATUS_FAILED;
}
