/* Where a sweep keeps each test's result and output, and how far it has come. */
#ifndef MEMSLOPE_SWEEP_FOLDER_H
#define MEMSLOPE_SWEEP_FOLDER_H

struct sweep_folder {
    const char *given, *absolute;
    int lock;
};

/* Of one test. The first two are for people, and the others hold in any working folder. */
struct test_files {
    const char *shown_result, *shown_log;
    const char *result, *log, *step;
};

/* Makes it if need be. Fails if another sweep is using it. */
int sweep_folder_open(struct sweep_folder *folder, const char *path);

struct test_files sweep_folder_files(const struct sweep_folder *folder, const char *test);

/* So that no test is resumed. */
void sweep_folder_clear_steps(const struct sweep_folder *folder);

void sweep_folder_close(const struct sweep_folder *folder);

#endif
