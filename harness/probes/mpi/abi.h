/* What differs between MPI libraries, found out in the running process. */
#ifndef MEMSLOPE_MPI_ABI_H
#define MEMSLOPE_MPI_ABI_H

#include "probes/wrapper.h"
#include "tracker/tracker.h"

enum handle_kind {
    REQUEST,
    COMM,
    GROUP,
    DATATYPE,
    WINDOW,
    MPI_FILE,
    INFO,
    OP,
    KEYVAL,
    ERRHANDLER,
    SESSION,
    MESSAGE,
    HANDLE_KINDS
};

enum abi_family { ABI_MPICH, ABI_OPEN_MPI, ABI_STANDARD };

extern INTERNAL enum abi_family abi_family;

/* Returns NULL, or why this library cannot be watched. */
const char *abi_adopt(const char *file_name);

static inline size_t abi_handle_size(enum handle_kind kind)
{
    const bool is_int = kind == KEYVAL || (abi_family == ABI_MPICH && kind != MPI_FILE);

    return is_int ? sizeof(uint32_t) : sizeof(word);
}

static inline word abi_read_handle(enum handle_kind kind, const void *place)
{
    return abi_handle_size(kind) == sizeof(word) ? *(const word *)place : *(const uint32_t *)place;
}

/* MPI_PROC_NULL */
static inline int abi_no_rank(void)
{
    static const int values[] = {[ABI_MPICH] = -1, [ABI_OPEN_MPI] = -2, [ABI_STANDARD] = -3};
    return values[abi_family];
}

/* After MPI_Init(): has the program promised to call MPI from one thread at a time? */
bool abi_calls_are_serial(void);

/*
 * Must whoever was given this handle release it? Not a null one, MPI_GROUP_EMPTY,
 * MPI_MESSAGE_NO_PROC or a predefined error handler.
 */
bool abi_needs_release(enum handle_kind kind, word handle);

/* These two make local calls to the MPI. */
bool abi_datatype_is_derived(word datatype);
size_t abi_datatype_part_count(word datatype);

/* From any thread, at any time. */
bool abi_is_initialised(void);

#endif
