#include "unit.h"

#include "analysis/by_cause.h"

/* Growth in HDF5 under netCDF's `entry`, from which netCDF's `function` calls HDF5. */
static struct sweep_cause under(const char *entry, const char *function, enum party party)
{
    struct result_site *site = pool_alloc(sizeof *site);

    *LIST_PUSH(site->chain) = (struct result_link){.library = "libnetcdf.so", .entry = entry};
    *LIST_PUSH(site->chain) = (struct result_link){.library = "libhdf5.so", .entry = "H5Tcopy"};
    *LIST_PUSH(site->frames) = (struct result_frame){.function = "H5Tcopy", .module = "libhdf5.so"};
    *LIST_PUSH(site->frames) =
        (struct result_frame){.function = function, .module = "libnetcdf.so"};
    return (struct sweep_cause){{"heap", "hdf5", entry, "", 8, .is_certain = true, .place = ""},
                                .step = "iteration",
                                .name = "",
                                .party = party,
                                .through = party == PARTY_INTERMEDIARY ? "netcdf" : "",
                                .site = site};
}

static void add_test(struct sweep_tests *tests, const char *name, struct sweep_cause cause)
{
    struct sweep_test *test = LIST_FIND(*tests, name);

    if (!test) {
        test = LIST_PUSH(*tests);
        *test = (struct sweep_test){.name = name, .verdict = VERDICT_GROWING};
    }
    *LIST_PUSH(test->causes) = cause;
}

START_TEST(two_parties_under_one_call_are_two_causes)
{
    struct sweep_tests tests = {0};

    add_test(&tests, "types", under("nc_open", "read_type", PARTY_INTERMEDIARY));
    add_test(&tests, "broken", under("nc_open", "open_file", PARTY_LIBRARY));
    ck_assert_uint_eq(by_cause_group(tests)->causes.count, 2);
}
END_TEST

START_TEST(one_forgetful_function_under_many_calls_is_one_cause)
{
    struct sweep_tests tests = {0};

    add_test(&tests, "both", under("nc_close", "commit_type", PARTY_INTERMEDIARY));
    add_test(&tests, "both", under("nc_enddef", "commit_type", PARTY_INTERMEDIARY));
    add_test(&tests, "small", under("nc_sync", "commit_type", PARTY_INTERMEDIARY));

    const struct sweep_causes causes = by_cause_group(tests)->causes;
    ck_assert_uint_eq(causes.count, 1);
    ck_assert_str_eq(texts_join(causes.items->tests, " "), "small both");
}
END_TEST

START_TEST(leaks_on_a_librarys_own_thread_are_told_apart_by_their_function)
{
    const char *const functions[] = {"fetch", "query", "fetch"}, *const names[] = {"a", "b", "c"};
    struct sweep_tests tests = {0};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct sweep_cause cause = under("", "", PARTY_UNKNOWN);
        struct result_site *site = pool_alloc(sizeof *site);

        *LIST_PUSH(site->telling_frames) = (struct result_frame){.function = functions[i]};
        cause.site = site;
        add_test(&tests, names[i], cause);
    }

    const struct sweep_causes causes = by_cause_group(tests)->causes;
    ck_assert_uint_eq(causes.count, 2);
    ck_assert_str_eq(texts_join(causes.items->tests, " "), "a c");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, leaks_on_a_librarys_own_thread_are_told_apart_by_their_function);
    tcase_add_test(tests, two_parties_under_one_call_are_two_causes);
    tcase_add_test(tests, one_forgetful_function_under_many_calls_is_one_cause);
}
