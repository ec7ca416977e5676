/* A library with a function for each way of passing arguments. */
#ifndef CALLEE_H
#define CALLEE_H

struct large {
    long values[9];
};

/* The widest that is passed in a register. */
#ifdef __x86_64__
typedef double four_numbers __attribute__((vector_size(32)));
#define WITH_VECTORS __attribute__((target("avx")))
#define HAS_VECTORS  __builtin_cpu_supports("avx")
#else
typedef float four_numbers __attribute__((vector_size(16)));
#define WITH_VECTORS
#define HAS_VECTORS 1
#endif

/* Leaks this many bytes. It also calls itself through the PLT. */
void callee_step(long bytes);

/* Each of these weighs its arguments by their places, so that a lost one changes the answer. */
double callee_floats(double a, float b, double c, double d, double e, double f, double g, double h,
                     double on_stack, long double wide);
long callee_integers(long a, long b, long c, long d, long e, long f, long on_stack);
double callee_variadic(int count, ...);
struct large callee_struct(struct large argument);
WITH_VECTORS four_numbers callee_vector(four_numbers a, four_numbers b);

int callee_errno(void);
int callee_version(void);

extern int callee_variable;

#endif
