#include "symbols/object.h"

#include "support/memory.h"
#include "symbols/python_files.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct object {
    struct module module;
    struct string_list strings; /* the module's */
    bool debuginfod;

    Dwfl *session;
    Dwfl_Module *file; /* NULL if it cannot be used */
    Elf *elf;

    bool has_functions, has_variables, has_imports, has_source;
    struct ranges functions, variables, imports;
    struct source *source;
    Dwarf_Addr source_bias;
};

/* Code that allocates on behalf of its caller, who is then the one to blame. */
static const char *const runtime_modules[] = {
    "libc.so*",     "libc-2.*",      "ld-*.so*",     "ld64.so*",      "linux-vdso*",
    "libpthread*",  "libdl.so*",     "librt.so*",    "libm.so*",      "libnss_*",
    "libgcc_s.so*", "libstdc++.so*", "libc++.so*",   "libc++abi.so*", "libgfortran*",
    "libifcore*",   "libflang*",     "libgomp*",     "libcupti.so*",  "libomp.so*",
    "libiomp5.so*", "libjemalloc*",  "libtcmalloc*", "libmimalloc*",
};

static bool is_memslopes(const char *name)
{
    return text_starts_with(name, "libmemslope-") || text_starts_with(name, "memslope-probe-");
}

static bool is_runtime(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(runtime_modules); i++)
        if (fnmatch(runtime_modules[i], name, 0) == 0)
            return true;
    return is_memslopes(name);
}

static bool debug_link_exists(const struct module *module, const char *link)
{
    static const char *const places[][2] = {{"", ""}, {"", ".debug/"}, {"/usr/lib/debug", ""}};
    const char *const paths[] = {module->path, module->real_path};
    bool exists = false;

    for (size_t i = 0; link && !exists && i < COUNT_OF(paths) * COUNT_OF(places); i++) {
        const char *path = paths[i % COUNT_OF(paths)], *const *place = places[i / COUNT_OF(paths)];
        char *candidate =
            xasprintf("%s%.*s%s%s", place[0], (int)(basename(path) - path), path, place[1], link);
        exists = access(candidate, R_OK) == 0;
        free(candidate);
    }
    return exists;
}

/*
 * libdw's standard search ends at the servers in DEBUGINFOD_URLS, which distributions set by
 * default, and loading its client alone takes longer than a short run. So that search is made only
 * when it is wanted or will find a local file first.
 */
static int find_debug_file(Dwfl_Module *file, void **user_data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word checksum, char **found)
{
    const struct object *object = *user_data;
    int fd = dwfl_build_id_find_debuginfo(file, user_data, name, base, path, link, checksum, found);

    if (fd < 0 && (object->debuginfod || debug_link_exists(&object->module, link))) {
        const char *setting = object->debuginfod ? NULL : getenv("DEBUGINFOD_URLS");
        char *hidden = setting ? xstrdup(setting) : NULL;
        if (hidden)
            unsetenv("DEBUGINFOD_URLS");
        fd = dwfl_standard_find_debuginfo(file, user_data, name, base, path, link, checksum, found);
        if (hidden)
            setenv("DEBUGINFOD_URLS", hidden, 1);
        free(hidden);
    }
    if (fd >= 0)
        fcntl(fd, F_SETFD, FD_CLOEXEC); /* later launches must not inherit it */
    return fd;
}

static bool has_build_id(Elf *elf, const char *expected)
{
    const void *bytes;
    ssize_t length = dwelf_elf_gnu_build_id(elf, &bytes);

    if (length <= 0 || strlen(expected) != 2 * (size_t)length)
        return false;
    for (ssize_t i = 0; i < length; i++) {
        char digits[3];
        snprintf(digits, sizeof digits, "%02x", ((const unsigned char *)bytes)[i]);
        if (memcmp(digits, expected + 2 * i, 2) != 0)
            return false;
    }
    return true;
}

static void open_file(struct object *object, const char *build_id)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
    const struct module *module = &object->module;
    int fd = *module->path == '/' ? open(module->path, O_RDONLY | O_CLOEXEC) : -1;

    if (fd < 0)
        return;
    object->session = dwfl_begin(&callbacks);
    Dwfl_Module *file = dwfl_report_elf(object->session, module->path, module->path, fd, 0, true);
    if (!file) {
        close(fd);
        return;
    }
    dwfl_report_end(object->session, NULL, NULL);

    void **user_data;
    dwfl_module_info(file, &user_data, NULL, NULL, NULL, NULL, NULL, NULL);
    *user_data = object;

    Dwarf_Addr bias;
    Elf *elf = dwfl_module_getelf(file, &bias);
    if (elf && (!build_id || has_build_id(elf, build_id))) {
        object->file = file;
        object->elf = elf;
    }
}

static Elf_Data *find_section(Elf *elf, GElf_Word type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return elf_getdata(section, NULL);
    return NULL;
}

/* libhdf5.so.310.2.0 goes by its soname, libhdf5.so.310, whichever of them was opened. */
static const char *usual_name(Elf *elf, const char *file_name)
{
    GElf_Shdr header;
    Elf_Data *entries = find_section(elf, SHT_DYNAMIC, &header);
    GElf_Dyn entry;

    for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++) {
        const char *soname =
            entry.d_tag == DT_SONAME ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
        if (soname && text_starts_with(file_name, soname))
            return soname;
    }
    return file_name;
}

struct object *object_open(const struct stack_module *loaded, bool debuginfod)
{
    struct object *object = xcalloc(1, sizeof *object);
    struct module *module = &object->module;
    char *real_path = realpath(loaded->path, NULL);

    string_list_add(&object->strings, loaded->path);
    string_list_take(&object->strings, real_path ? real_path : xstrdup(loaded->path));
    module->path = object->strings.items[0];
    module->real_path = object->strings.items[1];
    object->debuginfod = debuginfod;

    open_file(object, loaded->build_id);
    module->name = usual_name(object->elf, basename(module->path));
    module->is_program = loaded->is_program;
    module->is_runtime = !loaded->is_program && is_runtime(module->name);
    return object;
}

void object_join_python(struct object *object)
{
    char *package = python_file_classify(&object->module);

    if (package)
        string_list_take(&object->strings, package);
}

void object_close(struct object *object)
{
    source_free(object->source);
    free(object->functions.items);
    free(object->variables.items);
    free(object->imports.items);
    dwfl_end(object->session);
    string_list_free(&object->strings);
    free(object);
}

const struct module *object_module(const struct object *object)
{
    return &object->module;
}

/* A symbol without a size is left out: nothing says that it reaches any address. */
static struct ranges read_symbols(const struct object *object, int type)
{
    struct ranges ranges = {0};
    int count = object->file ? dwfl_module_getsymtab(object->file) : 0;

    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(object->file, i, &symbol, &start, &section, NULL, NULL);
        if (name && *name && section != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) == type)
            ranges_add(&ranges, start, start + symbol.st_size, name);
    }
    ranges_sort(&ranges);
    return ranges;
}

const char *object_variable_at(struct object *object, uint64_t *address)
{
    if (!object->has_variables)
        object->variables = read_symbols(object, STT_OBJECT);
    object->has_variables = true;

    const struct range *found = ranges_find(&object->variables, *address, NULL);
    if (found)
        *address = found->start;
    return found ? found->item : NULL;
}

uint64_t object_function_at(struct object *object, uint64_t address, struct string_list *symbols)
{
    if (!object->has_functions)
        object->functions = read_symbols(object, STT_FUNC);
    object->has_functions = true;

    size_t count;
    const struct range *found = ranges_find(&object->functions, address, &count);
    for (size_t i = 0; i < count; i++) {
        const char *name = found[i].item;
        string_list_take(symbols, xstrndup(name, strcspn(name, "@"))); /* less its version */
    }
    return found ? found->start : 0;
}

uint64_t object_find_export(struct object *object, const char *name)
{
    GElf_Shdr header;
    Elf_Data *symbols = find_section(object->elf, SHT_DYNSYM, &header);
    GElf_Sym symbol;

    if (is_memslopes(object->module.name))
        return 0;
    for (int i = 1; symbols && gelf_getsym(symbols, i, &symbol); i++) {
        if (symbol.st_shndx == SHN_UNDEF || GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
            continue;
        const char *exported = elf_strptr(object->elf, header.sh_link, symbol.st_name);
        if (exported && strcmp(exported, name) == 0)
            return symbol.st_value;
    }
    return 0;
}

static bool read_source(struct object *object)
{
    if (object->file && !object->has_source) {
        Dwarf *dwarf = dwfl_module_getdwarf(object->file, &object->source_bias);
        object->source = dwarf ? source_index(dwarf) : NULL;
        object->has_source = true;
    }
    return object->source;
}

size_t object_locate(struct object *object, uint64_t address, struct source_position **positions)
{
    *positions = NULL;
    if (!read_source(object))
        return 0;
    return source_locate(object->source, address - object->source_bias, positions);
}

uint64_t object_sole_tail_call(struct object *object, uint64_t start)
{
    if (!read_source(object))
        return 0;
    uint64_t address = source_sole_tail_call(object->source, start - object->source_bias);
    return address ? address + object->source_bias : 0;
}

struct call_target object_call_target(struct object *object, uint64_t return_address)
{
    if (!object->has_imports) {
        object->imports = calls_read_imports(object->elf);
        object->has_imports = true;
    }
    return calls_decode(object->elf, &object->imports, return_address);
}
