/* For the fuzz targets that end in a result. */
#ifndef MEMSLOPE_FUZZ_REPORT_H
#define MEMSLOPE_FUZZ_REPORT_H

#include "fuzz.h"

#include "report/report.h"

/* Draws the text report, and throws it away. */
static inline void fuzz_report(const struct result *result)
{
    FILE *stream = fopen("/dev/null", "we");
    FUZZ_REQUIRE(stream);

    text_report_print(stream, stream, &(struct result_file){"", .run = result});
    fclose(stream);
}

#endif
