/*
 * Open MPI keeps about 2 kB, most of it in PMIx, each time that a session is asked for the number
 * of its process sets. No report found.
 *
 *   control   it is asked for a set itself: flat
 */
#include <memslope.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#ifdef MPI_SESSION_NULL
int main(int argc, char **argv)
{
    int control = argc == 2 && strcmp(argv[1], "control") == 0;
    if (argc != 1 + control) {
        fprintf(stderr, "usage: %s [control]\n", argv[0]);
        return 2;
    }
    MPI_Init(&argc, &argv); /* errors are fatal by default */

    MPI_Session session;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);

    long n = memslope_begin(200);
    for (long i = 0; i < n; i++) {
        if (control) {
            MPI_Group group;
            MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
            MPI_Group_free(&group);
        } else {
            int count;
            MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
        }
        memslope_tick();
    }

    MPI_Session_finalize(&session);
    return MPI_Finalize();
}
#else
int main(void)
{
    memslope_skip("sessions came with MPI 4");
}
#endif
