#include "compile/fortran.h"

#include "compile/prefix.h"

#include <ctype.h>

static const char BLANKS[] = " \t";

/* What follows the keyword that starts the statement, or NULL. */
static const char *after_keyword(const char *statement, const char *keyword)
{
    statement += strspn(statement, " \t#");
    if (!text_starts_with(statement, keyword))
        return NULL;
    statement += strlen(keyword);
    return isalnum((unsigned char)*statement) || *statement == '_'
               ? NULL
               : statement + strspn(statement, BLANKS);
}

static const char *name_at(const char *text)
{
    return pool_printf("%.*s", (int)strcspn(text, " \t,&'\">"), text);
}

static void note_module(struct case_file *source, const char *name)
{
    FOR_EACH_LIBRARY (library)
        if (words_match(library->build.fortran.uses, name))
            texts_add_once(&source->headers, library->build.headers[0]);
    if (strcmp(name, "memslope") == 0)
        texts_add_once(&source->headers, FORTRAN_MARKS);
}

static void scan_text(struct case_file *source, const char *text);

/* A file beside the source is a part of it. */
static void note_include(struct case_file *source, const char *name)
{
    if (named_text(source->local_headers, name))
        return;

    const char *text = case_file_add_neighbour(source, name);
    if (text)
        scan_text(source, text);
    else
        note_module(source, name);
}

/* `written` is the statement before it was put in lower case. */
static void scan_statement(struct case_file *source, const char *statement, const char *written)
{
    const char *used = after_keyword(statement, "use");
    const char *included = after_keyword(statement, "include");
    const char *defined = after_keyword(statement, "module");

    if (used && strstr(used, "::"))
        used = strstr(used, "::") + strlen("::");
    if (used)
        note_module(source, name_at(used + strspn(used, BLANKS)));
    else if (included && *included && strchr("'\"<", *included))
        note_include(source, name_at(written + (included + 1 - statement)));
    else if (defined && strcmp(name_at(defined), "memslope") == 0)
        texts_add_once(&source->uncertain, FORTRAN_MARKS);
}

static void scan_text(struct case_file *source, const char *text)
{
    char *lowered = pool_keep(text_lower_case(text)), *lines, *statements;

    for (char *line = strtok_r(lowered, "\r\n", &lines); line;
         line = strtok_r(NULL, "\r\n", &lines)) {
        line[strcspn(line, "!")] = '\0';
        for (char *statement = strtok_r(line, ";", &statements); statement;
             statement = strtok_r(NULL, ";", &statements))
            scan_statement(
                source, statement,
                pool_printf("%.*s", (int)strlen(statement), text + (statement - lowered)));
    }
}

void fortran_scan(struct case_file *source)
{
    scan_text(source, case_file_code(source->text));
}

bool fortran_needs_marks(const struct case_file *source)
{
    return texts_contain(source->headers, FORTRAN_MARKS) &&
           !texts_contain(source->uncertain, FORTRAN_MARKS);
}

static struct texts searched_folders(struct texts link)
{
    struct texts folders = {0};

    FOR_EACH (word, link)
        if (text_starts_with(*word, "-L") && (*word)[strlen("-L")])
            *LIST_PUSH(folders) = *word + strlen("-L");
    return folders;
}

/* Each library's names differ between releases and distributions. */
static struct texts links_in(struct texts folders, const struct library_spec *library)
{
    struct texts links = {0};

    FOR_EACH_WORD (name, library->build.fortran.links)
        FOR_EACH (folder, folders)
            if (prefix_find_library(*folder, *name))
                texts_add_once(&links, pool_printf("-l%s", *name));
    return links;
}

/* The system may have the bindings of several MPIs side by side, and a prefix has one's. */
static struct texts mpi_links(struct texts folders, const char *mpi)
{
    struct texts links = {0};

    FOR_EACH_LIBRARY (library)
        if (library->implements && (!mpi || strcmp(library->name, mpi) == 0))
            texts_add_all(&links, links_in(folders, library));
    return links;
}

void fortran_add_bindings(struct flags *flags, const struct case_file *source, const char *mpi)
{
    const struct texts given = searched_folders(flags->link);
    struct texts folders = texts_from(given, 0), links = {0};

    texts_add_all(&folders, prefix_library_folders("/usr"));
    FOR_EACH_LIBRARY (library) {
        if (!library->build.fortran.uses || case_file_needs(source, library) != NEED_YES)
            continue;

        const struct texts own = library_name_is_mpi(library->name)
                                     ? mpi_links(mpi ? folders : given, mpi)
                                     : links_in(folders, library);
        texts_add_all(&links, own);
        if (own.count == 0 && library->build.fortran.links) /* the compiler may know where it is */
            texts_add(&links, "-l%s", library->build.fortran.links[0]);
    }

    /* Open MPI keeps its modules with its libraries, and gfortran leaves out /usr/include. */
    FOR_EACH (folder, given)
        texts_add(&flags->compile, "-I%s", *folder);
    if (links.count > 0)
        texts_add(&flags->compile, "-I/usr/include");
    texts_add_all(&links, flags->link);
    flags->link = links;
}
