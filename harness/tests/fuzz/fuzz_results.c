/* A result file, through every report and a bundle. */
#include "bundle/bundle.h"
#include "fuzz.h"
#include "report/data/data.h"
#include "report/page/pages.h"
#include "model/result_files.h"
#include "report/text_report.h"
#include "support/buffer.h"
#include "support/error.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* No text of a result may steer a terminal, or open an element of a page. */
static void draw(void (*write)(FILE *, const json_t *), const json_t *results)
{
    struct buffer report;

    write(buffer_open(&report), results);
    buffer_close(&report);
    FUZZ_REQUIRE(strlen(report.text) == report.size && !strchr(report.text, '\033'));
    FUZZ_REQUIRE(write != html_write || !strcasestr(report.text, "<script"));
    free(report.text);
}

static void pack(const json_t *results)
{
    struct bundle bundle;

    if (bundle_make(&bundle, results, "bug.tar.gz") == 0) {
        for (size_t i = 0; i < bundle.contents.count; i++) {
            const char *name = bundle.contents.files[i].name;
            FUZZ_REQUIRE(*name && *name != '/' && !strstr(name, "../"));
            FUZZ_REQUIRE(bundle.contents.files[i].text);
        }
    }
    bundle_free(&bundle);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const writers[])(FILE *, const json_t *) = {
        text_report_write, html_write, markdown_write, csv_write, folded_write};
    const char *path = fuzz_file(data, size);
    json_t *result = result_read(path), *results = json_object();

    FUZZ_REQUIRE(result || strstr(error_message(), path));
    if (result) {
        json_object_set(results, "first", result);
        for (size_t i = 0; i < COUNT_OF(writers); i++)
            draw(writers[i], results);
        pack(results);
        json_object_set(results, "second", result); /* several have a layout of their own */
        draw(html_write, results);
        draw(markdown_write, results);
    }
    json_decref(results);
    json_decref(result);
    return 0;
}
