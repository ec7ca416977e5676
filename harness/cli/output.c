#include "cli/output.h"

#include "report/report.h"
#include "support/files.h"

#include <errno.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

static bool takes_stdout(const char *json_path)
{
    return json_path && (strcmp(json_path, "-") == 0 || strcmp(json_path, "/dev/stdout") == 0);
}

int output_check(const char *json_path)
{
    return json_path && !takes_stdout(json_path) ? file_check_writable(json_path) : 0;
}

/* Of a file that need not exist yet. */
static const char *full_path(const char *path)
{
    const char *target = pool_keep(path_follow_links(path));
    const char *folder = pool_keep(path_follow_links(pool_keep(path_parent(target))));

    return pool_printf("%s/%s", folder, basename(target));
}

bool output_would_replace(const char *path, const char *input)
{
    struct stat target, source;

    if (!path || !input || takes_stdout(path))
        return false;
    if (stat(path, &target) == 0 && stat(input, &source) == 0)
        return S_ISREG(source.st_mode) && source.st_dev == target.st_dev &&
               source.st_ino == target.st_ino;
    return strcmp(full_path(path), full_path(input)) == 0;
}

int output_check_spares_results(const char *path, struct texts results)
{
    if (text_ends_with(path, ".json"))
        return error_set("%s looks like a result; give the name of the file to write", path);
    FOR_EACH (result, results)
        if (output_would_replace(path, *result))
            return error_set("%s is one of the results, and would be lost", path);
    return output_check(path);
}

int output_json(const struct result_file *file, const char *json_path)
{
    return json_path ? result_file_write(file, takes_stdout(json_path) ? "-" : json_path) : 0;
}

int output_result(const struct result_file *file, const char *json_path)
{
    /* The file first: it must not depend on anyone still reading our output. */
    int written = output_json(file, json_path);
    FILE *stream = takes_stdout(json_path) ? stderr : stdout;

    text_report_print(stream, stderr, file);
    if (!file->scan && !file->sweep)
        ctest_announce(stream, file->run);
    return written;
}

int output_flush(void)
{
    return fflush(stdout) || ferror(stdout) ? error_set_errno("cannot write to standard output")
                                            : 0;
}

void output_error(void)
{
    const char *message = pool_keep(text_printable(error_message()));

    fflush(stdout);
    fprintf(stderr, "memslope: %s\n", message);
}

enum status output_finish(enum status status)
{
    if (status == STATUS_USAGE) {
        output_error();
        return status;
    }
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;

    /* errno is stale if an earlier write failed, and left nothing for that flush. */
    struct pollfd output = {.fd = STDOUT_FILENO};
    const bool reader_left = poll(&output, 1, 0) == 1 && output.revents & (POLLERR | POLLHUP);
    error_set("cannot write to standard output: %s",
              reader_left ? "its reader has closed the pipe" : strerror(errno));
    output_error();
    return status == STATUS_PASS && !reader_left ? STATUS_USAGE : status;
}
