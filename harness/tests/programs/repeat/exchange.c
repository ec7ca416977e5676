/* An MPI test with no loop. Usage: exchange [comm | abort | leak] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *volatile lost;

static int has(int (*ask)(int *flag))
{
    int flag = -1;

    ask(&flag);
    return flag;
}

int main(int argc, char **argv)
{
    const char *what = argc > 1 ? argv[1] : "";
    char name[MPI_MAX_OBJECT_NAME];
    int provided = -1, rank, length;
    MPI_Comm copy;

    if (has(MPI_Initialized) || has(MPI_Finalized))
        return 9;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    if (provided != MPI_THREAD_FUNNELED || !has(MPI_Initialized) || has(MPI_Finalized))
        return 9;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    /* A name outlasts the pass that gave it. */
    MPI_Comm_get_name(MPI_COMM_WORLD, name, &length);
    if (strcmp(what, "abort") == 0 && rank == 1 && strcmp(name, "renamed") == 0) {
        fputs("it has been renamed\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, 3);
    }
    MPI_Comm_set_name(MPI_COMM_WORLD, "renamed");

    MPI_Comm_dup(MPI_COMM_SELF, &copy);
    if (strcmp(what, "comm") != 0)
        MPI_Comm_free(&copy);
    if (strcmp(what, "leak") == 0 && rank == 1)
        lost = malloc(300);
    MPI_Finalize();
    return has(MPI_Initialized) && has(MPI_Finalized) ? 0 : 9;
}
