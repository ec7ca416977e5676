/*
 * Includes are found by reading the text, since the preprocessor cannot run before the flags that
 * they lead to are known.
 */
#include "compile/source_file.h"

#include "support/files.h"
#include "support/text_file.h"

enum { MAX_SOURCE = 16 << 20, MAX_NESTING = 16 };

static const char BLANKS[] = " \t";

static const char *read_code(const char *path)
{
    size_t size;
    const char *text = pool_keep(file_read(path, MAX_SOURCE, &size));

    if (!text || (strlen(text) == size && size > 0))
        return text;
    if (size == 0)
        error_set("%s is empty", path);
    else if (text_is_utf16(text))
        error_set("%s is saved as UTF-16, which compilers do not read; save it as UTF-8", path);
    else
        error_set("%s is not a text file", path);
    return NULL;
}

const char *case_file_code(const char *text)
{
    return text + text_lookalike(text, '\0');
}

const char *case_file_add_neighbour(struct case_file *source, const char *name)
{
    const char *home = pool_keep(path_parent(source->path));
    const char *text = pool_keep(file_read(pool_printf("%s/%s", home, name), MAX_SOURCE, NULL));

    if (text)
        *LIST_PUSH(source->local_headers) = (struct named_text){name, text};
    return text;
}

static char *without_comments(const char *text)
{
    char *code = pool_printf("%s", case_file_code(text)), quote = '\0';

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
    texts_add_once(certain ? &source->headers : &source->uncertain, name);
}

static void scan_code(struct case_file *source, const char *text, const char *folder, bool certain,
                      int nesting);

/* `folder` is the including file's, relative to the source's. True if the header is there. */
static bool follow_local(struct case_file *source, const char *header, const char *folder,
                         bool certain, int nesting)
{
    const char *name = strcmp(folder, ".") ? pool_printf("%s/%s", folder, header) : header;

    if (named_text(source->local_headers, name))
        return true;
    if (nesting >= MAX_NESTING)
        return false;

    const char *text = case_file_add_neighbour(source, name);
    if (text)
        scan_code(source, text, pool_keep(path_parent(name)), certain, nesting + 1);
    return text;
}

static void scan_include(struct case_file *source, const char *rest, const char *folder,
                         bool certain, int nesting)
{
    rest += strspn(rest, BLANKS);
    if (*rest != '<' && *rest != '"')
        return;

    const char *header = pool_printf("%.*s", (int)strcspn(rest + 1, ">\""), rest + 1);
    if (*rest == '<' || !follow_local(source, header, folder, certain, nesting))
        note_header(source, header, certain);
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
}

void case_file_scan_includes(struct case_file *source)
{
    scan_code(source, source->text, ".", true, 0);
}

int case_file_read(struct case_file *source, const char *path)
{
    *source = (struct case_file){path, read_code(path), .language = language_of(path)};
    if (!source->text)
        return -1;
    (source->language ? source->language->scan : case_file_scan_includes)(source);
    return 0;
}

static bool includes_any(struct texts headers, const struct library_spec *library)
{
    FOR_EACH_WORD (own, library->build.headers)
        if (texts_contain(headers, *own))
            return true;
    return false;
}

enum need case_file_needs(const struct case_file *source, const struct library_spec *library)
{
    if (includes_any(source->headers, library))
        return NEED_YES;
    return includes_any(source->uncertain, library) ? NEED_PERHAPS : NEED_NO;
}

bool header_is_known(const char *header)
{
    FOR_EACH_LIBRARY (library)
        if (words_match(library->build.headers, header))
            return true;
    return text_starts_with(header, "memslope.");
}
