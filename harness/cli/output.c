#include "cli/output.h"

#include "report/text_report.h"
#include "report/text_sites.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json.h"

#include <stdlib.h>
#include <string.h>

static bool takes_stdout(const char *json_path)
{
    return json_path && (strcmp(json_path, "-") == 0 || strcmp(json_path, "/dev/stdout") == 0);
}

int output_check(const char *json_path)
{
    return json_path && !takes_stdout(json_path) ? file_check_writable(json_path) : 0;
}

int output_result(const json_t *result, const char *json_path)
{
    /* The file first: it must not depend on anyone still reading our output. */
    int written = json_path ? json_write(result, takes_stdout(json_path) ? "-" : json_path) : 0;
    struct terminal report = terminal_open(takes_stdout(json_path) ? stderr : stdout);
    struct terminal errors = terminal_open(stderr);

    text_allocations(&report, result);
    text_report_headline(json_text_is(result, "verdict", "failed") ? &errors : &report, result);
    text_report_body(&report, result);
    return written;
}

void output_error(void)
{
    char *message = text_printable(error_message());

    fflush(stdout);
    fprintf(stderr, "memslope: %s\n", message);
    free(message);
}
