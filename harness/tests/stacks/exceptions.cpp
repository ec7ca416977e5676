// Allocates while exceptions are thrown, unwound and caught, also from inside operator new.
#include "scenario.h"

#include <new>
#include <stdexcept>

struct alignas(64) Aligned {
    char bytes[64];
};

extern "C" OWN_FRAME void while_unwinding()
{
    KEEP(new char[100]);
}

extern "C" OWN_FRAME void after_catching()
{
    KEEP(new Aligned);
    KEEP(new (std::align_val_t(64)) char[6]);
}

struct Guard {
    ~Guard()
    {
        while_unwinding();
    }
};

static OWN_FRAME void fail()
{
    static volatile size_t too_much = SIZE_MAX / 4;
    Guard guard;

    try {
        KEEP(new char[too_much]);
    } catch (const std::bad_alloc &) {
        throw std::runtime_error("a message that is too long to be stored in place");
    }
    abort();
}

int main()
{
    loop([] {
        try {
            fail();
        } catch (const std::runtime_error &) {
            after_catching();
        }
    });
}
