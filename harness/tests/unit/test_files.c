#include "scratch.h"
#include "support/error.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

static void assert_content(const char *path, size_t max_size, const char *expected)
{
    char *content = file_read(path, max_size, NULL);

    ck_assert_str_eq(content ? content : error_message(), expected);
    free(content);
}

static size_t files_here(void)
{
    struct string_list paths = {0};

    ck_assert_int_eq(folder_list(".", "", &paths), 0);
    const size_t count = paths.count;
    string_list_free(&paths);
    return count;
}

START_TEST(what_is_too_large_or_no_file_is_refused)
{
    ck_assert_int_eq(file_replace("f", "12345", 5), 0);
    assert_content("f", 5, "12345");
    assert_content("f", 4, "f is over the limit of 4 B");
    assert_content("/dev/zero", 1 << 20, "/dev/zero is over the limit of 1 MiB");
    assert_content(".", 1 << 20, "cannot read .: Is a directory");
    assert_content("/dev/null", 9, "");
}
END_TEST

START_TEST(a_pipe_that_nothing_writes_to_is_refused)
{
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    assert_content("pipe", 9, "cannot read pipe: nothing writes to this pipe");
}
END_TEST

START_TEST(a_pipe_is_read_to_its_end)
{
    enum { SIZE = 1 << 20 }; /* more than a pipe holds, so the reader must wait for the rest */
    static char sent[SIZE];
    size_t size = 0;

    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    const int writer = open("pipe", O_RDWR);
    if (fork() == 0)
        _exit(write(writer, sent, SIZE) != SIZE);
    close(writer);
    free(file_read("pipe", SIZE, &size));
    ck_assert_uint_eq(size, SIZE);
    wait(NULL);
}
END_TEST

START_TEST(a_write_that_fails_leaves_the_old_file_and_no_draft)
{
    static char large[1 << 20];
    struct rlimit usual;

    ck_assert_int_eq(file_replace("f", "old", 3), 0);
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof large / 2, usual.rlim_max});
    const int result = file_replace("f", large, sizeof large);
    setrlimit(RLIMIT_FSIZE, &usual);

    ck_assert_int_eq(result, -1);
    ck_assert_str_eq(error_message(), "cannot write f: File too large");
    assert_content("f", 9, "old");
    ck_assert_uint_eq(files_here(), 1);
}
END_TEST

START_TEST(a_new_file_follows_the_umask_and_a_scratch_folder_is_private)
{
    struct stat status;

    umask(027);
    ck_assert(file_replace("f", "", 0) == 0 && stat("f", &status) == 0);
    ck_assert_int_eq(status.st_mode & 0777, 0640);
    ck_assert_int_eq(stat(scratch, &status), 0);
    ck_assert_int_eq(status.st_mode & 0777, 0700);
}
END_TEST

START_TEST(a_path_that_cannot_be_written_is_known_beforehand)
{
    ck_assert(symlink("loop", "loop") == 0 && symlink("nowhere/f", "dangling") == 0);
    ck_assert_int_eq(file_replace("f", "", 0), 0);
    ck_assert_int_eq(file_check_writable("new"), 0);
    ck_assert_int_eq(file_check_writable("new/"), -1);
    ck_assert_int_eq(file_check_writable("loop"), -1);
    ck_assert_int_eq(file_check_writable("dangling"), -1);
    ck_assert_int_eq(file_check_writable("f/below"), -1);
    ck_assert_int_eq(file_check_writable("/proc/new"), -1);
    ck_assert_uint_eq(files_here(), 3);
}
END_TEST

START_TEST(read_only_folders_are_removed_and_links_not_followed)
{
    ck_assert(mkdir("kept", 0700) == 0 && file_replace("kept/f", "kept", 4) == 0);
    ck_assert(mkdir("a", 0700) == 0 && mkdir("a/b", 0700) == 0 &&
              symlink("../../kept", "a/b/l") == 0);
    ck_assert(chmod("a/b", 0500) == 0 && chmod("a", 0500) == 0);
    folder_remove("a");
    ck_assert_uint_eq(files_here(), 1);
    assert_content("kept/f", 9, "kept");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, scratch_enter, scratch_leave);
    tcase_add_test(tests, what_is_too_large_or_no_file_is_refused);
    tcase_add_test(tests, a_pipe_that_nothing_writes_to_is_refused);
    tcase_add_test(tests, a_pipe_is_read_to_its_end);
    tcase_add_test(tests, a_write_that_fails_leaves_the_old_file_and_no_draft);
    tcase_add_test(tests, a_new_file_follows_the_umask_and_a_scratch_folder_is_private);
    tcase_add_test(tests, a_path_that_cannot_be_written_is_known_beforehand);
    tcase_add_test(tests, read_only_folders_are_removed_and_links_not_followed);
}
