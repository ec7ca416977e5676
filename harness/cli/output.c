#include "cli/output.h"

#include "report/data/data.h"
#include "report/text_report.h"
#include "report/text_sites.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json.h"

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

int output_check_spares_results(const char *path, const struct string_list *results)
{
    struct stat target, input;

    if (text_ends_with(path, ".json"))
        return error_set("%s looks like a result; give the name of the file to write", path);
    for (size_t i = 0; i < results->count && stat(path, &target) == 0; i++)
        if (stat(results->items[i], &input) == 0 && S_ISREG(input.st_mode) &&
            input.st_dev == target.st_dev && input.st_ino == target.st_ino)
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
