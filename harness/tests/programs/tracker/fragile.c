/* Programs that a careless tracker would kill. Each leaks 100 B per iteration, in lose(). */
#include "../scenario.h"

#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { STACK_SIZE = 1 << 17, LEFT_FREE = 12 << 10, PAINT = 0xa5 };

static char *stack;

static __attribute__((noinline)) void lose(void)
{
    keep(malloc(100));
}

/* It takes each way into the tracker. For --tick-on, it passes an argument in a vector register. */
static void iterate(void)
{
    static volatile double argument = 1024;

    memslope_phase("work");
    lose();
    free(keep(realloc(keep(calloc(1, 10)), 200000)));
    void *page = mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(page != MAP_FAILED && munmap(page, 1 << 20) == 0);
    REQUIRE(close(dup(0)) == 0);
    REQUIRE(copysign(argument, -argument) == -1024);
    memslope_gauge("level", 1);
    memslope_tick();
}

static void loop(void)
{
    for (long i = 0, count = memslope_begin(100); i < count; i++)
        iterate();
}

/* Runs the loop with little of `stack` left, and prints how many bytes of that it has used. */
static void loop_near_bottom(void)
{
    char *const here = __builtin_frame_address(0);
    volatile char ballast[here - stack - LEFT_FREE];
    size_t untouched = 0;

    memset(stack, PAINT, LEFT_FREE - 1024);
    for (volatile char *byte = stack + LEFT_FREE - 1024; byte < ballast - 128; byte++)
        *byte = (char)PAINT;
    loop();
    while (stack[untouched] == (char)PAINT)
        untouched++;
    printf("used %td\n", ballast - stack - (ptrdiff_t)untouched);
}

static void *run_thread(void *unused)
{
    loop_near_bottom();
    return unused;
}

static void on_thread(long iteration, long amount)
{
    pthread_attr_t attributes;
    pthread_t thread;

    (void)iteration, (void)amount;
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstack(&attributes, stack, STACK_SIZE) == 0);
    REQUIRE(pthread_create(&thread, &attributes, run_thread, NULL) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
}

static void on_fiber(long iteration, long amount)
{
    static ucontext_t fiber, back;

    (void)iteration, (void)amount;
    REQUIRE(getcontext(&fiber) == 0);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    fiber.uc_link = &back;
    makecontext(&fiber, loop_near_bottom, 0);
    REQUIRE(swapcontext(&back, &fiber) == 0);
}

static void handle(int number)
{
    (void)number;
    loop_near_bottom();
}

static void in_handler(long iteration, long amount)
{
    const struct sigaction action = {.sa_handler = handle, .sa_flags = SA_ONSTACK};

    (void)iteration, (void)amount;
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = STACK_SIZE}, NULL) == 0);
    REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
}

/* As gfortran's -ffpe-trap does. Where the processor has no traps, the flags tell. */
static void trapping(long iteration, long amount)
{
    (void)iteration, (void)amount;
    REQUIRE(!fetestexcept(FE_ALL_EXCEPT));
    feenableexcept(FE_ALL_EXCEPT);
    loop();
    REQUIRE(!fetestexcept(FE_ALL_EXCEPT));
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"on_thread", on_thread},
        {"on_fiber", on_fiber},
        {"in_handler", in_handler},
        {"trapping", trapping},
        {0},
    };

    stack = keep(aligned_alloc(4096, STACK_SIZE));
    find_scenario(scenarios, argc, argv)->iterate(0, 0);
    return 0;
}
