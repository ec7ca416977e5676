#ifndef MEMSLOPE_CUDA_ARRAY_SIZE_H
#define MEMSLOPE_CUDA_ARRAY_SIZE_H

#include <cuda.h>

/* The bytes of an array's elements, over its mipmap levels. The driver does not tell its padding.
 */
int64_t array_size(const CUDA_ARRAY3D_DESCRIPTOR *array, unsigned levels);

#endif
