/*
 * Open MPI keeps about 70 bytes, which PMIx allocates, for each distributed graph that it may
 * reorder. No report found. Run it on 2 ranks.
 *
 *   control   the ranks may not be reordered: flat
 */
#include <memslope.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

/*
 * Open MPI can hang when the tags of its nonblocking collectives, which count down, meet those of
 * MPI_Dist_graph_create: its issue 13918. This takes them past that point.
 */
static void pass_clashing_tags(void)
{
    for (int i = 0; i < 64; i++) {
        int value = 0;
        MPI_Request request;
        MPI_Ibcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

int main(int argc, char **argv)
{
    int control = argc == 2 && strcmp(argv[1], "control") == 0;
    if (argc != 1 + control) {
        fprintf(stderr, "usage: %s [control]\n", argv[0]);
        return 2;
    }
    MPI_Init(&argc, &argv); /* errors are fatal by default */

    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size < 2) {
        MPI_Finalize();
        memslope_skip("it needs 2 ranks");
    }

    int next = (rank + 1) % size, degree = 1, weight = 1;

    pass_clashing_tags();
    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        MPI_Comm graph;
        MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &rank, &degree, &next, &weight, MPI_INFO_NULL,
                              !control, &graph);
        MPI_Comm_free(&graph);
        memslope_tick();
    }
    return MPI_Finalize();
}
