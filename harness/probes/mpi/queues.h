/* The lengths of Open MPI's matching queues, read through MPI_T. Idle unless the user asked. */
#ifndef MEMSLOPE_MPI_QUEUES_H
#define MEMSLOPE_MPI_QUEUES_H

#include "probes/wrapper.h"

void queues_start(void);

/* In the thread that has just initialised MPI, and in the one that is about to finalise it. */
void queues_open(void);
void queues_close(void);

/* Once a communicator is ready for use, and before it is freed. */
void queues_add(word comm);
void queues_remove(word comm);

#endif
