#include "tracker/unwind/modules.h"

#include "record/protocol.h"
#include "tracker/runtime/loader.h"
#include "tracker/runtime/maps.h"
#include "tracker/runtime/own_memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

/* What the loader says about an object. */
struct object {
    uintptr_t start, bias; /* start: any address in it that stays the same while it is loaded */
    const char *name;
    const ElfW(Phdr) * segments;
    size_t segment_count;
};

static struct module *modules[MAX_MODULES];
static uint32_t last_id;
static bool overflowed;

static uintptr_t first_segment(const struct object *object)
{
    for (size_t i = 0; i < object->segment_count; i++)
        if (object->segments[i].p_type == PT_LOAD)
            return object->bias + object->segments[i].p_vaddr;
    return 0;
}

static uintptr_t object_end(const struct object *object)
{
    const uintptr_t page_mask = getauxval(AT_PAGESZ) - 1;
    uintptr_t end = 0;

    for (size_t i = 0; i < object->segment_count; i++)
        if (object->segments[i].p_type == PT_LOAD)
            end = object->bias + object->segments[i].p_vaddr + object->segments[i].p_memsz;
    return (end + page_mask) & ~page_mask;
}

#if __GLIBC_PREREQ(2, 35) && !defined(STACKS_WITHOUT_FIND_OBJECT)

static bool find_object(uintptr_t address, struct object *object)
{
    struct dl_find_object found;

    if (_dl_find_object((void *)address, &found) != 0)
        return false;
    *object =
        (struct object){.bias = found.dlfo_link_map->l_addr, .name = found.dlfo_link_map->l_name};

    const ElfW(Ehdr) *header = found.dlfo_map_start;
    if (object->name[0] == '\0') {
        /* The loader gives a program with gaps one segment at a time. */
        object->segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);
        object->segment_count = getauxval(AT_PHNUM);
    } else if (memcmp(header->e_ident, ELFMAG, SELFMAG) == 0) {
        object->segments = (const ElfW(Phdr) *)((const char *)header + header->e_phoff);
        object->segment_count = header->e_phnum;
    }
    object->start = first_segment(object);
    return object->start != 0;
}

/* Reads nothing of the object, which another thread may be unloading. */
static bool is_loaded(const struct module *module)
{
    struct dl_find_object found;
    return _dl_find_object((void *)module->start, &found) == 0;
}

static bool may_have_unloaded(void)
{
    return true;
}

#else

struct search {
    uintptr_t address;
    struct object *object;
};

static int match_object(struct dl_phdr_info *info, size_t size, void *argument)
{
    const struct search *search = argument;

    (void)size;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            search->address - (info->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
            *search->object = (struct object){.bias = info->dlpi_addr,
                                              .name = info->dlpi_name,
                                              .segments = info->dlpi_phdr,
                                              .segment_count = info->dlpi_phnum};
            search->object->start = first_segment(search->object);
            return 1;
        }
    }
    return 0;
}

static bool find_object(uintptr_t address, struct object *object)
{
    return loader_visit(match_object, &(struct search){address, object}) > 0;
}

static bool is_loaded(const struct module *module)
{
    struct object object;
    return loader_visit(match_object, &(struct search){module->start, &object}) != 0;
}

/* Per thread, so that none goes on to load a file while another is still dropping modules. */
static bool may_have_unloaded(void)
{
    static THREAD_LOCAL unsigned long long unloads;
    struct loader_counts counts;

    if (!loader_count(&counts) || counts.unloads == unloads)
        return false;
    unloads = counts.unloads;
    return true;
}

#endif

static void copy_build_id(const char *notes, const ElfW(Phdr) * segment, struct module *module)
{
    const size_t padding = segment->p_align == 8 ? 7 : 3;

    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
        size_t content = (at + sizeof *note + note->n_namesz + padding) & ~padding;
        at = (content + note->n_descsz + padding) & ~padding;
        if (at <= segment->p_memsz && note->n_type == NT_GNU_BUILD_ID &&
            note->n_namesz == sizeof ELF_NOTE_GNU && note->n_descsz <= MAX_BUILD_ID &&
            memcmp(note + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
            module->build_id_size = (uint8_t)note->n_descsz;
            memcpy(module->build_id, notes + content, note->n_descsz);
        }
    }
}

static uintptr_t loader_bias(void)
{
    uintptr_t bias = getauxval(AT_BASE);
    return bias ? bias : _r_debug.r_ldbase; /* the loader was run as a command */
}

static void describe(const struct object *object, struct module *module)
{
    *module = (struct module){.is_program = object->name[0] == '\0',
                              .is_loader = object->bias == loader_bias(),
                              .is_tracker = strstr(object->name, "/" PROBE_FILE_PREFIX) ||
                                            strstr(object->name, "/" REPEATER_FILE),
                              .loaded = true,
                              .start = object->start,
                              .end = object_end(object),
                              .bias = object->bias};

    for (size_t i = 0; i < object->segment_count; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];
        const char *content = (const char *)(object->bias + segment->p_vaddr);
        if (segment->p_type == PT_GNU_EH_FRAME)
            module->eh_frame_hdr = content;
        else if (segment->p_type == PT_NOTE)
            copy_build_id(content, segment, module);
        else if (segment->p_type == PT_LOAD &&
                 (uintptr_t)modules - (uintptr_t)content < segment->p_memsz)
            module->is_tracker = true;
    }
}

static uint32_t id_limit(void)
{
    uint32_t last = LOAD(last_id);
    return last < MAX_MODULES ? last + 1 : MAX_MODULES;
}

static struct module *revive(const struct module *wanted, const char *path)
{
    for (uint32_t id = 1, limit = id_limit(); id < limit; id++) {
        struct module *module = LOAD(modules[id]);
        if (module && !LOAD(module->loaded) && strcmp(module->path, path) == 0 &&
            memcmp(module->build_id, wanted->build_id, MAX_BUILD_ID) == 0) {
            STORE(module->start, wanted->start);
            STORE(module->end, wanted->end);
            STORE(module->bias, wanted->bias);
            STORE(module->eh_frame_hdr, wanted->eh_frame_hdr);
            STORE(module->loaded, true);
            return module;
        }
    }
    return NULL;
}

/* Threads that race here list the module twice, which the reader mends. */
static struct module *add_module_named(const struct object *object, const char *path)
{
    struct module wanted;

    describe(object, &wanted);
    struct module *module = revive(&wanted, path);
    if (module)
        return module;

    size_t path_size = strlen(path) + 1;
    if (id_limit() < MAX_MODULES)
        wanted.id = __atomic_add_fetch(&last_id, 1, __ATOMIC_RELAXED);
    if (wanted.id == 0 || wanted.id >= MAX_MODULES ||
        !(module = own_memory_allocate(sizeof wanted + path_size))) {
        STORE(overflowed, true);
        return NULL;
    }
    *module = wanted;
    memcpy(module->path, path, path_size);
    STORE(modules[wanted.id], module);
    return module;
}

struct path_search {
    const struct object *object;
    struct module *module;
};

static void add_if_at_start(const struct mapping *mapping, void *context)
{
    struct path_search *search = context;

    if (search->object->start - mapping->start < mapping->end - mapping->start &&
        mapping->name[0] == '/')
        search->module = add_module_named(search->object, mapping->name);
}

static SLOW_PATH struct module *add_module(const struct object *object)
{
    struct path_search search = {object, NULL};

    /* The program has no name here, and a relative one may date from before a chdir(). */
    if (object->name[0] != '/') {
        const int saved_errno = errno;
        char buffer[PATH_MAX];
        maps_visit_using(buffer, sizeof buffer, add_if_at_start, &search);
        errno = saved_errno;
    }
    return search.module ? search.module : add_module_named(object, object->name);
}

const struct module *module_containing(uintptr_t address)
{
    struct object object;

    if (!find_object(address, &object))
        return NULL;
    for (uint32_t id = 1, limit = id_limit(); id < limit; id++) {
        const struct module *module = LOAD(modules[id]);
        if (module && LOAD(module->loaded) && LOAD(module->start) == object.start)
            return module;
    }
    return add_module(&object);
}

bool module_describe(uintptr_t address, struct module *module)
{
    struct object object;

    if (!find_object(address, &object))
        return false;
    describe(&object, module);
    return true;
}

uintptr_t module_end(uintptr_t address)
{
    struct object object;
    return find_object(address, &object) ? object_end(&object) : 0;
}

bool modules_overflowed(void)
{
    return LOAD(overflowed);
}

const struct module *module_with_id(uint32_t id)
{
    return id < MAX_MODULES ? LOAD(modules[id]) : NULL;
}

bool modules_drop_unloaded(void)
{
    bool dropped = false;

    if (!may_have_unloaded())
        return false;
    for (uint32_t id = 1, limit = id_limit(); id < limit; id++) {
        struct module *module = LOAD(modules[id]);
        if (module && LOAD(module->loaded) && !is_loaded(module)) {
            STORE(module->loaded, false);
            dropped = true;
        }
    }
    return dropped;
}
