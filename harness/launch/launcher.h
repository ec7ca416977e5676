/* The command that starts a program's ranks. */
#ifndef MEMSLOPE_LAUNCHER_H
#define MEMSLOPE_LAUNCHER_H

#include "support/text.h"

#include <stdint.h>

enum mpi_family { MPI_FAMILY_UNKNOWN, MPI_FAMILY_MPICH, MPI_FAMILY_OPEN_MPI };

struct launcher {
    struct string_list words; /* none if the program runs directly */
    struct string_list environment;
    enum mpi_family family; /* of an mpiexec that memslope chose */
};

/*
 * With a command line, that, plus "-n RANKS" if it has no count. With only a rank count, the
 * mpiexec of the MPI that the program is linked to. With neither (NULL and 0), no launcher.
 */
int launcher_choose(struct launcher *launcher, const char *line, int64_t ranks,
                    const char *program);

void launcher_free(struct launcher *launcher);

#endif
