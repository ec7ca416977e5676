#include "tracker/watch/watch_search.h"

#include "record/protocol.h"
#include "support/text.h"
#include "tracker/output/record_writer.h"
#include "tracker/runtime/kernel.h"
#include "tracker/runtime/maps.h"
#include "watch/symbol_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_SEARCHED = 4096, ORIGIN_SIZE = 192 };

/* Of two symbols with one name, the higher is the one meant. */
enum standing { NO_SYMBOL, NOT_A_VARIABLE, PRIVATE, EXPORTED_VARIABLE };

struct candidate {
    enum standing standing;
    struct file_symbol symbol; /* less its strings */
    uint64_t module;
    char origin[ORIGIN_SIZE];
};

struct search {
    const struct watch_spec *spec;
    const char *path; /* of the file in hand */
    uint64_t module;
    bool in_program;
    struct candidate best, rival;
    struct candidate copy; /* what the program exports under the name, which libraries bind to */
};

static uint64_t searched[MAX_SEARCHED];
static size_t searched_count;
static uint64_t log_size;

void watch_search_reset(void)
{
    searched_count = 0;
    log_size = 0;
}

static __attribute__((format(printf, 1, 2))) void log_line(const char *format, ...)
{
    static char path[PATH_MAX + sizeof WATCH_LOG_SUFFIX], line[2 * PATH_MAX];
    va_list arguments;

    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): wrong for a file built twice */
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    snprintf(path, sizeof path, "%s" WATCH_LOG_SUFFIX, record_path());

    const int fd = kernel_open(path, O_WRONLY | O_CREAT);
    if (fd < 0)
        return;
    if (kernel_write_at(fd, line, strlen(line), log_size) == (ssize_t)strlen(line))
        log_size += strlen(line);
    kernel_close(fd);
}

static uint64_t key_of(const struct dl_phdr_info *module)
{
    uint64_t hash = 1;

    for (const char *at = module->dlpi_name; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 0x100000001b3U;
    return hash | 1;
}

static bool was_searched(const struct dl_phdr_info *module)
{
    const uint64_t key = key_of(module);

    for (size_t i = 0; i < searched_count; i++)
        if (searched[i] == key)
            return true;
    return false;
}

struct named_address {
    uintptr_t address;
    char path[PATH_MAX];
};

static void take_name(const struct mapping *mapping, void *context)
{
    struct named_address *named = context;

    if (mapping->start <= named->address && named->address < mapping->end)
        record_copy_text(named->path, sizeof named->path, mapping->name);
}

/* The loader has no name for the program, and a relative one goes stale with chdir(). */
static const char *path_of(const struct dl_phdr_info *module)
{
    static struct named_address named;

    if (*module->dlpi_name == '/')
        return module->dlpi_name;
    named.address = (uintptr_t)module->dlpi_phdr;
    *named.path = '\0';
    maps_visit(take_name, &named);
    return named.path;
}

static enum standing standing_of(const struct file_symbol *symbol)
{
    if (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC)
        return NOT_A_VARIABLE;
    return symbol->exported ? EXPORTED_VARIABLE : PRIVATE;
}

static bool is_searchable(const char *path)
{
    return *path == '/' && !text_starts_with(basename(path), "libmemslope-") &&
           !text_starts_with(basename(path), PROBE_FILE_PREFIX);
}

static bool is_rival(const struct candidate *best, const struct candidate *other)
{
    if (other->standing != best->standing || other->standing == NOT_A_VARIABLE)
        return false;
    if (other->module == best->module)
        return other->symbol.value != best->symbol.value;
    /* Where weak or unique definitions meet, all bind to the first. */
    return best->standing == PRIVATE || best->symbol.binding == STB_GLOBAL;
}

static void consider(const struct file_symbol *symbol, void *context)
{
    struct search *search = context;
    const char *where = search->spec->where, *file = basename(search->path);

    if (!watch_spec_names(search->spec, symbol->name))
        return;

    struct candidate candidate = {standing_of(symbol), *symbol, search->module, ""};
    snprintf(candidate.origin, sizeof candidate.origin, "%.60s in %.60s%s%.60s", symbol->name,
             basename(symbol->source), *symbol->source ? " of " : "", file);
    if (search->in_program && candidate.standing == EXPORTED_VARIABLE)
        search->copy = candidate;
    if (!text_starts_with(file, where) && !text_starts_with(basename(symbol->source), where))
        return;

    if (candidate.standing > search->best.standing) {
        search->best = candidate;
        search->rival.standing = NO_SYMBOL;
    } else if (is_rival(&search->best, &candidate)) {
        search->rival = candidate;
    }
}

static int search_module(struct dl_phdr_info *module, size_t size, void *context)
{
    struct search *search = context;

    (void)size;
    search->in_program = !*module->dlpi_name;
    /* The program may hold the copy of a variable whose library comes only now. */
    if (was_searched(module) && !(search->in_program && *search->spec->where))
        return 0;
    search->path = path_of(module);
    search->module = key_of(module);
    if (is_searchable(search->path))
        symbol_file_visit(search->path, consider, search);
    return 0;
}

static bool is_usable(const struct search *search)
{
    const struct watch_spec *spec = search->spec;
    const struct candidate *best = &search->best;
    const size_t size = best->symbol.size;

    if (best->standing == NOT_A_VARIABLE)
        log_line(WATCH_LOG_FAULT "%s %s is a function, not a variable\n", spec->name, best->origin);
    else if (search->rival.standing != NO_SYMBOL)
        log_line(WATCH_LOG_FAULT "%s it is ambiguous: there is %s, and %s; choose with %s@FILE\n",
                 spec->name, best->origin, search->rival.origin, spec->symbol);
    else if (best->symbol.type == STT_TLS)
        log_line(WATCH_LOG_FAULT "%s %s is thread-local, so it has no one value\n", spec->name,
                 best->origin);
    else if (size > 0 && spec->offset + spec->width > size)
        log_line(WATCH_LOG_FAULT "%s %s has %zu bytes, so %zu at offset %llu run past its end\n",
                 spec->name, best->origin, size, spec->width, (unsigned long long)spec->offset);
    else
        return true;
    return false;
}

enum watch_outcome watch_search(const struct watch_spec *spec, struct watch_place *place)
{
    struct search search = {.spec = spec};

    dl_iterate_phdr(search_module, &search);
    if (search.best.standing == NO_SYMBOL)
        return WATCH_ABSENT;
    if (search.best.standing == EXPORTED_VARIABLE && search.copy.standing != NO_SYMBOL) {
        search.best = search.copy;
        search.rival.standing = NO_SYMBOL;
    }
    /* A library that comes later may still have a variable of a function's name. */
    if (!is_usable(&search))
        return search.best.standing == NOT_A_VARIABLE ? WATCH_ABSENT : WATCH_UNUSABLE;
    *place = (struct watch_place){search.best.module, search.best.symbol.value + spec->offset};
    return WATCH_FOUND;
}

static int note_searched(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (searched_count < MAX_SEARCHED && !was_searched(module)) {
        searched[searched_count++] = key_of(module);
        const char *path = path_of(module);
        if (is_searchable(path))
            log_line(WATCH_LOG_FILE "%s\n", path);
    }
    return 0;
}

void watch_search_done(void)
{
    dl_iterate_phdr(note_searched, NULL);
}

struct lookup {
    struct watch_place place;
    size_t width;
    const void *address;
};

static int look_up(struct dl_phdr_info *module, size_t size, void *context)
{
    struct lookup *lookup = context;
    const ElfW(Addr) offset = lookup->place.offset;

    (void)size;
    if (key_of(module) != lookup->place.module)
        return 0;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr;
         segment < module->dlpi_phdr + module->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_R && offset >= segment->p_vaddr &&
            offset + lookup->width <= segment->p_vaddr + segment->p_memsz)
            lookup->address = (const void *)(module->dlpi_addr + offset);
    return 1;
}

const void *watch_address(struct watch_place place, size_t width)
{
    struct lookup lookup = {place, width, NULL};

    dl_iterate_phdr(look_up, &lookup);
    return lookup.address;
}
