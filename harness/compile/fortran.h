/* What a Fortran case needs beyond a C one. */
#ifndef MEMSLOPE_COMPILE_FORTRAN_H
#define MEMSLOPE_COMPILE_FORTRAN_H

#include "compile/flags.h"

#define FORTRAN_MARKS "memslope.f90"

/* A module that it uses counts as the header of the same library. */
void fortran_scan(struct case_file *source);

/* Whether memslope.f90 must be compiled before it. */
bool fortran_needs_marks(const struct case_file *source);

/* Given the flags of the C libraries. `mpi` names the system's, if the case uses that. */
void fortran_add_bindings(struct flags *flags, const struct case_file *source, const char *mpi);

#endif
