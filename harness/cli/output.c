#include "cli/output.h"

#include "report/data/data.h"
#include "report/text_report.h"
#include "report/text_sites.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json.h"
#include "support/memory.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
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

/* Of a file that need not exist yet. The caller frees it. */
static char *full_path(const char *path)
{
    char *target = path_follow_links(path), *parent = path_parent(target);
    char *folder = path_follow_links(parent), *full = xasprintf("%s/%s", folder, basename(target));

    free(folder);
    free(parent);
    free(target);
    return full;
}

bool output_would_replace(const char *path, const char *input)
{
    struct stat target, source;

    if (!path || !input || takes_stdout(path))
        return false;
    if (stat(path, &target) == 0 && stat(input, &source) == 0)
        return S_ISREG(source.st_mode) && source.st_dev == target.st_dev &&
               source.st_ino == target.st_ino;

    char *written = full_path(path), *read = full_path(input);
    const bool same = strcmp(written, read) == 0;
    free(read);
    free(written);
    return same;
}

int output_check_spares_results(const char *path, const struct string_list *results)
{
    if (text_ends_with(path, ".json"))
        return error_set("%s looks like a result; give the name of the file to write", path);
    for (size_t i = 0; i < results->count; i++)
        if (output_would_replace(path, results->items[i]))
            return error_set("%s is one of the results, and would be lost", path);
    return output_check(path);
}

int output_json(const json_t *result, const char *json_path)
{
    return json_path ? json_write(result, takes_stdout(json_path) ? "-" : json_path) : 0;
}

int output_result(const json_t *result, const char *json_path)
{
    /* The file first: it must not depend on anyone still reading our output. */
    int written = output_json(result, json_path);
    struct terminal report = terminal_open(takes_stdout(json_path) ? stderr : stdout);
    struct terminal errors = terminal_open(stderr);

    text_allocations(&report, result);
    text_report_headline(json_text_is(result, "verdict", "failed") ? &errors : &report, result);
    text_report_body(&report, result);
    ctest_announce(report.stream, result);
    return written;
}

void output_error(void)
{
    char *message = text_printable(error_message());

    fflush(stdout);
    fprintf(stderr, "memslope: %s\n", message);
    free(message);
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
