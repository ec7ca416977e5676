/*
 * Includes are found by reading the text, since the preprocessor cannot run before the flags that
 * they lead to are known.
 */
#include "compile/source_file.h"

#include "support/files.h"
#include "support/json.h"
#include "support/memory.h"
#include "support/text_file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_SOURCE = 16 << 20, MAX_NESTING = 16 };

static const char BLANKS[] = " \t";

bool case_file_is_cxx(const char *path)
{
    static const char *const suffixes[] = {".cpp", ".cc", ".cxx", ".C",
                                           ".CPP"}; /* as compilers do */

    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (text_ends_with(path, suffixes[i]))
            return true;
    return false;
}

bool case_file_is_compilable(const char *path)
{
    return text_ends_with(path, ".c") || case_file_is_cxx(path);
}

/* JSON holds only UTF-8, so anything else is taken for Latin-1. */
static json_t *text_json(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;

    char *wide = xcalloc(strlen(text) + 1, 2), *end = wide;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at >= 0x80)
            *end++ = (char)(0xc0 | *at >> 6);
        *end++ = (char)(*at >= 0x80 ? 0x80 | (*at & 0x3f) : *at);
    }
    string = json_string(wide);
    free(wide);
    return string;
}

static char *read_code(const char *path)
{
    size_t size;
    char *text = file_read(path, MAX_SOURCE, &size);

    if (!text || (strlen(text) == size && size > 0))
        return text;
    if (size == 0)
        error_set("%s is empty", path);
    else if (text_is_utf16(text))
        error_set("%s is saved as UTF-16, which compilers do not read; save it as UTF-8", path);
    else
        error_set("%s is not a text file", path);
    free(text);
    return NULL;
}

static char *without_comments(const char *text)
{
    char *code = xstrdup(text + (text_starts_with(text, "\xef\xbb\xbf") ? 3 : 0)), quote = '\0';

    for (char *at = code; *at; at++) {
        size_t length = 0;
        if (quote && *at == '\\' && at[1])
            at++;
        else if (quote && (*at == quote || *at == '\n'))
            quote = '\0';
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else if (!quote && text_starts_with(at, "//"))
            length = strcspn(at, "\r\n");
        else if (!quote && text_starts_with(at, "/*"))
            length = strstr(at + 2, "*/") ? (size_t)(strstr(at + 2, "*/") + 2 - at) : strlen(at);
        memset(at, ' ', length);
    }
    return code;
}

static void note_header(struct case_file *source, const char *name, bool certain)
{
    struct string_list *list = certain ? &source->headers : &source->uncertain;

    if (!string_list_contains(list, name))
        string_list_add(list, name);
}

static void scan_code(struct case_file *source, const char *text, const char *folder, bool certain,
                      int nesting);

/* `folder` is the including file's, relative to the source's. True if the header is there. */
static bool follow_local(struct case_file *source, const char *header, const char *folder,
                         bool certain, int nesting)
{
    char *name = strcmp(folder, ".") ? xasprintf("%s/%s", folder, header) : xstrdup(header);
    char *home = path_parent(source->path), *path = xasprintf("%s/%s", home, name);
    bool seen = json_object_get(source->local_headers, name);
    char *text = seen || nesting >= MAX_NESTING ? NULL : file_read(path, MAX_SOURCE, NULL);
    bool found = seen || text;

    if (text) {
        char *inner = path_parent(name);
        json_object_set_new(source->local_headers, name, text_json(text));
        scan_code(source, text, inner, certain, nesting + 1);
        free(inner);
    }
    free(text);
    free(path);
    free(home);
    free(name);
    return found;
}

static void scan_include(struct case_file *source, const char *rest, const char *folder,
                         bool certain, int nesting)
{
    rest += strspn(rest, BLANKS);
    if (*rest != '<' && *rest != '"')
        return;

    char *header = xstrndup(rest + 1, strcspn(rest + 1, ">\""));
    if (*rest == '<' || !follow_local(source, header, folder, certain, nesting))
        note_header(source, header, certain);
    free(header);
}

static void scan_code(struct case_file *source, const char *text, const char *folder, bool certain,
                      int nesting)
{
    char *code = without_comments(text), *rest;
    int depth = 0, doubt_depth = 0; /* of #if; where what follows stopped being certain */

    for (char *line = strtok_r(code, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        bool sure = certain && !doubt_depth;

        line += strspn(line, BLANKS);
        /* A parallel hdf5.h includes mpi.h, so a program need not. */
        if (strstr(line, "MPI_Init"))
            note_header(source, "mpi.h", sure);
        if (*line != '#')
            continue;
        line += 1 + strspn(line + 1, BLANKS);
        if (text_starts_with(line, "include"))
            scan_include(source, line + strlen("include"), folder, sure, nesting);
        depth += text_starts_with(line, "if");
        /* An #ifndef is nearly always a guard or a default, and taken. */
        if (!doubt_depth && (text_starts_with(line, "el") ||
                             (text_starts_with(line, "if") && !text_starts_with(line, "ifndef"))))
            doubt_depth = depth;
        if (text_starts_with(line, "endif") && depth-- == doubt_depth)
            doubt_depth = 0;
    }
    free(code);
}

int case_file_read(struct case_file *source, const char *path)
{
    *source = (struct case_file){xstrdup(path), read_code(path), json_object(), {0}, {0}};
    if (!source->text)
        return -1;
    scan_code(source, source->text, ".", true, 0);
    return 0;
}

void case_file_free(struct case_file *source)
{
    free(source->path);
    free(source->text);
    json_decref(source->local_headers);
    string_list_free(&source->headers);
    string_list_free(&source->uncertain);
    *source = (struct case_file){0};
}

static bool includes_any(const struct string_list *headers, enum known_id library)
{
    for (size_t i = 0; i < headers->count; i++)
        if (known_has_header(&known_libraries[library], headers->items[i]))
            return true;
    return false;
}

enum need case_file_needs(const struct case_file *source, enum known_id library)
{
    if (includes_any(&source->headers, library))
        return NEED_YES;
    return includes_any(&source->uncertain, library) ? NEED_PERHAPS : NEED_NO;
}

char *case_file_stem(const struct case_file *source)
{
    const char *name = basename(source->path), *dot = strrchr(name, '.');
    return dot && dot > name ? xstrndup(name, (size_t)(dot - name)) : xstrdup(name);
}

json_t *case_file_json(const struct case_file *source)
{
    json_t *needs = json_array();

    for (enum known_id id = 0; id < KNOWN_COUNT; id++)
        if (case_file_needs(source, id) == NEED_YES)
            json_array_append_new(needs, json_string(known_libraries[id].name));
    return json_pack("{s:o, s:o, s:O, s:o}", "name", json_text(basename(source->path)), "text",
                     text_json(source->text), "headers", source->local_headers, "needs", needs);
}
