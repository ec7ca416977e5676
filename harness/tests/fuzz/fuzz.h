/* What the fuzz targets share. */
#ifndef MEMSLOPE_FUZZ_H
#define MEMSLOPE_FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* Each target defines this, under libFuzzer's name. It frees what it allocates, and returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* What must hold for every input. A breach is a finding, like a crash. */
#define FUZZ_REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* The path of a file in memory that holds these bytes, until the next call. */
const char *fuzz_file(const void *data, size_t size);

#endif
