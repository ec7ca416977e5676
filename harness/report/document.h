/*
 * A report before it is drawn. sections/ write it, and render/ draws it for one medium. It lives in
 * the pool, and borrows the texts that are not given as formats.
 */
#ifndef MEMSLOPE_DOCUMENT_H
#define MEMSLOPE_DOCUMENT_H

#include "model/verdict.h"
#include "support/pool.h"

enum medium { MEDIUM_TERMINAL, MEDIUM_HTML, MEDIUM_MARKDOWN };
enum tone { TONE_PLAIN, TONE_GOOD, TONE_BAD, TONE_UNSURE, TONE_STRONG, TONE_FAINT };

enum tone tone_of_verdict(enum verdict verdict);
enum tone tone_of_outcome(enum outcome outcome);

/* ---- Tables ---- */

enum alignment { ALIGN_LEFT, ALIGN_RIGHT };

struct table_cell {
    const char *text;
    enum alignment alignment;
    enum tone tone;
};

struct table_row {
    LIST_OF(struct table_cell);
};

/* The first row is the heading. Zeroed is empty. */
struct table {
    LIST_OF(struct table_row);
};

/* TABLE_ROW starts a row with these plain texts. The others add to the last row. */
#define TABLE_ROW(table, ...)                                                                      \
    table_add_all(LIST_PUSH(*(table)), ALIGN_LEFT, (const char *[]){__VA_ARGS__, NULL})
#define TABLE_NUMBERS(table, ...)                                                                  \
    table_add_all(&(table)->items[(table)->count - 1], ALIGN_RIGHT,                                \
                  (const char *[]){__VA_ARGS__, NULL})
void table_add(struct table *table, enum alignment alignment, enum tone tone, const char *text);
void table_add_verdict(struct table *table, enum verdict verdict);
void table_add_all(struct table_row *row, enum alignment alignment, const char *const *texts);

size_t table_column_count(const struct table *table);

/* ---- Blocks ---- */

enum block_kind {
    BLOCK_HEADING,   /* a terminal leaves it out */
    BLOCK_PARAGRAPH, /* a terminal indents and wraps it, and only a page shows its tone */
    BLOCK_LINE,      /* on a terminal, toned spans that never wrap; on a page, a plain paragraph */
    BLOCK_ASIDE,     /* likewise, all faint */
    BLOCK_LIST,
    BLOCK_TABLE,
    BLOCK_FIGURE, /* Markdown leaves it out, and a terminal can plot only a series */

    /* A terminal leaves these out. */
    BLOCK_CODE,
    BLOCK_FOLD,    /* hidden until the reader opens it */
    BLOCK_GALLERY, /* small figures, side by side */
};

struct span {
    enum tone tone;
    const char *text;
};

struct block {
    enum block_kind kind;
    const char *text; /* a figure's caption, a fold's title, or all of a line's spans */
    enum tone tone;
    int depth;   /* a heading's level, or how many steps a line is indented */
    bool spaced; /* on a terminal, an empty line comes first */
    union {
        struct {
            LIST_OF(struct span);
        } spans;
        struct texts list;
        struct table *table;
        const struct chart *chart;
        const char *language;
        struct document *inner;
    };
};

struct document {
    enum medium medium;
    int level;   /* of the next headings */
    bool ascii;  /* the reader's terminal shows nothing else */
    bool spaced; /* the next block is */
    LIST_OF(struct block);
};

#define TAKES_FORMAT(index) PRINTF_LIKE(index, (index) + 1)

void document_heading(struct document *document, const char *format, ...) TAKES_FORMAT(2);
void document_aside(struct document *document, const char *format, ...) TAKES_FORMAT(2);

/* An empty one is left out. */
void document_paragraph(struct document *document, enum tone tone, const char *format, ...)
    TAKES_FORMAT(3);
void document_paragraphs(struct document *document, enum tone tone, struct texts texts);

/* The first starts a line, and the second adds to it. */
void document_line(struct document *document, int depth, enum tone tone, const char *format, ...)
    TAKES_FORMAT(4);
void document_span(struct document *document, enum tone tone, const char *format, ...)
    TAKES_FORMAT(3);

/* These two add nothing if there are no texts. */
void document_list(struct document *document, struct texts items);
void document_code(struct document *document, const char *language, struct texts lines);

void document_figure(struct document *document, const char *caption, const struct chart *chart);

/* Each returns what is to be filled. */
struct table *document_table(struct document *document);
struct document *document_fold(struct document *document, const char *title);
struct document *document_gallery(struct document *document);

/* On a terminal, sets the next block apart. Tables and figures always are. */
void document_gap(struct document *document);

#endif
