#include "launch/words.h"
#include "measure/provenance/library.h"
#include "support/json.h"
#include "support/memory.h"
#include "support/version.h"
#include "unit.h"

#include <string.h>

static void assert_words(const char *line, const char *expected)
{
    struct string_list words = {0};

    ck_assert_int_eq(words_split(line, &words), 0);
    char *joined = string_list_join(&words, "|");
    ck_assert_str_eq(joined, expected);
    free(joined);
    string_list_free(&words);
}

START_TEST(words_split_as_in_a_shell)
{
    struct string_list words = {0};

    assert_words("  srun\t-n 512 ", "srun|-n|512");
    assert_words("a'b c'\"d e\" '' x\\ y", "ab cd e||x y");
    assert_words("\"a\\\"b\\n\" 'c\\' $HOME;*", "a\"b\\n|c\\|$HOME;*");
    assert_words("srun \\\n -n 2", "srun|-n|2");
    ck_assert_int_eq(words_split("'open", &words), -1);
}
END_TEST

START_TEST(any_bytes_become_printable_json)
{
    uint64_t seed = 1;

    for (int round = 0; round < 20000; round++) {
        char bytes[8] = "";
        for (size_t i = 0; i + 1 < sizeof bytes; i++)
            bytes[i] = (char)(1 + unit_random(&seed, 255));
        json_t *text = json_string(pool_keep(text_printable(bytes)));
        ck_assert(text && !strpbrk(json_string_value(text), "\033\n\r\177"));
        json_decref(text);
    }

    char *kept = text_printable("größe 温度 🙂");
    ck_assert_str_eq(kept, "größe 温度 🙂");
    free(kept);
}
END_TEST

START_TEST(versions_are_ordered)
{
    static const char *const rising[] = {
        "1.8.16", "1.10.0", "1.10.0-patch1", "1.10.8", "1.14.4", "1.14.4-3",
        "4.1a1",  "4.1b1",  "4.1.0rc2",      "4.1.0",  "4.1.1",  "2021.5",
    };

    for (size_t i = 0; i < COUNT_OF(rising); i++)
        for (size_t j = 0; j < COUNT_OF(rising); j++)
            ck_assert_msg(version_compare(rising[i], rising[j]) == (i > j) - (i < j), "%s and %s",
                          rising[i], rising[j]);
    ck_assert_int_eq(version_compare("4.1", "4.1.0"), 0);
}
END_TEST

START_TEST(libraries_are_named_from_their_banners)
{
    static const struct {
        const char *family, *path, *banner, *name, *version;
    } cases[] = {
        {"hdf5", "x", "HDF5 library version: 1.14.4-3", "hdf5", "1.14.4-3"},
        {"netcdf", "x", "4.9.0 of Aug  7 2022 $", "netcdf", "4.9.0"},
        {"mpi", "x", "Open MPI v4.1.4, package: Debian", "openmpi", "4.1.4"},
        {"mpi", "x", "MPICH Version:\t4.0.2\nMPICH Release", "mpich", "4.0.2"},
        {"mpi", "x", "MVAPICH2 Version      :\t2.3.7\n", "mvapich", "2.3.7"},
        {"mpi", "x", "", "mpi", "unknown"},
        {"cuda", "/no2/libcudart.so.12.4.127", "", "cuda", "12.4.127"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct record_library recorded = {0};
        snprintf(recorded.family, sizeof recorded.family, "%s", cases[i].family);
        snprintf(recorded.path, sizeof recorded.path, "%s", cases[i].path);
        snprintf(recorded.banner, sizeof recorded.banner, "%s", cases[i].banner);

        const struct result_library library = library_identify(&recorded);
        ck_assert_str_eq(library.name, cases[i].name);
        ck_assert_str_eq(library.version, cases[i].version);
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, words_split_as_in_a_shell);
    tcase_add_test(tests, any_bytes_become_printable_json);
    tcase_add_test(tests, versions_are_ordered);
    tcase_add_test(tests, libraries_are_named_from_their_banners);
}
