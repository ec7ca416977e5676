/*
 * The module that calls libarchive. It is loaded only to write a bundle: libarchive brings ten
 * other libraries with it, which would add a quarter to the cost of every short run.
 */
#ifndef MEMSLOPE_PACKER_H
#define MEMSLOPE_PACKER_H

#include "bundle/tarball.h"

#include <stdio.h>

#define PACKER_MODULE "libmemslope-packer.so"
#define PACKER_SYMBOL "packer_write"

enum { PACKER_CAUSE_SIZE = 256 };

/* Writes a tar.gz of the files, under one folder. On failure, `cause` says why. */
typedef bool packer_function(FILE *stream, const char *folder, const struct packed_file *files,
                             size_t count, char cause[PACKER_CAUSE_SIZE]);

packer_function packer_write;

#endif
