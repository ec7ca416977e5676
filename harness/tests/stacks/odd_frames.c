/*
 * usage: odd_frames ITERATIONS. Allocates under random chains of every kind of frame. Many chains
 * reach the same depth by different ways, which is what could fool a cache.
 */
#include "workloads/workload.h"

#include <alloca.h>
#include <signal.h>
#include <stdalign.h>

#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

static uint64_t state = RANDOM_SEED;
static int depth_left;

void odd_frames_descend(void);

static OWN_FRAME void plain(void)
{
    odd_frames_descend();
    NO_TAIL_CALL();
}

static OWN_FRAME void plain_twin(void)
{
    odd_frames_descend();
    KEEP(&state);
}

static OWN_FRAME void variable_size(void)
{
    KEEP(alloca(16 * (1 + next_random(&state) % 3)));
    odd_frames_descend();
    NO_TAIL_CALL();
}

/* GCC keeps this frame's address in the frame. */
static OWN_FRAME void realigned(void)
{
    alignas(64) char aligned[64];

    KEEP(aligned);
    KEEP(alloca(16 * (1 + next_random(&state) % 2)));
    odd_frames_descend();
    NO_TAIL_CALL();
}

static OWN_FRAME void large(void)
{
    char array[70000];

    KEEP(array);
    odd_frames_descend();
    NO_TAIL_CALL();
}

/* As Intel's compilers align a frame: found from rbx, with garbage in rbp. */
void odd_frames_from_rbx(void);
__asm__(".pushsection .text\n"
        "odd_frames_from_rbx: .cfi_startproc\n"
        "push %rbx; .cfi_def_cfa_offset 16; .cfi_offset rbx, -16\n"
        "push %rbp; .cfi_def_cfa_offset 24; .cfi_offset rbp, -24\n"
        "mov %rsp, %rbx; .cfi_def_cfa_register rbx\n"
        "and $-64, %rsp; mov $1, %ebp\n"
        "call odd_frames_descend\n"
        "mov %rbx, %rsp; .cfi_def_cfa_register rsp\n"
        "pop %rbp; .cfi_def_cfa_offset 16\n"
        "pop %rbx; .cfi_def_cfa_offset 8\n"
        "ret; .cfi_endproc\n"
        ".popsection");

static int compare_and_descend(const void *a, const void *b)
{
    odd_frames_descend();
    return *(const int *)a - *(const int *)b;
}

static OWN_FRAME void through_libc(void)
{
    qsort((int[]){2, 1}, 2, sizeof(int), compare_and_descend);
}

static void on_signal(int number)
{
    (void)number;
    plain();
}

static OWN_FRAME void through_signal(void)
{
    raise(next_random(&state) % 2 ? SIGUSR1 : SIGUSR2);
}

static OWN_FRAME void recurse(int levels)
{
    if (levels > 0)
        recurse(levels - 1);
    else
        odd_frames_descend();
    NO_TAIL_CALL();
}

static OWN_FRAME void deep(void)
{
    recurse(next_random(&state) % 64 ? 2 : 250 + (int)(next_random(&state) % 100));
}

OWN_FRAME void odd_frames_descend(void)
{
    static void (*const kinds[])(void) = {plain,     plain_twin,          variable_size,
                                          realigned, odd_frames_from_rbx, large,
                                          deep,      through_libc,        through_signal};

    if (depth_left-- > 0) {
        kinds[next_random(&state) % (sizeof kinds / sizeof *kinds)]();
    } else {
        void *block = malloc(8);
        KEEP(block);
        free(block);
    }
    __asm__ volatile("" ::
                         : "rbx",
                           "memory"); /* so that rbx is saved below any frame that needs it */
}

int main(int argc, char **argv)
{
    static char alternate[1 << 20];
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_NODEFER};

    sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL);
    sigaction(SIGUSR1, &action, NULL);
    action.sa_flags |= SA_ONSTACK;
    sigaction(SIGUSR2, &action, NULL);

    for (long i = argument_or(argc, argv, 1, 1000); i > 0; i--) {
        depth_left = (int)(next_random(&state) % 6);
        odd_frames_descend();
    }
    return 0;
}
