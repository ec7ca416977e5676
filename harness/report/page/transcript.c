#include "report/page/transcript.h"

#include "support/buffer.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { LIST_INDENT = 4 };

struct transcript {
    const struct document *document;
    const char *heading; /* until it is written */
    struct buffer printed;
    size_t carried; /* how much of that is in the document */
};

static void begin(struct transcript *transcript)
{
    if (transcript->heading)
        document_heading(transcript->document, "%s", transcript->heading);
    transcript->heading = NULL;
}

static void carry_lines(struct transcript *transcript)
{
    fflush(transcript->printed.stream);

    struct string_list lines = text_lines(transcript->printed.text + transcript->carried);
    struct string_list items = {0};
    for (size_t i = 0; i < lines.count; i++) {
        const size_t indent = strspn(lines.items[i], " ");
        const char *line = lines.items[i] + indent;
        if (!*line)
            continue;
        begin(transcript);
        if (indent >= LIST_INDENT) {
            string_list_add(&items, line);
        } else {
            document_list(transcript->document, &items);
            document_paragraph(transcript->document, TONE_PLAIN, "%s", line);
        }
    }
    document_list(transcript->document, &items);
    string_list_free(&lines);
    transcript->carried = transcript->printed.size;
}

static void carry_table(const struct terminal *terminal, struct table *table)
{
    struct transcript *transcript = terminal->context;

    carry_lines(transcript);
    begin(transcript);
    document_table(transcript->document, table);
}

void transcribe(const struct document *document, const char *heading, text_part *part,
                const json_t *result)
{
    struct transcript transcript = {.document = document, .heading = heading};
    const struct terminal terminal = {.stream = buffer_open(&transcript.printed),
                                      .unicode = true,
                                      .width = SIZE_MAX,
                                      .take_table = carry_table,
                                      .context = &transcript};

    part(&terminal, result);
    carry_lines(&transcript);
    free(buffer_close(&transcript.printed));
}

struct string_list transcript_lines(text_part *part, const json_t *result)
{
    struct buffer printed;
    const struct terminal terminal = {.stream = buffer_open(&printed), .width = SIZE_MAX};
    struct string_list kept = {0};

    part(&terminal, result);

    struct string_list lines = text_lines(buffer_close(&printed));
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i] + strspn(lines.items[i], " ");
        if (*line)
            string_list_add(&kept, line);
    }
    string_list_free(&lines);
    free(printed.text);
    return kept;
}
