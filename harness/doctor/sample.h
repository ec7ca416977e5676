/* What the doctor's sample program leaks in each iteration. */
#ifndef MEMSLOPE_DOCTOR_SAMPLE_H
#define MEMSLOPE_DOCTOR_SAMPLE_H

#define SAMPLE_PROGRAM "memslope-sample"

enum { SAMPLE_HEAP_BYTES = 48, SAMPLE_MAPPED_BYTES = 65536, SAMPLE_DEVICE_BYTES = 4096 };

#endif
