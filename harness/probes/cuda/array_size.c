#include "probes/cuda/array_size.h"

#include <stdbool.h>

/* Packed, compressed and video formats count as a byte for each channel. */
static int64_t channel_size(CUarray_format format)
{
    switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT:
        return 4;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF:
    case CU_AD_FORMAT_UNORM_INT16X1:
    case CU_AD_FORMAT_UNORM_INT16X2:
    case CU_AD_FORMAT_UNORM_INT16X4:
    case CU_AD_FORMAT_SNORM_INT16X1:
    case CU_AD_FORMAT_SNORM_INT16X2:
    case CU_AD_FORMAT_SNORM_INT16X4:
        return 2;
    default:
        return 1;
    }
}

/* An unused dimension is given as 0. */
static int64_t extent_at(size_t extent, unsigned level)
{
    return extent >> level ? (int64_t)(extent >> level) : 1;
}

int64_t array_size(const CUDA_ARRAY3D_DESCRIPTOR *array, unsigned levels)
{
    const bool layered = array->Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP);
    const size_t shrinking = array->Width | array->Height | (layered ? 0 : array->Depth);
    int64_t elements = 0;

    /* These get their memory from cuMemCreate(). */
    if (array->Flags & (CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING))
        return 0;
    /* The driver clamps the number of levels in the same way. */
    for (unsigned level = 0; level == 0 || (level < levels && shrinking >> level); level++)
        elements += extent_at(array->Width, level) * extent_at(array->Height, level) *
                    extent_at(array->Depth, layered ? 0 : level);
    return elements * array->NumChannels * channel_size(array->Format);
}
