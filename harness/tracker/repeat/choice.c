#include "tracker/repeat/choice.h"

#include "tracker/runtime/kernel.h"
#include "tracker/runtime/settings.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

/* clang-format off */
/* Programs whose work is to start another. */
static const char *const starters[] = {
    "sh", "[abdkz]sh", "[bd]ash", "csh", "tcsh", "mksh", "fish", "busybox", "coreutils",
    "python", "python[0-9]*", "perl", "perl[0-9]*", "ruby", "ruby[0-9]*", "tclsh*",
    "env", "timeout", "time", "nice", "ionice", "nohup", "stdbuf", "setsid", "setarch", "chrt",
    "taskset", "numactl", "hwloc-bind", "prlimit", "flock", "xargs", "unshare",
    "make", "gmake", "ninja", "cmake", "ctest", "conda", "mamba", "micromamba",
    "mpiexec", "mpiexec.*", "mpirun", "mpirun.*", "hydra_*proxy", "orterun", "orted", "prterun",
    "prte", "prted", "srun", "aprun", "jsrun", "flux", "ssh", NULL};

static const char *const system_folders[] = {
    "/bin/*", "/sbin/*", "/usr/bin/*", "/usr/sbin/*", "/usr/libexec/*", "/usr/lib/cargo/*",
    "/nix/store/*-coreutils-*", NULL};
/* clang-format on */

static bool matches(const char *const *patterns, const char *text)
{
    while (*patterns && fnmatch(*patterns, text, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

/* A script's dirname or rm may be a conda environment's. */
static bool has_system_namesake(const char *path)
{
    char namesake[PATH_MAX] = "/usr/bin/";
    const char *name = basename(path);

    strncat(namesake, name, NAME_MAX);
    return name - path >= 5 && strncmp(name - 5, "/bin/", 5) == 0 && strcmp(name, "test") != 0 &&
           access(namesake, X_OK) == 0;
}

/* One of the system's programs is repeated only if it is the command itself. */
bool choice_is_this_program(void)
{
    char path[PATH_MAX] = "";

    if (readlink(PROC_SELF "exe", path, sizeof path - 1) < 0)
        return settings.is_command;
    if (matches(starters, basename(path)))
        return false;
    return settings.is_command || !(matches(system_folders, path) || has_system_namesake(path));
}
