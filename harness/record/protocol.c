#include "record/protocol.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

/* Slurm comes last: inside an allocation, mpiexec's ranks inherit the variables of its daemon. */
static const struct launcher_variables {
    const char *rank, *size;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
    {"PMI_ID", "PMI_SIZE"},
    {"PALS_RANKID", "PMI_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};

static const struct launcher_variables *find_launcher(void)
{
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++)
        if (getenv(launchers[i].rank))
            return &launchers[i];
    return NULL;
}

static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    long number = text ? strtol(text, NULL, 10) : 0;
    return number > 0 && number <= INT32_MAX ? (int)number : 0;
}

int protocol_rank(void)
{
    const struct launcher_variables *launcher = find_launcher();
    return launcher ? number_in(launcher->rank) : 0;
}

int protocol_world_size(void)
{
    const struct launcher_variables *launcher = find_launcher();
    return launcher ? number_in(launcher->size) : 0;
}

void family_file_name(char *name, size_t size, const char *host, int supervisor)
{
    snprintf(name, size, "%s.%d" FILE_FAMILY_SUFFIX, host, supervisor);
}
