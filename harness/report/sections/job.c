/* A job's stages, and how to measure it more exactly. */
#include "report/words/job.h"
#include "model/result_job.h"
#include "report/escape.h"
#include "report/sections/sections.h"
#include "report/words/sites.h"
#include "report/words/verdict.h"

/* "solve (model.py:31)", or where the program's own line is not known, the library's function. */
static const char *site_text(const struct result_site *site)
{
    if (!site)
        return "";
    if (*site->branch)
        return site_function_text(site->branch);
    if (site->caller && *site->caller->function)
        return site_frame_text(site->caller);
    return *site->entry ? site_function_text(site->entry) : site_library_text(site->library);
}

void section_stages(struct document *document, const struct result *result)
{
    if (result->stages.count < 2)
        return;

    struct table *table = document_table(document);
    TABLE_ROW(table, "stage", "verdict");
    TABLE_NUMBERS(table, "per second", pool_printf("%s at end", result->stages.items[0].metric));
    table_add(table, ALIGN_LEFT, TONE_PLAIN, "top site");
    FOR_EACH (stage, result->stages) {
        TABLE_ROW(table,
                  pool_printf("%s to %s", job_time_text(stage->from), job_time_text(stage->to)));
        table_add_verdict(table, stage->verdict);
        TABLE_NUMBERS(table, sentence_amount("bytes", stage->slope),
                      sentence_amount("bytes", stage->level));
        table_add(table, ALIGN_LEFT, TONE_PLAIN, site_text(stage->site));
    }
}

void section_exact_measurement(struct document *document, const struct result *result)
{
    if (!result->job || !*result->job->tick_on)
        return;

    struct texts words = TEXTS_OF("memslope", "run", "--tick-on", result->job->tick_on);
    if (result->environment.launcher.count > 0)
        texts_add_all(&words,
                      TEXTS_OF("--launcher", escape_shell_words(result->environment.launcher)));
    texts_add(&words, "--");
    texts_add_all(&words, result->command);
    document_gap(document);
    document_paragraph(
        document, TONE_PLAIN,
        "It calls %s regularly. This measures its growth for each call, to the byte:",
        result->job->tick_on);
    if (document->medium == MEDIUM_TERMINAL)
        document_line(document, 2, TONE_PLAIN, "%s", escape_shell_words(words));
    else
        document_code(document, "sh", TEXTS_OF(escape_shell_words(words)));
}
