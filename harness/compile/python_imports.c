#include "compile/python_imports.h"

#include "support/files.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_LOCAL_FILES = 1000, MOST_FOLDER_DEPTH = 8 };

static const char BLANKS[] = " \t";

/* Those of sys.stdlib_module_names, in any of 3.9 to 3.15, that do not start with '_'. */
static const char standard_modules[] =
    " abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit "
    "audioop base64 bdb binascii binhex bisect builtins bz2 calendar cgi cgitb chunk cmath cmd "
    "code codecs codeop collections colorsys compileall compression concurrent configparser "
    "contextlib contextvars copy copyreg cProfile crypt csv ctypes curses dataclasses datetime "
    "dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno faulthandler "
    "fcntl filecmp fileinput fnmatch formatter fractions ftplib functools gc genericpath getopt "
    "getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr "
    "imp importlib inspect io ipaddress itertools json keyword lib2to3 linecache locale logging "
    "lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing "
    "netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse os ossaudiodev "
    "parser pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib posix "
    "posixpath pprint profile profiling pstats pty pwd py_compile pyclbr pydoc pydoc_data "
    "pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets "
    "select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver "
    "spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string stringprep "
    "struct subprocess sunau symbol symtable sys sysconfig syslog tabnanny tarfile telnetlib "
    "tempfile termios textwrap this threading time timeit tkinter token tokenize tomllib trace "
    "traceback tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib uu "
    "uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp "
    "zipfile zipimport zlib zoneinfo ";

static const struct named_text renamed_packages[] = {
    {"attr", "attrs"},
    {"bs4", "beautifulsoup4"},
    {"cv2", "py-opencv"},
    {"dateutil", "python-dateutil"},
    {"eccodes", "python-eccodes"},
    {"igraph", "python-igraph"},
    {"matplotlib", "matplotlib-base"},
    {"mpl_toolkits", "matplotlib-base"},
    {"osgeo", "gdal"},
    {"PIL", "pillow"},
    {"skimage", "scikit-image"},
    {"sklearn", "scikit-learn"},
    {"tables", "pytables"},
    {"torch", "pytorch"},
    {"yaml", "pyyaml"},
    {"zmq", "pyzmq"},
};

const char *python_package_of(const char *module)
{
    for (size_t i = 0; i < COUNT_OF(renamed_packages); i++)
        if (strcmp(renamed_packages[i].name, module) == 0)
            return renamed_packages[i].text;
    return pool_keep(text_lower_case(module));
}

/* Of the string literal that starts here. */
static size_t literal_length(const char *text)
{
    const size_t quotes = text[1] == *text && text[2] == *text ? 3 : 1;
    const char *at = text + quotes;

    while (*at && strncmp(at, text, quotes) != 0 && (quotes > 1 || *at != '\n'))
        at += *at == '\\' && at[1] ? 2 : 1;
    return (size_t)(at - text) + (*at == *text ? quotes : 0);
}

/* With blanks for comments, strings and the breaks of continued lines. */
static char *bare_code(const char *text)
{
    char *code = pool_printf("%s", case_file_code(text));

    for (char *at = code; *at; at++) {
        if (*at == '#')
            memset(at, ' ', strcspn(at, "\r\n"));
        else if (*at == '"' || *at == '\'')
            memset(at, ' ', literal_length(at));
        else if (*at == '\\')
            memset(at, ' ', 1 + strspn(at + 1, "\r\n"));
    }
    return code;
}

static void scan_text(struct case_file *source, const char *text);

static bool add_file(struct case_file *source, const char *name)
{
    if (named_text(source->local_headers, name))
        return true;

    const char *text = source->local_headers.count < MOST_LOCAL_FILES
                           ? case_file_add_neighbour(source, name)
                           : NULL;
    if (text)
        scan_text(source, text);
    return text;
}

/* All of a package, since its modules import each other by relative names. */
static bool add_folder(struct case_file *source, const char *name, int depth)
{
    const char *home = pool_keep(path_parent(source->path));
    struct string_list entries = {0};
    bool found = false;

    if (depth < MOST_FOLDER_DEPTH)
        folder_list(pool_printf("%s/%s", home, name), "", &entries);
    for (size_t i = 0; i < entries.count; i++) {
        const char *entry = basename(entries.items[i]), *path = pool_printf("%s/%s", name, entry);

        if (text_ends_with(entry, ".py"))
            found |= add_file(source, path);
        else if (!strchr(entry, '.'))
            found |= add_folder(source, path, depth + 1);
    }
    string_list_free(&entries);
    return found;
}

/* As a file, a package or an extension. */
static bool is_in_folder(const char *folder, const char *module)
{
    struct string_list entries = {0};
    bool found = false;

    folder_list(folder, "", &entries);
    for (size_t i = 0; i < entries.count; i++) {
        const char *entry = basename(entries.items[i]);

        found |= text_starts_with(entry, pool_printf("%s.", module)) &&
                 (text_ends_with(entry, ".py") || text_ends_with(entry, ".so"));
    }
    string_list_free(&entries);
    return found || access(pool_printf("%s/%s/__init__.py", folder, module), F_OK) == 0;
}

static bool is_on_search_path(const char *module)
{
    const char *given = getenv("PYTHONPATH");
    char *folders = pool_printf("%s", given ? given : ""), *rest;

    for (char *folder = strtok_r(folders, ":", &rest); folder; folder = strtok_r(NULL, ":", &rest))
        if (is_in_folder(folder, module))
            return true;
    return false;
}

/* `text` starts with a dotted name. */
static void note_module(struct case_file *source, const char *text, bool is_optional)
{
    const char *home = pool_keep(path_parent(source->path));
    int length = 0;

    text += strspn(text, BLANKS);
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;

    const char *module = pool_printf("%.*s", length, text);
    if (length == 0 || strcmp(module, "memslope") == 0 || texts_contain(source->imports, module) ||
        add_file(source, pool_printf("%s.py", module)))
        return;
    if (is_in_folder(home, module)) {
        if (!named_text(source->local_headers, pool_printf("%s/__init__.py", module)))
            add_folder(source, module, 0);
    } else if (!is_optional && *module != '_' && !is_on_search_path(module) &&
               !strstr(standard_modules, pool_printf(" %s ", module))) {
        *LIST_PUSH(source->imports) = module;
    }
    if (strcmp(module, "mpi4py") == 0)
        texts_add_once(is_optional ? &source->uncertain : &source->headers, "mpi.h");
}

static bool starts_with_word(const char *text, const char *word)
{
    return text_starts_with(text, word) && strchr(" \t:(", text[strlen(word)]);
}

static void scan_statement(struct case_file *source, char *statement, bool is_optional)
{
    char *names;

    statement += strspn(statement, BLANKS);
    if (starts_with_word(statement, "from") && strstr(statement, "import"))
        note_module(source, statement + strlen("from"), is_optional);
    else if (starts_with_word(statement, "import"))
        for (char *name = strtok_r(statement + strlen("import"), ",", &names); name;
             name = strtok_r(NULL, ",", &names))
            note_module(source, name, is_optional);
}

/* What is imported under an `if` or a `try`, the script can often do without. */
static void scan_text(struct case_file *source, const char *text)
{
    static const char *const conditions[] = {"if", "elif", "else", "try", "except"};
    size_t condition_indent = SIZE_MAX;
    char *lines, *statements;

    for (char *line = strtok_r(bare_code(text), "\r\n", &lines); line;
         line = strtok_r(NULL, "\r\n", &lines)) {
        const size_t indent = strspn(line, BLANKS);

        if (line[indent] && indent <= condition_indent) {
            condition_indent = SIZE_MAX;
            for (size_t i = 0; i < COUNT_OF(conditions); i++)
                if (starts_with_word(line + indent, conditions[i]) && !strstr(line, "__name__"))
                    condition_indent = indent;
        }
        for (char *statement = strtok_r(line, ";:", &statements); statement;
             statement = strtok_r(NULL, ";:", &statements))
            scan_statement(source, statement, condition_indent != SIZE_MAX);
    }
}

void python_scan(struct case_file *source)
{
    scan_text(source, source->text);
}
