/* A result file, through every report and a bundle. */
#include "bundle/bundle.h"
#include "fuzz.h"
#include "report/report.h"
#include "support/buffer.h"

/* No text of a result may steer a terminal, or open an element of a page. */
static void draw(void (*write)(FILE *, struct result_files), struct result_files files)
{
    struct buffer report;

    write(buffer_open(&report), files);
    pool_keep(buffer_close(&report));
    FUZZ_REQUIRE(strlen(report.text) == report.size && !strchr(report.text, '\033'));
    FUZZ_REQUIRE(write != html_write || !strcasestr(report.text, "<script"));
}

static void pack(struct result_files files)
{
    struct bundle bundle;

    if (bundle_make(&bundle, files, "bug.tar.gz") != 0)
        return;
    FOR_EACH (file, bundle.contents) {
        FUZZ_REQUIRE(*file->name && *file->name != '/' && !strstr(file->name, "../"));
        FUZZ_REQUIRE(file->text);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const writers[])(FILE *, struct result_files) = {
        text_report_write, html_write, markdown_write, csv_write, folded_write, junit_write};
    const char *path = fuzz_file(data, size);
    const size_t mark = pool_mark();
    struct result_file twice[2];

    if (result_file_read(path, twice) == 0) {
        twice[1] = twice[0];
        twice[0].name = "first";
        twice[1].name = "second";
        for (size_t i = 0; i < COUNT_OF(writers); i++)
            draw(writers[i], (struct result_files){twice, .count = 1});
        pack((struct result_files){twice, .count = 1});
        /* Several have a layout of their own. */
        draw(html_write, (struct result_files){twice, .count = 2});
        draw(markdown_write, (struct result_files){twice, .count = 2});
    } else {
        FUZZ_REQUIRE(strstr(error_message(), path));
    }
    pool_release(mark);
    return 0;
}
