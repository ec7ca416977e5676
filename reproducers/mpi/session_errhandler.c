/*
 * Open MPI never releases the error handler of a session that has ended, which keeps about 150
 * bytes. No report found.
 *
 *   control   the handler is made and freed, without a session: flat
 */
#include <memslope.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#ifdef MPI_SESSION_NULL
static void abort_on_error(MPI_Session *session, int *code, ...)
{
    (void)session;
    MPI_Abort(MPI_COMM_WORLD, *code);
}

int main(int argc, char **argv)
{
    int control = argc == 2 && strcmp(argv[1], "control") == 0;
    if (argc != 1 + control) {
        fprintf(stderr, "usage: %s [control]\n", argv[0]);
        return 2;
    }
    MPI_Init(&argc, &argv); /* errors are fatal by default */

    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        MPI_Errhandler handler;
        MPI_Session_create_errhandler(abort_on_error, &handler);
        if (!control) {
            MPI_Session session;
            MPI_Session_init(MPI_INFO_NULL, handler, &session);
            MPI_Session_finalize(&session);
        }
        MPI_Errhandler_free(&handler);
        memslope_tick();
    }
    return MPI_Finalize();
}
#else
int main(void)
{
    memslope_skip("sessions came with MPI 4");
}
#endif
