#include "record/group_name.h"
#include "support/memory.h"
#include "unit.h"

#include <stdio.h>
#include <string.h>

static const char *const mappings[][2] = {
    {"", "anonymous"},
    {"/dev/zero (deleted)", "anonymous"},
    {"/SYSV00000000 (deleted)", "System V"},
    {"/dev/shm/ucx_shm_posix_4f2a91bc (deleted)", "ucx_shm_posix_*"},
    {"/tmp/ompi.7/vader_segment.node1.0.ab12.1", "vader_segment.*"},
    {"/memfd:pool-12 (deleted)", "memfd:pool-*"},
    {"/usr/lib/libhdf5.so.310.2.0", "shared libraries"},
    {"/data/mesh.solid", "/data/mesh.solid"},
    {"/data/run12/step000340.h5", "/data/run*/step*.h5"},
    {"/data/out.17", "/data/out.*"},
    {"/tmp/tmpx_ab9qrs/cache.nc4", "/tmp/tmp*/cache.nc4"},
    {"/dev/shm/halo-Qk3xZp", "/dev/shm/halo-*"},
    {"/data/OUTPUT", "/data/OUTPUT"},
};

static const char *const descriptors[][2] = {
    {"socket:[4711]", "socket"},         {"pipe:[1]", "pipe"},
    {"anon_inode:[eventfd]", "eventfd"}, {"anon_inode:inotify", "inotify"},
    {"/dev/zero", "/dev/zero"},
};

START_TEST(mappings_fold)
{
    struct group_name group;

    group_name_of_mapping(mappings[_i][0], &group);
    ck_assert_str_eq(group.pattern, mappings[_i][1]);
}

START_TEST(descriptors_fold)
{
    struct group_name group;

    group_name_of_descriptor(descriptors[_i][0], &group);
    ck_assert_str_eq(group.pattern, descriptors[_i][1]);
}

START_TEST(a_long_path_keeps_its_end)
{
    char path[1000];
    struct group_name group;

    snprintf(path, sizeof path, "/%0900d/last.h5", 0);
    group_name_of_descriptor(path, &group);
    ck_assert_str_eq(group.pattern, "...*/last.h5");
}

START_TEST(every_random_suffix_joins_its_group)
{
    static const char alphabet[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    struct group_name group, name;
    uint64_t seed = 1;

    group_name_of_descriptor("/job9/halo-Qk3xZp.dat", &group);
    for (int i = 0; i < 20000; i++) {
        char path[] = "/job9/halo-XXXXXX.dat";
        for (int j = 0; j < 6; j++)
            path[strlen("/job9/halo-") + j] = alphabet[unit_random(&seed, strlen(alphabet))];
        group_name_of_descriptor(path, &name);
        if (strcmp(name.pattern, group.pattern) != 0 && !group_name_resembles(&name, &group))
            ck_abort_msg("%s stands alone", path);
    }
    group_name_of_descriptor("/job9/mesh-coarse.dat", &name);
    ck_assert(!group_name_resembles(&name, &group));
}

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, mappings_fold, 0, COUNT_OF(mappings));
    tcase_add_loop_test(tests, descriptors_fold, 0, COUNT_OF(descriptors));
    tcase_add_test(tests, a_long_path_keeps_its_end);
    tcase_add_test(tests, every_random_suffix_joins_its_group);
}
