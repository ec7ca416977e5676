/*
 * Open MPI keeps five descriptors and about 20 kB each time that its last session ends and a new
 * one starts. The descriptors are fixed on its main branch:
 * https://github.com/open-mpi/ompi/pull/14154
 *
 *   control   one session stays open throughout, and serves every iteration: flat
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

    MPI_Session session;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);

    long n = memslope_begin(64);
    for (long i = 0; i < n; i++) {
        MPI_Group group;
        MPI_Group_from_session_pset(session, "mpi://SELF", &group);
        MPI_Group_free(&group);
        if (!control) {
            MPI_Session_finalize(&session);
            MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        }
        memslope_tick();
    }
    return MPI_Session_finalize(&session);
}
#else
int main(void)
{
    memslope_skip("sessions came with MPI 4");
}
#endif
