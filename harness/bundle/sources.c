/*
 * A header keeps its path: beside the source, or under include/ if -I found it. One whose path
 * could lead out of the bundle moves to the top, and the lines that include it are changed.
 */
#include "bundle/sources.h"

#include "support/buffer.h"
#include "support/json.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

enum { LOCAL, SEARCHED, KINDS };

static const struct {
    const char *member, *folder;
} kinds[KINDS] = {[LOCAL] = {"headers", ""}, [SEARCHED] = {"searched_headers", "include/"}};

/* A packed file, whose text is written once every header has its place. */
struct code {
    size_t file; /* in the contents */
    int kind;
    const char *name, *text; /* in the result */
};

struct layout {
    struct contents *contents;
    struct code *codes;
    size_t code_count;
    json_t *moved[KINDS]; /* new names, by the names in the result */
    json_t *by_content;   /* new names, by content: two paths may lead to one header */
};

static bool must_move(const char *name)
{
    return *name == '/' || strstr(name, "..") || !*basename(name);
}

static const char *pack(struct layout *layout, const char *place, const char *purpose,
                        struct code code)
{
    code.file = layout->contents->count;
    *ARRAY_PUSH(layout->codes, layout->code_count) = code;
    return contents_add(layout->contents, place, NULL, purpose)->name;
}

static void pack_header(struct layout *layout, struct code header)
{
    static const char purpose[] = "a header that it includes";
    const bool moves = must_move(header.name);
    char *place = moves ? contents_plain_name(basename(header.name))
                        : xasprintf("%s%s", kinds[header.kind].folder, header.name);
    char *content = xasprintf("%s/%s", place, header.text);

    /* The marks must be those of the meter, whichever memslope.h the source had. */
    const bool is_marks = strcmp(place, "memslope.h") == 0;
    if (!json_object_get(layout->by_content, content)) {
        const bool is_packed = contents_has(layout->contents, place) && (is_marks || !moves);
        json_object_set_new(layout->by_content, content,
                            json_string(is_packed ? place : pack(layout, place, purpose, header)));
    }
    if (moves)
        json_object_set(layout->moved[header.kind], header.name,
                        json_object_get(layout->by_content, content));
    free(content);
    free(place);
}

static void pack_headers(struct layout *layout, const json_t *source, bool moving)
{
    const char *name;
    json_t *text;

    for (int kind = 0; kind < KINDS; kind++)
        json_object_foreach (json_object_get(source, kinds[kind].member), name, text)
            if (must_move(name) == moving)
                pack_header(layout, (struct code){0, kind, name, json_string_value(text)});
}

/* The new name of what the code includes by this name, or "" if it has not moved. */
static const char *moved_to(const struct layout *layout, const struct code *code,
                            const char *included)
{
    const int folder_length = (int)(basename(code->name) - code->name);
    char *beside = xasprintf("%.*s%s", folder_length, code->name, included);
    const char *place = json_text_at(layout->moved[code->kind], beside);

    free(beside);
    return *place ? place : json_text_at(layout->moved[SEARCHED], included);
}

static char *with_new_names(const struct layout *layout, const struct code *code)
{
    const char *text = code->text;
    struct buffer changed;
    FILE *stream = buffer_open(&changed);

    for (const char *at; (at = strstr(text, "include"));) {
        at += strlen("include");
        at += strspn(at, " \t");

        const bool opens = *at == '"' || *at == '<';
        char *included = xstrndup(at + opens, opens ? strcspn(at + 1, "\"<>\n") : 0);
        const char *place = *included ? moved_to(layout, code, included) : "";

        fwrite(text, 1, (size_t)(at + opens - text), stream);
        fputs(*place ? place : included, stream);
        text = at + opens + strlen(included);
        free(included);
    }
    fputs(text, stream);
    return buffer_close(&changed);
}

const char *sources_pack(struct contents *contents, const json_t *source)
{
    struct layout layout = {contents, .moved = {json_object(), json_object()},
                            .by_content = json_object()};
    char *wanted = contents_plain_name(json_text_at(source, "name"));
    const char *name = pack(&layout, wanted, "the reproducer",
                            (struct code){0, LOCAL, "", json_text_at(source, "text")});

    pack_headers(&layout, source, false); /* these have the first choice of names */
    pack_headers(&layout, source, true);
    for (size_t i = 0; i < layout.code_count; i++)
        contents->files[layout.codes[i].file].text = with_new_names(&layout, &layout.codes[i]);
    for (int kind = 0; kind < KINDS; kind++)
        json_decref(layout.moved[kind]);
    json_decref(layout.by_content);
    free(layout.codes);
    free(wanted);
    return name;
}
