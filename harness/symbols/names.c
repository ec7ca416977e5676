#include "symbols/names.h"

#include "support/memory.h"

#include <ctype.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

typedef char *demangler(const char *symbol, char *buffer, size_t *size, int *status);

/* Loaded on first use: a C program's run need not pay for it, and a C++ program brings it along. */
static demangler *find_demangler(void)
{
    static const char *const libraries[] = {"libstdc++.so.6", "libc++abi.so.1"};
    static demangler *demangle;
    static size_t tried;

    while (!demangle && tried < COUNT_OF(libraries)) {
        void *library = dlopen(libraries[tried++], RTLD_LAZY | RTLD_LOCAL);
        if (library)
            demangle = (demangler *)dlsym(library, "__cxa_demangle");
    }
    return demangle;
}

static char *demangle_cxx(const char *symbol)
{
    demangler *demangle = text_starts_with(symbol, "_Z") ? find_demangler() : NULL;
    int status;

    return demangle ? demangle(symbol, NULL, NULL, &status) : NULL;
}

static char *demangle_fortran(const char *symbol)
{
    static const struct {
        const char *prefix, *separator, *suffix;
    } schemes[] = {
        {"__", "_MOD_", ""}, /* gfortran */
        {"_QM", "P", ""},    /* flang */
        {"", "_mp_", "_"},   /* Intel */
    };

    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        if (!text_starts_with(symbol, schemes[i].prefix) ||
            !text_ends_with(symbol, schemes[i].suffix))
            continue;
        const char *module = symbol + strlen(schemes[i].prefix);
        const char *separator = strstr(module, schemes[i].separator);
        if (!separator || !islower((unsigned char)*module))
            continue;
        const char *procedure = separator + strlen(schemes[i].separator);
        int length = (int)strlen(procedure) - (int)strlen(schemes[i].suffix);
        if (length > 0)
            return xasprintf("%.*s::%.*s", (int)(separator - module), module, length, procedure);
    }
    return NULL;
}

/*
 * __pyx_pw_4h5py_3h5a_1create is h5a.create. Each scope comes after its length, and the function
 * after a serial number. NULL if the symbol is not such.
 */
static char *demangle_cython(const char *symbol)
{
    static const char *const kinds[] = {"__pyx_pw_", "__pyx_pf_", "__pyx_f_"};
    const char *rest = NULL, *scope = NULL;
    size_t scope_length = 0;

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_starts_with(symbol, kinds[i]))
            rest = symbol + strlen(kinds[i]);
    while (rest) {
        char *name;
        const size_t length = strtoul(rest, &name, 10);
        if (length <= strspn(name, "_") || length >= strlen(name) || name[length] != '_' ||
            strspn(name + length, "_") == strlen(name + length))
            break;
        scope = name;
        scope_length = length;
        rest = name + length + 1;
    }
    if (!scope)
        return NULL;
    rest += strspn(rest, "0123456789");
    return xasprintf("%.*s.%.*s", (int)scope_length, scope, (int)strcspn(rest, "."), rest);
}

char *name_readable(const char *symbol)
{
    char *cython = demangle_cython(symbol);

    if (cython)
        return cython;

    /* "grow.part.0" and "grow.cold" are pieces of grow(); ".omp_outlined." is a whole name. */
    char *bare = xstrndup(symbol, *symbol == '.' ? strlen(symbol) : strcspn(symbol, ".@"));
    char *readable = demangle_cxx(bare);

    if (!readable)
        readable = demangle_fortran(bare);
    if (!readable)
        return bare;
    free(bare);
    return readable;
}

/* An MPI's Fortran binding, known by its profiling twin, goes by the name in the standard. */
static char *standard_mpi_name(const struct string_list *symbols)
{
    for (size_t i = 0; i < symbols->count; i++) {
        const char *symbol = symbols->items[i];
        if (!text_starts_with(symbol, "pmpi_") || !string_list_contains(symbols, symbol + 1))
            continue;

        const char *rest = symbol + strlen("pmpi_");
        int length = (int)strlen(rest);
        while (length > 0 && rest[length - 1] == '_')
            length--;
        if (length > 0)
            return xasprintf("MPI_%c%.*s", toupper((unsigned char)*rest), length - 1, rest + 1);
    }
    return NULL;
}

/* Lower is better. The declared name settles which of several identical functions was meant. */
static size_t obscurity(const char *symbol, const char *declared)
{
    const size_t longer_than_any_name = 1U << 20;
    size_t rank = 2 + strspn(symbol, "_");

    if (text_starts_with(symbol, "MPI_") || text_starts_with(symbol, "MPIX_"))
        rank = 0;
    else if (declared && strcmp(symbol, declared) == 0 && *symbol != '_')
        rank = 1;
    return rank * longer_than_any_name + strlen(symbol);
}

char *name_preferred(const struct string_list *symbols, const char *declared)
{
    char *standard = standard_mpi_name(symbols);
    if (standard)
        return standard;

    const char *best = symbols->items[0];
    for (size_t i = 1; i < symbols->count; i++) {
        const char *symbol = symbols->items[i];
        size_t mine = obscurity(symbol, declared), theirs = obscurity(best, declared);
        if (mine < theirs || (mine == theirs && strcmp(symbol, best) < 0))
            best = symbol;
    }

    /* Fortran spells a main program MAIN__, and adds an underscore to an external procedure. */
    if (declared && (strcmp(best, "MAIN__") == 0 || (text_starts_with(best, declared) &&
                                                     strcmp(best + strlen(declared), "_") == 0)))
        best = declared;
    return name_readable(best);
}

/* The length of a part whose spaces and brackets belong to the name, or 0 if none starts here. */
static size_t verbatim_length(const char *text, bool starts_word)
{
    static const char anonymous[] = "(anonymous namespace)";
    const size_t keyword = strlen("operator");

    if (text_starts_with(text, anonymous))
        return strlen(anonymous);
    if (!starts_word || !text_starts_with(text, "operator"))
        return 0;
    if (text_starts_with(text + keyword, "()"))
        return keyword + 2;
    if (text[keyword] == ' ')
        return strcspn(text, "<(");
    return keyword + strspn(text + keyword, "<>=-");
}

/* "<module>", "outer.<locals>.inner", or a label such as "step (model.py:12)". */
static bool is_pythons(const char *function)
{
    return *function == '<' || strstr(function, ".<") || fnmatch("* (*:[0-9]*)", function, 0) == 0;
}

char *name_brief(const char *function)
{
    if (is_pythons(function))
        return xstrdup(function);

    char *brief = xcalloc(strlen(function) + 1, 1), *end = brief;
    int depth = 0;

    for (const char *next = function; *next; next++) {
        size_t verbatim = depth ? 0 : verbatim_length(next, end == brief || end[-1] == ':');
        if (verbatim) {
            end = mempcpy(end, next, verbatim);
            next += verbatim - 1;
        } else if (*next == '<' || *next == '(') {
            depth++;
        } else if (*next == '>' || *next == ')') {
            depth -= depth > 0;
        } else if (depth == 0 && text_starts_with(next, " const")) {
            next += strlen(" const") - 1;
        } else if (depth == 0 && *next == ' ' && strchr(next, '(') && next[1] != '<') {
            end = brief; /* what came before was the return type */
        } else if (depth == 0 && *next != ' ') {
            *end++ = *next;
        }
    }
    *end = '\0';
    return brief;
}

bool name_is_allocator(const char *symbol)
{
    static const char *const names[] = {
        "malloc",         "calloc",        "realloc", "reallocarray", "memalign",
        "posix_memalign", "aligned_alloc", "valloc",  "pvalloc",
    };

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(symbol, names[i]) == 0)
            return true;
    return text_starts_with(symbol, "_Znw") || text_starts_with(symbol, "_Zna");
}

bool name_is_like_allocator(const char *function)
{
    static const char *const patterns[] = {"*alloc",  "*alloc_or_*", "*allocate",
                                           "*strdup", "*strndup",    "*memalign"};

    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], function, FNM_CASEFOLD) == 0)
            return true;
    return false;
}
