#include "support/map.h"
#include "support/memory.h"
#include "symbols/names.h"
#include "symbols/ranges.h"
#include "symbols/symbols.h"
#include "unit.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

static void check_name(char *name, const char *expected)
{
    ck_assert_str_eq(name, expected);
    free(name);
}

START_TEST(names_are_demangled)
{
    check_name(name_readable("_ZN4mesh5cache3addEi"), "mesh::cache::add(int)");
    check_name(name_readable("_ZN4mesh5cache3addEi.cold"), "mesh::cache::add(int)");
    check_name(name_readable("grow.constprop.0.isra.0"), "grow");
    check_name(name_readable("__solver_MOD_time_step"), "solver::time_step");
    check_name(name_readable("solver_mp_time_step_"), "solver::time_step");
    check_name(name_readable("_QMsolverPtime_step"), "solver::time_step");
    check_name(name_readable("__libc_start_main"), "__libc_start_main");
    check_name(name_readable("ucs_mp_get"), "ucs_mp_get");
    check_name(name_readable("_Znot_mangled"), "_Znot_mangled");
}
END_TEST

static char *preferred(const char *declared, const char *const *symbols)
{
    struct string_list list = {0};

    while (*symbols)
        string_list_add(&list, *symbols++);
    char *name = name_preferred(&list, declared);
    string_list_free(&list);
    return name;
}

#define PREFERRED(declared, ...) preferred(declared, (const char *const[]){__VA_ARGS__, NULL})

START_TEST(the_public_alias_is_preferred)
{
    check_name(PREFERRED("PMPI_Isend", "PMPI_Isend", "MPI_Isend"), "MPI_Isend");
    check_name(PREFERRED(NULL, "ompi_isend_f", "MPI_ISEND", "pmpi_isend_", "mpi_isend_"),
               "MPI_Isend");
    check_name(PREFERRED("__strdup", "__GI___strdup", "__strdup", "strdup"), "strdup");
    check_name(PREFERRED("second_twin", "twin", "second_twin"), "second_twin");
    check_name(PREFERRED("mpi_setup", "mpi_setup_"), "mpi_setup");
    check_name(PREFERRED("ocean", "MAIN__"), "ocean");
}
END_TEST

START_TEST(brief_names_keep_only_the_scope)
{
    check_name(name_brief("H5Dread"), "H5Dread");
    check_name(name_brief("void a::b<std::pair<int, char> >::add<int>(int&&) const"), "a::b::add");
    check_name(name_brief("(anonymous namespace)::f(int)"), "(anonymous namespace)::f");
    check_name(name_brief("operator new[](unsigned long)"), "operator new[]");
    check_name(name_brief("grid::operator<<(int)"), "grid::operator<<");
    check_name(name_brief("f()::{lambda(int)#1}::operator()(int) const"),
               "f::{lambda#1}::operator()");
}
END_TEST

START_TEST(ranges_agree_with_a_linear_search)
{
    struct ranges ranges = {0};
    bool covered[4096] = {false};
    uint64_t seed = 1;

    for (uint64_t slot = 0; slot < 256; slot++) {
        uint64_t start = slot * 37 % 256 * 16, end = start + unit_random(&seed, 17);
        ranges_add(&ranges, start, end, NULL);
        memset(covered + start, true, end - start);
    }
    ranges_sort(&ranges);
    for (uint64_t address = 0; address < COUNT_OF(covered); address++) {
        const struct range *found = ranges_find(&ranges, address, NULL);
        ck_assert(covered[address] ? found && found->start == address / 16 * 16 : !found);
    }
    free(ranges.items);
}
END_TEST

START_TEST(a_map_keeps_every_key)
{
    static char values[1000];
    struct map map = {0};

    ck_assert_ptr_null(map_get(&map, 0));
    for (uint64_t i = 0; i < 2 * COUNT_OF(values); i++)
        map_put(&map, i / 2 << 32, &values[i / 2]);
    ck_assert_uint_eq(map.count, COUNT_OF(values));
    for (uint64_t i = 0; i < COUNT_OF(values); i++) {
        ck_assert_ptr_eq(map_get(&map, i << 32), &values[i]);
        ck_assert_ptr_null(map_get(&map, (i << 32) + 1));
    }
    map_free(&map, NULL);
}
END_TEST

static __attribute__((noinline)) void *return_address(void)
{
    return __builtin_return_address(0);
}

/* Names one frame of this process, as if its module were this file with this build id. */
static char *name_of(void *address, char *path, char *build_id)
{
    struct link_map *loaded;
    Dl_info unused;
    ck_assert(dladdr1(address, &unused, (void **)&loaded, RTLD_DL_LINKMAP));

    struct stack_module module = {.path = path, .build_id = build_id, .is_program = true};
    struct stack_record record = {.modules = &module, .module_count = 1};
    struct stack_frame frame = {.address = (uintptr_t)address - loaded->l_addr};
    struct symbols *symbols = symbols_new(false);
    symbols_select(symbols, &record);

    struct stack stack = {.frames = &frame, .frame_count = 1};
    struct trace trace = symbols_trace(symbols, &stack, TRACE_LINES);
    const struct frame *outermost = trace.frames[trace.count - 1];
    ck_assert_uint_eq(outermost->offset, frame.address - 1);

    char *name = xstrdup(outermost->function ? outermost->function : "unknown");
    free(trace.frames);
    symbols_free(symbols);
    return name;
}

START_TEST(only_the_build_that_ran_gives_names)
{
    void *address = return_address();
    char *name = name_of(address, "/proc/self/exe", NULL);

    ck_assert(text_starts_with(name, "only_the_build_that_ran_gives_names"));
    free(name);
    check_name(name_of(address, "/proc/self/exe", "0123456789abcdef"), "unknown");
    check_name(name_of(address, "/no/such/file", NULL), "unknown");
    check_name(name_of(address, "/dev/null", NULL), "unknown");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, names_are_demangled);
    tcase_add_test(tests, the_public_alias_is_preferred);
    tcase_add_test(tests, brief_names_keep_only_the_scope);
    tcase_add_test(tests, ranges_agree_with_a_linear_search);
    tcase_add_test(tests, a_map_keeps_every_key);
    tcase_add_test(tests, only_the_build_that_ran_gives_names);
}
