#include "record/protocol.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

/* Schedulers come last: under one, mpiexec's ranks inherit the variables of their daemon. */
const struct rank_variables rank_variables[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
    {"PMIX_RANK", NULL},
    {"PMI_ID", "PMI_SIZE"},
    {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE"},
    {"PALS_RANKID", "PMI_SIZE"},
    {"ALPS_APP_PE", NULL},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    {NULL, NULL},
};

/* -1 if it is not set to a number. */
static int number_in(const char *variable)
{
    const char *text = variable ? getenv(variable) : NULL;
    char *end = NULL;
    const long number = text ? strtol(text, &end, 10) : -1;

    return end != text && number >= 0 && number <= INT32_MAX ? (int)number : -1;
}

int protocol_rank(void)
{
    int rank = number_in(getenv(SETTING_RANK_VARIABLE));

    for (const struct rank_variables *names = rank_variables; rank < 0 && names->rank; names++)
        rank = number_in(names->rank);
    return rank < 0 ? 0 : rank;
}

/* From whoever gives one, and agrees on the rank. */
int protocol_world_size(void)
{
    const int rank = protocol_rank();

    for (const struct rank_variables *names = rank_variables; names->rank; names++)
        if (number_in(names->rank) == rank && number_in(names->size) > 0)
            return number_in(names->size);
    return 0;
}

void family_file_name(char *name, size_t size, const char *host, int supervisor)
{
    snprintf(name, size, "%s.%d" FILE_FAMILY_SUFFIX, host, supervisor);
}
