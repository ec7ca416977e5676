/*
 * Wrappers without the library's header. Every function that a probe wraps takes only integers and
 * pointers, or structs of them that count as several, and returns one word. A narrower argument
 * must be cast before it is used: the rest of its word is undefined.
 */
#ifndef MEMSLOPE_WRAPPER_H
#define MEMSLOPE_WRAPPER_H

#include "tracker/redirect.h"

typedef uintptr_t word;

enum { MAX_ARGUMENTS = 13 };

#define ARGUMENTS_1(each)  each a0
#define ARGUMENTS_2(each)  ARGUMENTS_1(each), each a1
#define ARGUMENTS_3(each)  ARGUMENTS_2(each), each a2
#define ARGUMENTS_4(each)  ARGUMENTS_3(each), each a3
#define ARGUMENTS_5(each)  ARGUMENTS_4(each), each a4
#define ARGUMENTS_6(each)  ARGUMENTS_5(each), each a5
#define ARGUMENTS_7(each)  ARGUMENTS_6(each), each a6
#define ARGUMENTS_8(each)  ARGUMENTS_7(each), each a7
#define ARGUMENTS_9(each)  ARGUMENTS_8(each), each a8
#define ARGUMENTS_10(each) ARGUMENTS_9(each), each a9
#define ARGUMENTS_11(each) ARGUMENTS_10(each), each a10
#define ARGUMENTS_12(each) ARGUMENTS_11(each), each a11
#define ARGUMENTS_13(each) ARGUMENTS_12(each), each a12

/* One call, on its way to the library. */
struct wrapped_call {
    const struct redirect *function;
    size_t arity;
    word arguments[MAX_ARGUMENTS];
};

/*
 * Defines wrap_NAME(), which returns handler(&call, ...). The file has an array `redirects`, and
 * the function's index in it is AT_NAME. `arity` is at least 1: a spare word does no harm.
 */
#define DEFINE_WRAPPER(name, arity, handler, ...)                                                  \
    static word wrap_##name(ARGUMENTS_##arity(word))                                               \
    {                                                                                              \
        const struct wrapped_call call = {&redirects[AT_##name], arity, {ARGUMENTS_##arity()}};    \
        return handler(&call, __VA_ARGS__);                                                        \
    }

/* Such a tool may make calls of its own, which pass through the wrappers too. */
static inline bool wrapped_call_has_tool(const struct wrapped_call *call)
{
    return call->function->next != call->function->own;
}

static inline word wrapped_call_make(const struct wrapped_call *call)
{
    word (*with_few)(ARGUMENTS_6(word)) = (word(*)(ARGUMENTS_6(word)))call->function->next;
    word (*with_some)(ARGUMENTS_7(word)) = (word(*)(ARGUMENTS_7(word)))call->function->next;
    word (*with_all)(ARGUMENTS_13(word)) = (word(*)(ARGUMENTS_13(word)))call->function->next;
    const word *a = call->arguments;

    if (call->arity <= 6)
        return with_few(a[0], a[1], a[2], a[3], a[4], a[5]);
    if (call->arity == 7)
        return with_some(a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
    return with_all(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11],
                    a[12]);
}

#endif
