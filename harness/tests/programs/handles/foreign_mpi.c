/* Just enough of an MPI whose ABI memslope does not know. */
#include <stdlib.h>

int PMPI_Get_processor_name(char *name, int *length)
{
    *name = '\0';
    *length = 0;
    return 0;
}

int MPI_Init(const int *argc, const char ***argv)
{
    (void)argc, (void)argv;
    return 0;
}

int MPI_Info_create(void **info)
{
    *info = malloc(100);
    return 0;
}
