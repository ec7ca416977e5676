/* For the fuzz targets that end in a result. */
#ifndef MEMSLOPE_FUZZ_REPORT_H
#define MEMSLOPE_FUZZ_REPORT_H

#include "fuzz.h"

#include "report/text_report.h"
#include "report/text_sites.h"

/* Draws the text report, and throws it away. */
static inline void fuzz_report(const json_t *result)
{
    FILE *stream = fopen("/dev/null", "we");
    FUZZ_REQUIRE(stream);

    const struct terminal terminal = terminal_open(stream);
    text_allocations(&terminal, result);
    text_report_headline(&terminal, result);
    text_report_body(&terminal, result);
    fclose(stream);
}

#endif
