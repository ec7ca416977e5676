/* The caller never frees an attribute key or, with `session`, a session. */
#include "../case.h"

#include <mpi.h>

int main(int argc, char **argv)
{
    bool sessions = asked(argc, argv, "session");

    MPI_Init(&argc, &argv);
    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        MPI_Session session;
        int key;

        if (sessions)
            MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
        else
            MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
        memslope_tick();
    }
    return MPI_Finalize();
}
