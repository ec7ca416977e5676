/* A user's profiling tool, of both sorts. It also makes the program MPI_THREAD_MULTIPLE. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

static int level, sends, waits;

int MPI_Init(int *argc, char ***argv)
{
    return PMPI_Init_thread(argc, argv, MPI_THREAD_MULTIPLE, &level);
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    const int error = PMPI_Isend(buf, count, datatype, dest, tag, comm, request);

    sends++;
    return error;
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    int (*next)(MPI_Request *, MPI_Status *) = dlsym(RTLD_NEXT, "MPI_Wait");

    waits++;
    return next(request, status);
}

int MPI_Finalize(void)
{
    printf("profiled: %d sends, %d waits, %s\n", sends, waits,
           level == MPI_THREAD_MULTIPLE ? "multiple" : "single");
    return PMPI_Finalize();
}
