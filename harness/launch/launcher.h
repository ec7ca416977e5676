/* The command that starts a program's ranks. */
#ifndef MEMSLOPE_LAUNCHER_H
#define MEMSLOPE_LAUNCHER_H

#include "support/text.h"

#include <stdint.h>
#include <sys/types.h>

enum mpi_family { MPI_FAMILY_UNKNOWN, MPI_FAMILY_MPICH, MPI_FAMILY_OPEN_MPI };

/* As results and baselines name its library. */
static inline const char *mpi_family_name(enum mpi_family family)
{
    return family == MPI_FAMILY_MPICH ? "mpich" : family == MPI_FAMILY_OPEN_MPI ? "openmpi" : "";
}

struct launcher {
    struct string_list words; /* none if the program runs directly */
    struct string_list environment;
    enum mpi_family family; /* if it is an MPI's own mpiexec */
};

/* The MPI library that a program or library loads, to free, with its family set; or NULL. */
char *mpi_linked_by(const char *path, enum mpi_family *family);

/* By the program's name on a command line. Unknown for a script. */
enum mpi_family launcher_family_of(const char *program);

/*
 * With a command line, that, plus "-n RANKS" if it has no count. With only a rank count, the
 * mpiexec of the MPI that the program is linked to. With neither (NULL and 0), no launcher.
 */
int launcher_choose(struct launcher *launcher, const char *line, int64_t ranks,
                    const char *program);

/* False if each rank of a program with this library would start a job of its own, in silence. */
bool launcher_can_start(const struct launcher *launcher, const char *mpi, const char *library);

/* Removes what the launcher with this process id has left, now that it has ended. */
void launcher_tidy(pid_t launcher);

void launcher_free(struct launcher *launcher);

#endif
