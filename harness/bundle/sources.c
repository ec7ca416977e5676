/*
 * A header keeps its path: beside the source, or under include/ if -I found it. One whose path
 * could lead out of the bundle moves to the top, and the lines that include it are changed.
 */
#include "bundle/sources.h"

#include "support/buffer.h"

enum { LOCAL, SEARCHED, KINDS };

/* A packed file, whose text is written once every header has its place. */
struct code {
    size_t file; /* in the contents */
    int kind;
    const char *name, *text; /* in the result */
};

struct packing {
    struct contents *contents;
    struct {
        LIST_OF(struct code);
    } codes;
    struct map *moved[KINDS]; /* new names, by the names in the result */
    struct map *by_content;   /* new names, by content: two paths may lead to one header */
};

static bool must_move(const char *name)
{
    return *name == '/' || strstr(name, "..") || !*basename(name);
}

static const char *pack(struct packing *packing, const char *place, const char *purpose,
                        struct code code)
{
    code.file = packing->contents->count;
    *LIST_PUSH(packing->codes) = code;
    return contents_add(packing->contents, place, NULL, purpose)->name;
}

static void pack_header(struct packing *packing, struct code header)
{
    const bool moves = must_move(header.name);
    const char *place =
        moves ? contents_plain_name(basename(header.name))
              : pool_printf("%s%s", header.kind == SEARCHED ? "include/" : "", header.name);
    const char *content = pool_printf("%s/%s", place, header.text);

    /* The marks must be those of the meter, whichever memslope.h the source had. */
    const bool is_marks = strcmp(place, "memslope.h") == 0 || strcmp(place, "memslope.f90") == 0;
    const bool is_packed = lookup_get(packing->contents->names, place) && (is_marks || !moves);
    if (!lookup_get(packing->by_content, content))
        lookup_add(packing->by_content, content,
                   is_packed ? place
                             : pack(packing, place, "a file that it includes or imports", header));
    if (moves)
        lookup_add(packing->moved[header.kind], header.name,
                   lookup_get(packing->by_content, content));
}

static void pack_headers(struct packing *packing, const struct result_source *source, bool moving)
{
    const struct named_texts headers[KINDS] = {source->headers, source->searched_headers};

    for (int kind = 0; kind < KINDS; kind++)
        FOR_EACH (header, headers[kind])
            if (must_move(header->name) == moving)
                pack_header(packing, (struct code){0, kind, header->name, header->text});
}

/* What the code must include in place of this name. */
static const char *new_name(const struct packing *packing, const struct code *code,
                            const char *included)
{
    const int folder_length = (int)(basename(code->name) - code->name);
    const char *beside = pool_printf("%.*s%s", folder_length, code->name, included);
    const char *place = lookup_get(packing->moved[code->kind], beside);

    place = place ? place : lookup_get(packing->moved[SEARCHED], included);
    return place ? place : included;
}

static const char *with_new_names(const struct packing *packing, const struct code *code)
{
    const char *text = code->text;
    struct buffer changed;
    FILE *stream = buffer_open(&changed);

    for (const char *at; (at = strstr(text, "include"));) {
        at += strlen("include");
        at += strspn(at, " \t");

        const bool opens = *at == '"' || *at == '<';
        const int length = opens ? (int)strcspn(at + 1, "\"<>\n") : 0;

        fwrite(text, 1, (size_t)(at + opens - text), stream);
        if (length > 0)
            fputs(new_name(packing, code, pool_printf("%.*s", length, at + 1)), stream);
        text = at + opens + length;
    }
    fputs(text, stream);
    return pool_keep(buffer_close(&changed));
}

const char *sources_pack(struct contents *contents, const struct result_source *source)
{
    struct packing packing = {contents, .moved = {lookup_new(), lookup_new()},
                              .by_content = lookup_new()};
    const char *name = pack(&packing, contents_plain_name(source->name), "the reproducer",
                            (struct code){0, LOCAL, "", source->text});

    pack_headers(&packing, source, false); /* these have the first choice of names */
    pack_headers(&packing, source, true);
    FOR_EACH (code, packing.codes)
        contents->items[code->file].text = with_new_names(&packing, code);
    return name;
}
