#include "compile/python.h"

#include "launch/tool.h"
#include "support/files.h"

#include <stdlib.h>
#include <unistd.h>

enum { QUESTION_SECONDS = 120 };

/* Each prints paths after this tag, since the interpreter may print other things too. */
#define TAG "path: "

static const char where_are_modules[] =
    "import importlib.util, os, sys\n"
    "del sys.path[0]\n"
    "for name in sys.argv[1:]:\n"
    "    spec = importlib.util.find_spec(name)\n"
    "    for path in spec.submodule_search_locations or [spec.origin] if spec else []:\n"
    "        print('" TAG "' + os.path.realpath(path))\n";

static const char where_is_mpi[] = "import mpi4py\n"
                                   "mpi4py.rc.initialize = False\n"
                                   "from mpi4py import MPI\n"
                                   "print('" TAG "' + MPI.__file__)\n";

bool python_starts_itself(const char *path)
{
    FILE *file = access(path, X_OK) == 0 ? file_open(path) : NULL;
    const bool has_interpreter = file && fgetc(file) == '#' && fgetc(file) == '!';

    if (file)
        fclose(file);
    return has_interpreter;
}

static struct texts ask(struct texts interpreter, const char *question, struct texts arguments)
{
    struct tool tool = {texts_from(interpreter, 0), .timeout = QUESTION_SECONDS};
    struct texts paths = {0};
    char *lines;

    texts_add_all(&tool.words, TEXTS_OF("-c", question));
    texts_add_all(&tool.words, arguments);
    if (tool_run(&tool) != 0)
        return paths;
    for (char *line = strtok_r(tool.output, "\n", &lines); line;
         line = strtok_r(NULL, "\n", &lines))
        if (text_starts_with(line, TAG))
            *LIST_PUSH(paths) = line + strlen(TAG);
    return paths;
}

/* Where pip puts packages under --prefix, on Debian too, and under --target. */
static const char *search_path_of(const char *prefix)
{
    static const char *const libraries[] = {"lib", "lib64", "local/lib"};
    static const char *const sites[] = {"site-packages", "dist-packages"};
    const char *given = getenv("PYTHONPATH"),
               *marks = pool_keep(path_of_installed(INSTALLED_MARKS));
    struct texts folders = {0};

    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        struct string_list entries = {0};

        folder_list(pool_printf("%s/%s", prefix, libraries[i]), "", &entries);
        for (size_t j = 0; j < entries.count * COUNT_OF(sites); j++) {
            const char *folder = pool_printf("%s/%s", entries.items[j / COUNT_OF(sites)],
                                             sites[j % COUNT_OF(sites)]);
            if (access(folder, F_OK) == 0)
                *LIST_PUSH(folders) = folder;
        }
        string_list_free(&entries);
    }
    *LIST_PUSH(folders) = prefix;
    if (given && *given)
        *LIST_PUSH(folders) = given;
    if (marks)
        *LIST_PUSH(folders) = marks;
    return texts_join(folders, ":");
}

static bool is_under(const char *path, const char *folder)
{
    return text_starts_with(path, folder) && path[strlen(folder)] == '/';
}

/* Or else every version would be the system's, and give the same verdict. */
static int check_origin(const struct case_file *source, struct texts modules, const char *prefix)
{
    FOR_EACH (module, modules)
        if (is_under(*module, prefix))
            return 0;
    return error_set("%s has neither bin/python3 nor a package that %s imports", prefix,
                     source->path);
}

int python_prepare(const struct case_file *source, const struct compile_options *options,
                   const char *prefix, struct executable *executable)
{
    const struct texts chosen = language_program(source->language, prefix);
    const char *variable = source->language->variable;
    const bool is_direct = !prefix && !getenv(variable) && python_starts_itself(source->path);
    const char *program = texts_join(chosen, " ");
    const char *file = pool_keep(path_find_program(chosen.items[0]));
    const bool borrows = prefix && !(file && is_under(file, prefix));
    struct texts interpreter = {0};

    *executable = (struct executable){.path = source->path, .compiler = is_direct ? NULL : program};
    if (options->cflags)
        return error_set("--cflags is for a compiler, and %s is a script", source->path);
    if (!file && !is_direct)
        return error_set("%s was not found; %s names another interpreter", program, variable);
    if (borrows)
        interpreter = TEXTS_OF("env", pool_printf("PYTHONPATH=%s", search_path_of(prefix)));
    texts_add_all(&interpreter, chosen);

    if (prefix) {
        executable->modules = ask(interpreter, where_are_modules, source->imports);
        executable->interpreter = pool_keep(path_follow_links(file));
    }
    if (borrows && check_origin(source, executable->modules, prefix) != 0)
        return -1;
    if (options->has_ranks && file) {
        const struct texts paths = ask(interpreter, where_is_mpi, (struct texts){0});
        executable->mpi_user = paths.count > 0 ? paths.items[0] : NULL;
    }

    const bool is_bare = is_direct ? !strchr(source->path, '/') : *source->path == '-';
    executable->words = is_direct ? (struct texts){0} : interpreter;
    texts_add(&executable->words, "%s%s", is_bare ? "./" : "", source->path);
    return 0;
}
