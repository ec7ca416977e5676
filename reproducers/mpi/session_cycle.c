/*
 * MPICH 5 keeps a descriptor and 1 MB of shared memory each time that its last session ends and a
 * new one makes a communicator, and aborts after 85 such cycles. 4.3 keeps heap and mappings
 * instead. No report found.
 *
 *   control   another session stays open throughout: flat
 */
#include <memslope.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#ifdef MPI_SESSION_NULL
static void use_session(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm world;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "cycle", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &world);
    MPI_Comm_free(&world);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
}

int main(int argc, char **argv)
{
    int control = argc == 2 && strcmp(argv[1], "control") == 0;
    if (argc != 1 + control) {
        fprintf(stderr, "usage: %s [control]\n", argv[0]);
        return 2;
    }

#if defined MPICH_NUMVERSION && MPICH_NUMVERSION < 40200000
    if (!control)
        memslope_skip("MPICH before 4.2 fails if a session follows its last one");
#endif

    MPI_Session held;
    if (control)
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &held);

    long n = memslope_begin(32);
    for (long i = 0; i < n; i++) {
        use_session();
        memslope_tick();
    }
    return control ? MPI_Session_finalize(&held) : 0;
}
#else
int main(void)
{
    memslope_skip("sessions came with MPI 4");
}
#endif
