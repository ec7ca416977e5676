#include "sweep/gather.h"

#include "compile/languages.h"
#include "launch/tool.h"
#include "support/files.h"
#include "support/map.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

bool ctest_request_filters(const struct ctest_request *request)
{
    return request->include || request->exclude || request->labels.count ||
           request->excluded_labels.count;
}

static bool is_build_folder(const char *folder)
{
    return access(pool_printf("%s/CTestTestfile.cmake", folder), R_OK) == 0;
}

/* Tests of different folders may have one name. */
static void tell_apart(struct suite suite)
{
    struct map copies = {0};

    FOR_EACH (test, suite) {
        const char *name = test->name;
        size_t *count = map_get(&copies, map_mix_text(0, name));

        while (count && map_get(&copies, map_mix_text(0, test->name)))
            test->name = pool_printf("%s (%zu)", name, ++*count);
        map_put(&copies, map_mix_text(0, test->name), POOL_NEW(size_t, 1));
    }
    map_free(&copies, NULL);
}

static void add_option(struct texts *words, const char *option, const char *value)
{
    if (value)
        texts_add_all(words, TEXTS_OF(option, value));
}

static struct texts listing_command(const struct ctest_request *request)
{
    struct texts words = TEXTS_OF("ctest", "--show-only=json-v1");

    add_option(&words, "-C", request->configuration);
    add_option(&words, "-R", request->include);
    add_option(&words, "-E", request->exclude);
    FOR_EACH (label, request->labels)
        add_option(&words, "-L", *label);
    FOR_EACH (label, request->excluded_labels)
        add_option(&words, "-LE", *label);
    return words;
}

/* Before 3.20, CTest takes no folder but the current one. */
static int run_in(const char *folder, struct tool *tool)
{
    const int here = open(".", O_PATH | O_CLOEXEC);
    int result = chdir(folder) == 0 ? tool_run(tool) : error_set_errno("cannot enter %s", folder);

    if (fchdir(here) != 0)
        result = error_set_errno("cannot return from %s", folder);
    close(here);
    return result;
}

int gather_from_ctest(const struct ctest_request *request, struct suite *suite)
{
    struct tool ctest = {.words = listing_command(request)};

    if (!pool_keep(folder_resolve(request->folder)))
        return error_prefix("--ctest");
    if (!is_build_folder(request->folder))
        return error_set("%s has no CTestTestfile.cmake; give the build folder of a project that "
                         "calls enable_testing()",
                         request->folder);
    if (run_in(request->folder, &ctest) != 0 || !ctest.output)
        return -1;

    /* It warns before the listing, and goes on after a bad pattern as if that matched nothing. */
    const char *listing = *ctest.output == '{' ? ctest.output : strstr(ctest.output, "\n{");
    if (text_starts_with(ctest.output, "RegularExpression"))
        return error_set("ctest refuses a pattern of -R, -E or -L: %.*s",
                         (int)strcspn(ctest.output, "\n"), ctest.output);
    if (ctest.status != 0 || !listing)
        return error_set("ctest, which must be 3.14 or newer, cannot list the tests of %s: %s",
                         request->folder, tool_telling_line(ctest.output));
    if (suite_read_listing(listing, suite) != 0)
        return error_prefix("cannot read ctest's list of the tests of %s", request->folder);
    if (suite->count == 0)
        return error_set(ctest_request_filters(request) ? "no test of %s matches"
                                                        : "%s has no tests",
                         request->folder);
    tell_apart(*suite);
    return 0;
}

static int add_program(struct suite *suite, const char *path)
{
    const bool is_here = access(path, F_OK) == 0;
    const char *program = is_here && !strchr(path, '/') ? pool_printf("./%s", path) : path;

    if (language_of(path) && !language_is(path, LANGUAGE_PYTHON))
        return error_set("%s is a source file; compile it first, or try: memslope run --repeat %s",
                         path, path);
    if (!pool_keep(path_find_program(program)) || (is_here && access(path, X_OK) != 0))
        return error_set(is_here ? "%s is not executable" : "there is no program %s", path);
    *LIST_PUSH(*suite) = (struct suite_test){basename(path), .command = TEXTS_OF(program)};
    return 0;
}

int gather_programs(struct texts paths, struct suite *suite)
{
    struct stat status;

    *suite = (struct suite){0};
    FOR_EACH (path, paths) {
        const bool is_folder = stat(*path, &status) == 0 && S_ISDIR(status.st_mode);
        if (!is_folder && add_program(suite, *path) != 0) /* a wildcard brings folders along */
            return -1;
    }
    if (paths.count == 0)
        return error_set("no tests to sweep; try: memslope sweep --ctest build");
    if (suite->count == 0)
        return error_set(is_build_folder(paths.items[0])
                             ? "%s is a folder; try: memslope sweep --ctest %s"
                             : "%s is a folder; name its programs, as in: memslope sweep %s/test_*",
                         paths.items[0], paths.items[0]);
    tell_apart(*suite);
    return 0;
}
