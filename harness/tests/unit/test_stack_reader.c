#include "analysis/sites/stack_set.h"
#include "record/stack_reader.h"
#include "support/error.h"
#include "support/memory.h"
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Every number here fits one byte. A signed one is doubled, and odd if it is negative. */
// clang-format off
static const uint8_t ENTRIES[] = {
    STACK_ENTRY_MODULE, 1, 2, '/', 'a', 2, 0xab, 0x01,
    STACK_ENTRY_MODULE, 0, 2, '/', 'b', 0,
    STACK_ENTRY_MODULE, 1, 2, '/', 'a', 2, 0xab, 0x01,
    STACK_ENTRY_METRIC, 4, 'h', 'e', 'a', 'p',
    STACK_ENTRY_STACK, 1, 0, 3, 2, 16, 0, 32, 3, 48,
    STACK_ENTRY_CHANGE, 1, 2 * 5,
    STACK_ENTRY_START,
    STACK_ENTRY_CHECKPOINT, 1,
    STACK_ENTRY_ALLOCATION, ALLOCATION_SHARED, 100, 2, 1, 1, 's',
    STACK_ENTRY_STACK, 1, 0, 0,
    STACK_ENTRY_CHANGE, 1, 2 * 10,
    STACK_ENTRY_CHANGE, 2, 2 * 7,
    STACK_ENTRY_CHECKPOINT, 4,
    STACK_ENTRY_CHECKPOINT, 9,
    STACK_ENTRY_CHANGE, 1, 2 * 15 - 1,
    STACK_ENTRY_DROPPED, 3,
    STACK_ENTRY_EXIT,
};
// clang-format on

enum { MAGIC_SIZE = sizeof STACK_RECORD_MAGIC - 1, FILE_SIZE = MAGIC_SIZE + sizeof ENTRIES };

static uint8_t bytes[FILE_SIZE];

static void restore_bytes(void)
{
    memcpy(bytes, STACK_RECORD_MAGIC, MAGIC_SIZE);
    memcpy(bytes + MAGIC_SIZE, ENTRIES, sizeof ENTRIES);
}

static int read_bytes(size_t size, struct stack_record *record)
{
    const int fd = memfd_create("stacks", 0);
    char *path = xasprintf("/proc/self/fd/%d", fd);

    ck_assert_int_eq(write(fd, bytes, size), size);
    const int status = stack_record_read(path, record);
    free(path);
    close(fd);
    return status;
}

START_TEST(reads_levels_frames_and_the_log)
{
    struct stack_record record;
    static struct sketch sketch;

    ck_assert_int_eq(read_bytes(FILE_SIZE, &record), 0);
    ck_assert(record.exited && !record.cut_short && !record.overflowed);
    ck_assert_int_eq(record.module_count, 2);
    ck_assert_str_eq(record.modules[0].build_id, "ab01");
    ck_assert_ptr_null(record.modules[1].build_id);

    const struct stack *stack = &record.stacks[0];
    ck_assert_str_eq(stack->metric, "heap");
    ck_assert(stack->frames[0].module == 1 && stack->frames[1].module == STACK_NO_MODULE);
    ck_assert(stack->frames[2].module == 0 && stack->frames[2].address == 48);
    ck_assert(stack->before == 5 && stack->last == 15 && stack->at_exit == 0);
    ck_assert_int_eq(record.stacks[1].at_exit, 7);

    ck_assert_int_eq(record.checkpoint_count, 3);
    struct stack_set heap = stack_set_of_metric(&record, "heap");
    stack_set_sketch(&heap, &sketch);
    free(heap.stacks);
    ck_assert(sketch.before == 5 && sketch.points[0].value == 5 && sketch.points[1].value == 22);
    ck_assert(sketch.count == 3 && sketch.last.iteration == 9 && sketch.last.value == 22);

    ck_assert_ptr_eq(record.allocations[0].stack, stack);
    ck_assert_str_eq(record.allocations[0].name, "s");
    ck_assert_int_eq(record.allocations_dropped, 3);
    stack_record_free(&record);
}
END_TEST

START_TEST(every_prefix_holds_whole_checkpoints_only)
{
    for (size_t size = 0; size < FILE_SIZE; size++) {
        struct stack_record record;
        int64_t total = 0;

        ck_assert_int_eq(read_bytes(size, &record), 0);
        ck_assert(!record.exited);
        for (size_t i = 0; i < record.stack_count; i++)
            total += record.stacks[i].last;
        ck_assert(record.checkpoint_count < 2 ? total <= 5 : total == 22);
        ck_assert(size < FILE_SIZE - 1 || record.cut_short);
        stack_record_free(&record);
    }
}
END_TEST

static void check_references(const struct stack_record *record)
{
    for (const struct stack *stack = record->stacks; stack < record->stacks + record->stack_count;
         stack++) {
        for (size_t i = 0; i < stack->frame_count; i++)
            ck_assert(stack->frames[i].module == STACK_NO_MODULE ||
                      stack->frames[i].module < record->module_count);
        for (size_t i = 0; i < stack->change_count; i++)
            ck_assert_uint_lt(stack->changes[i].checkpoint, record->checkpoint_count);
    }
    for (size_t i = 1; i < record->checkpoint_count; i++)
        ck_assert_int_gt(record->checkpoints[i], record->checkpoints[i - 1]);
}

START_TEST(damage_gives_an_error_or_a_consistent_record)
{
    uint64_t seed = 1;
    int errors = 0;

    for (int round = 0; round < 3000; round++) {
        struct stack_record record;

        restore_bytes();
        for (int i = 0; i <= round % 3; i++)
            bytes[MAGIC_SIZE + unit_random(&seed, sizeof ENTRIES)] =
                (uint8_t)unit_random(&seed, round % 2 ? 256 : 12);
        if (read_bytes(FILE_SIZE, &record) == 0) {
            check_references(&record);
            stack_record_free(&record);
        } else {
            ck_assert_ptr_nonnull(strstr(error_message(), "is damaged at byte"));
            errors++;
        }
    }
    ck_assert_int_gt(errors, 1000);
}
END_TEST

START_TEST(other_files_are_refused)
{
    struct stack_record record;

    bytes[MAGIC_SIZE - 2] = '9';
    ck_assert_int_eq(read_bytes(FILE_SIZE, &record), -1);
    ck_assert_ptr_nonnull(strstr(error_message(), "not a stack record of this version"));
    ck_assert_int_eq(stack_record_read("/nonexistent/0.stacks", &record), -1);
    ck_assert_ptr_nonnull(strstr(error_message(), "/nonexistent/0.stacks"));
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, restore_bytes, NULL);
    tcase_add_test(tests, reads_levels_frames_and_the_log);
    tcase_add_test(tests, every_prefix_holds_whole_checkpoints_only);
    tcase_add_test(tests, damage_gives_an_error_or_a_consistent_record);
    tcase_add_test(tests, other_files_are_refused);
}
