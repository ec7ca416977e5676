#include "tracker/runtime/spare_stack.h"

#include "tracker/runtime/own_memory.h"

#include <signal.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ROOM_FOR_WORK = 32 << 10, SPARE_SIZE = 256 << 10 };

/* The kernel leaves this much free for the main thread's stack, even under `ulimit -s unlimited`.
 */
enum { SURE_MAIN_STACK = 128 << 20 };

typedef uintptr_t work(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d);

/* It lies at the top of its stack. There are as many as threads have needed at one time. */
struct spare {
    _Alignas(16) struct spare *next;
    struct lock in_use;
};

THREAD_LOCAL struct stack_room stack_room;

void stack_room_set(uintptr_t bottom, size_t size)
{
    if (size > ROOM_FOR_WORK)
        stack_room = (struct stack_room){bottom + ROOM_FOR_WORK, size - ROOM_FOR_WORK};
}

void stack_room_find(void)
{
    /* The program's path is the first thing that the kernel puts on the stack. */
    const uintptr_t top = getauxval(AT_EXECFN);
    struct rlimit limit;

    if (syscall(SYS_gettid) == getpid() && getrlimit(RLIMIT_STACK, &limit) == 0) {
        const size_t size = limit.rlim_cur < SURE_MAIN_STACK ? limit.rlim_cur : SURE_MAIN_STACK;
        stack_room_set(top - size, size);
    }
}

/* Calls function(a, b, c, d) with the stack pointer at `top`. libunwind can follow it back. */
INTERNAL uintptr_t call_at(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, work *function,
                           void *top);

#define DEFINE_CALL_AT(code)                                                                       \
    __asm__(".pushsection .text\n.balign 16\n.globl call_at\n.hidden call_at\n"                    \
            ".type call_at, %function\ncall_at:\n.cfi_startproc\n" code ".cfi_endproc\n"           \
            ".size call_at, . - call_at\n.popsection\n")

#if defined __x86_64__
DEFINE_CALL_AT("push %rbp\n"
               ".cfi_def_cfa_offset 16\n"
               ".cfi_offset %rbp, -16\n"
               "mov %rsp, %rbp\n"
               ".cfi_def_cfa_register %rbp\n"
               "mov %r9, %rsp\n"
               "call *%r8\n"
               "leave\n"
               ".cfi_def_cfa %rsp, 8\n"
               "ret\n");
#elif defined __aarch64__
DEFINE_CALL_AT("stp x29, x30, [sp, -16]!\n"
               ".cfi_def_cfa_offset 16\n"
               ".cfi_offset x29, -16\n"
               ".cfi_offset x30, -8\n"
               "mov x29, sp\n"
               ".cfi_def_cfa_register x29\n"
               "mov sp, x5\n"
               "blr x4\n"
               "mov sp, x29\n"
               "ldp x29, x30, [sp], 16\n"
               ".cfi_def_cfa sp, 0\n"
               ".cfi_restore x29\n"
               ".cfi_restore x30\n"
               "ret\n");
#else
uintptr_t call_at(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, work *function, void *top)
{
    (void)top;
    return function(a, b, c, d);
}
#endif

static struct spare *claim(void)
{
    static struct spare *spares;

    for (struct spare *spare = LOAD(spares); spare; spare = spare->next)
        if (lock_try(&spare->in_use))
            return spare;

    char *bottom = own_memory_map(SPARE_SIZE);
    if (!bottom)
        return NULL;
    struct spare *spare = (struct spare *)(bottom + SPARE_SIZE) - 1;
    *spare = (struct spare){LOAD(spares), {.held = true}};
    while (!__atomic_compare_exchange_n(&spares, &spare->next, spare, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return spare;
}

/*
 * Signals wait meanwhile. A collector's handler would scan from here to the thread's real stack,
 * and the kernel would start the next handler over one that is running on the alternate stack.
 */
uintptr_t spare_stack_call(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, void *function)
{
    const uint64_t all = UINT64_MAX;
    uint64_t blocked;

    __builtin_unwind_init(); /* the search for pointers must find the program's registers here */
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &blocked, sizeof all);

    struct spare *spare = claim();
    const struct stack_room own = stack_room;
    stack_room = (struct stack_room){0, UINTPTR_MAX};
    const uintptr_t result =
        spare ? call_at(a, b, c, d, (work *)function, spare) : ((work *)function)(a, b, c, d);
    stack_room = own;
    if (spare)
        lock_release(&spare->in_use);

    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &blocked, NULL, sizeof all);
    return result;
}
