/* Opens a session, makes a communicator, and ends both. With `control` another stays open. */
#include "../case.h"

#include <mpi.h>

int main(int argc, char **argv)
{
    bool control = asked(argc, argv, "control");
    MPI_Session held;

    if (control)
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &held);
    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        MPI_Session session;
        MPI_Group group;
        MPI_Comm communicator;

        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
        MPI_Comm_create_from_group(group, "tag", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL,
                                   &communicator);
        MPI_Comm_free(&communicator);
        MPI_Group_free(&group);
        MPI_Session_finalize(&session);
        memslope_tick();
    }
    return control ? MPI_Session_finalize(&held) : 0;
}
