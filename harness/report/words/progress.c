#include "report/words/progress.h"

#include "model/result_job.h"
#include "support/units.h"

const char *progress_clock(double seconds)
{
    const long whole = (long)seconds, minutes = whole / 60;

    return minutes < 60 ? pool_printf("%ld:%02ld", minutes, whole % 60)
                        : pool_printf("%ld:%02ld:%02ld", minutes / 60, minutes % 60, whole % 60);
}

const char *progress_status(const struct result *result)
{
    const struct result_forecast *forecast = result->forecast;
    struct texts parts = {0};

    if (forecast)
        texts_add(&parts, "%s now", format_bytes(forecast->used).text);
    if (result->peak)
        texts_add(&parts, "peak %s allocated", format_bytes(result->peak->bytes).text);
    if (result->verdict != VERDICT_GROWING)
        texts_add(&parts, verdict_passes(result->verdict) ? "not growing" : "no verdict yet");
    else if (forecast && forecast->slope > 0)
        texts_add(&parts, "growing %s/s", format_bytes(forecast->slope).text);
    else
        texts_add(&parts, "growing");
    if (forecast && forecast->seconds.known)
        texts_add(&parts, "%s limit in %s", format_bytes(forecast->limit).text,
                  format_duration(fmax(0, forecast->seconds.value - forecast->at)).text);
    return texts_join(parts, ", ");
}

const char *progress_remark(const struct result *result)
{
    return pool_printf(
        "The job was still running, after %s, when this was written at %s. If the file no longer "
        "changes, memslope was killed along with the job, as when a control group runs out of "
        "memory.",
        format_duration(result->time.launch).text, result->written);
}
