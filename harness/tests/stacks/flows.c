/* Scenarios of where control goes: threads, processes, plugins, signals and strange stacks. */
#include "scenario.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

ALLOCATOR(leak)
ALLOCATOR(churn)
ALLOCATOR(in_child)
ALLOCATOR(in_handler)

static void *short_thread(void *unused)
{
    (void)unused;
    leak(100);
    return churn(70);
}

static void thread_churn_step(void)
{
    pthread_t threads[4];
    void *block;

    for (int i = 0; i < 4; i++)
        REQUIRE(pthread_create(&threads[i], NULL, short_thread, NULL) == 0);
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], &block);
        free(block);
    }
}

static void thread_churn(void)
{
    loop(thread_churn_step);
}

static sigset_t no_signals;
static atomic_int parked;

static void *parked_thread(void *unused)
{
    leak(100);
    parked++;
    sigsuspend(&no_signals);
    return unused;
}

/* Every thread stays, on the smallest stack there is. */
static void live_threads_step(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    const int before = parked;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
    REQUIRE(pthread_create(&thread, &attributes, parked_thread, NULL) == 0);
    while (parked == before)
        usleep(50);
}

static void live_threads(void)
{
    loop(live_threads_step);
}

static void wait_for(pid_t child)
{
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void *keep_allocating(void *stop)
{
    while (!atomic_load((atomic_bool *)stop))
        free(churn(70));
    return NULL;
}

static void child_step(void)
{
    in_child(50);
}

static void forks(void)
{
    atomic_bool stop = false;
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, keep_allocating, &stop) == 0);
    for (long i = memslope_begin(ITERATIONS); i > 0; i--) {
        leak(100);
        const pid_t child = i % 20 == 0 ? fork() : -1;
        if (child == 0) {
            in_child(1000);
            if (i == 100)
                loop(child_step);
            else if (i % 40 == 0)
                execlp("true", "true", NULL);
            exit(0);
        }
        if (child > 0)
            wait_for(child);
        memslope_tick();
    }
    stop = true;
    pthread_join(thread, NULL);
}

static uintptr_t use_plugin(const char *folder, const char *name)
{
    REQUIRE(chdir(folder) == 0);
    void *plugin = dlopen(name, RTLD_NOW);
    REQUIRE(plugin && chdir("/") == 0);
    void (*work)(void) = dlsym(plugin, "plugin_work");
    work();
    dlclose(plugin);
    return (uintptr_t)work;
}

static void plugins(void)
{
    static char folder[4096];
    int same_address = 0;

    REQUIRE(getcwd(folder, sizeof folder));
    for (long i = memslope_begin(ITERATIONS); i > 0; i--) {
        const uintptr_t first = use_plugin(folder, "./libstacks_plugin_10.so");
        same_address += first == use_plugin(folder, "./libstacks_plugin_30.so");
        memslope_tick();
    }
    REQUIRE(same_address > 0); /* or this would prove nothing */
}

static volatile sig_atomic_t signals_handled;

/* glibc serves these two sizes from separate per-thread lists, so only the tracker is at risk. */
static void on_timer(int number)
{
    static void *held;

    (void)number;
    free(held);
    held = in_handler(200);
    signals_handled++;
}

static void signals(void)
{
    void *warm[] = {churn(24), churn(200), churn(200)};

    for (int i = 0; i < 3; i++)
        free(warm[i]);
    memslope_begin(ITERATIONS);
    signal(SIGALRM, on_timer);
    for (long i = 1, armed = 0; signals_handled < 1500; i++) {
        if (armed == signals_handled) {
            armed++;
            setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 30}, NULL);
        }
        free(churn(24));
        if (i % 64 == 0)
            memslope_tick();
    }
    signal(SIGALRM, SIG_IGN);
}

static OWN_FRAME void coroutine(void)
{
    leak(100);
    NO_TAIL_CALL();
}

/* Each stack is new, and a read beyond its top would fault. */
static void coroutine_step(void)
{
    enum { SIZE = 1 << 16 };
    static ucontext_t caller, callee;
    char *stack = mmap(NULL, 2 * SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    REQUIRE(mprotect(stack, SIZE, PROT_READ | PROT_WRITE) == 0 && getcontext(&callee) == 0);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = SIZE};
    callee.uc_link = &caller;
    makecontext(&callee, coroutine, 0);
    REQUIRE(swapcontext(&caller, &callee) == 0);
    munmap(stack, 2 * SIZE);
}

static void coroutines(void)
{
    loop(coroutine_step);
}

static OWN_FRAME void recurse(int depth)
{
    if (depth > 0)
        recurse(depth - 1);
    else
        leak(100);
    NO_TAIL_CALL();
}

static OWN_FRAME void deep_step(void)
{
    recurse(1500);
    recurse(5000);
    NO_TAIL_CALL();
}

static void deep(void)
{
    loop(deep_step);
}

#ifdef __x86_64__
ALLOCATOR(under_garbage)

static OWN_FRAME void generated_code(void)
{
    /* push rbp; mov rbp, rsp (or rdx); call rsi; pop rbp; ret */
    static const uint8_t code[2][8] = {{0x55, 0x48, 0x89, 0xe5, 0xff, 0xd6, 0x5d, 0xc3},
                                       {0x55, 0x48, 0x89, 0xd5, 0xff, 0xd6, 0x5d, 0xc3}};
    typedef void generated(size_t size, void *(*callee)(size_t), uint64_t rbp);
    uint8_t *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint64_t state = RANDOM_SEED, garbage[8] = {0};

    memcpy(page, code, sizeof code);
    REQUIRE(mprotect(page, 4096, PROT_READ | PROT_EXEC) == 0);
    for (long i = memslope_begin(ITERATIONS); i > 0; i--) {
        garbage[i % 8] = next_random(&state);
        ((generated *)page)(100, leak, 0);
        ((generated *)(page + sizeof *code))(10, under_garbage,
                                             i % 2 ? garbage[i % 8] : (uintptr_t)garbage);
        memslope_tick();
    }
}
#endif

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"thread_churn", thread_churn},
        {"live_threads", live_threads},
        {"forks", forks},
        {"plugins", plugins},
        {"signals", signals},
        {"coroutines", coroutines},
        {"deep", deep},
#ifdef __x86_64__
        {"generated_code", generated_code},
#endif
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
