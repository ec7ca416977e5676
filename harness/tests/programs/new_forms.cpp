// Loses 1,111 B per iteration through four forms of new, and frees through every form of delete.
#include <memslope.h>

#include <new>

static void *volatile kept;

static bool throws_when_exhausted()
{
    volatile size_t impossible = ~size_t{0} / 2;
    try {
        kept = operator new(impossible);
    } catch (const std::bad_alloc &) {
        return operator new(impossible, std::nothrow) == nullptr;
    }
    return false;
}

int main()
{
    const std::align_val_t alignment{256};
    const long count = memslope_begin(100);

    for (long i = 0; i < count; i++) {
        kept = operator new(0);
        kept = operator new(1);
        kept = operator new[](10, std::nothrow);
        kept = operator new(100, alignment);
        kept = operator new[](1000, alignment, std::nothrow);

        operator delete(kept = operator new(33));
        operator delete[](kept = operator new[](70000));
        operator delete(kept = operator new(33, alignment), alignment);
        delete static_cast<long *>(kept = new long);
        if (i % 100 == 0 && !throws_when_exhausted())
            return 1;
        memslope_tick();
    }
    return 0;
}
