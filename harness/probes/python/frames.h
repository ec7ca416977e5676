/*
 * Reads the calling thread's Python frames straight from the interpreter's memory. It needs no GIL:
 * a thread's frames stand still while it is in malloc(), and keep their code alive.
 */
#ifndef MEMSLOPE_PROBES_PYTHON_FRAMES_H
#define MEMSLOPE_PROBES_PYTHON_FRAMES_H

#include "tracker/interpreter.h"

/* For a known version, fills in the interpreter's functions. False if this build is unlike it. */
bool frames_start(int minor, bool is_early, struct interpreter *interpreter);

#endif
