#include "tracker/heap/shadow.h"

#include "tracker/runtime/own_memory.h"

struct shadow shadow;

bool shadow_start(bool glibc_allocator, bool wide)
{
    shadow.wide = wide;
    shadow.granule_bits = glibc_allocator ? 5 : 3;
    shadow.leaves = own_memory_map(SHADOW_LEAVES * sizeof *shadow.leaves);
    if (shadow.leaves)
        shadow.leaf_count = SHADOW_LEAVES;
    return shadow.leaves != NULL;
}

SLOW_PATH shadow_cell *shadow_create(const void *block)
{
    size_t index = (uintptr_t)block >> SHADOW_LEAF_BITS;
    size_t cells = (size_t)1 << (SHADOW_LEAF_BITS - shadow.granule_bits);

    if (index >= shadow.leaf_count)
        return NULL;

    /* The extra word takes the spill of a block that starts in the leaf's last cell. */
    char *leaf = own_memory_map(cells * shadow_cell_size(shadow.wide) + sizeof(size_t)),
         *none = NULL;
    /* The loser of a race leaves its leaf untouched, where it costs only address space. */
    if (leaf)
        __atomic_compare_exchange_n(&shadow.leaves[index], &none, leaf, false, __ATOMIC_RELEASE,
                                    __ATOMIC_RELAXED);
    return shadow_find(block, shadow.wide);
}
