#include "callee.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

int callee_variable = 7;
static void *volatile kept;

void callee_step(long bytes)
{
    if (bytes > 0)
        kept = malloc((size_t)bytes);
    if (bytes >= 0)
        callee_step(-1);
}

double callee_floats(double a, float b, double c, double d, double e, double f, double g, double h,
                     double on_stack, long double wide)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * on_stack +
           10 * (double)wide;
}

long callee_integers(long a, long b, long c, long d, long e, long f, long on_stack)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * on_stack;
}

double callee_variadic(int count, ...)
{
    va_list arguments;
    double sum = 0;

    va_start(arguments, count);
    for (int i = 1; i <= count; i++)
        sum += i * va_arg(arguments, double);
    va_end(arguments);
    return sum;
}

struct large callee_struct(struct large argument)
{
    argument.values[8] += argument.values[0];
    return argument;
}

four_numbers callee_vector(four_numbers a, four_numbers b)
{
    return a + 2 * b;
}

int callee_errno(void)
{
    return errno;
}

int callee_version_old(void);
int callee_version_old(void)
{
    return 1;
}
__asm__(".symver callee_version_old, callee_version@CALLEE_1");

int callee_version_new(void);
int callee_version_new(void)
{
    return 2;
}
__asm__(".symver callee_version_new, callee_version@@CALLEE_2");
