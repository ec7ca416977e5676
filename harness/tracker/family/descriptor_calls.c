/* A worker can leak descriptors and never allocate, so a follower looks for ticks here too. */
#include "tracker/family/follower.h"
#include "tracker/family/next_function.h"

/* None takes more than four arguments, and each of those fits a register. */
typedef long descriptor_call(long first, long second, long third, long fourth);

#define WRAP(name)                                                                                 \
    static void *next_##name;                                                                      \
    EXPORTED descriptor_call wrapped_##name __asm__(#name);                                        \
    long wrapped_##name(long first, long second, long third, long fourth)                          \
    {                                                                                              \
        descriptor_call *next = (descriptor_call *)next_function(&next_##name, #name);             \
        follower_look();                                                                           \
        return next(first, second, third, fourth);                                                 \
    }
#define FIND(name) next_function(&next_##name, #name);

/* clang-format off */
#define DESCRIPTOR_CALLS(DO)                                                                       \
    DO(open) DO(open64) DO(__open_2) DO(__open64_2) DO(openat) DO(openat64) DO(creat) DO(creat64)  \
    DO(mkstemp) DO(mkstemp64) DO(dup) DO(pipe) DO(pipe2) DO(socket) DO(socketpair) DO(accept)      \
    DO(accept4) DO(eventfd) DO(epoll_create1) DO(timerfd_create) DO(inotify_init1)
/* clang-format on */

DESCRIPTOR_CALLS(WRAP)

__attribute__((constructor)) static void find_descriptor_calls(void)
{
    DESCRIPTOR_CALLS(FIND)
}
