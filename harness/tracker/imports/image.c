#include "tracker/imports/image.h"

#include "tracker/tracker.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined __x86_64__ && defined __LP64__
enum { CALL = R_X86_64_JUMP_SLOT, ADDRESS = R_X86_64_GLOB_DAT, VARIABLE = R_X86_64_64 };
#elif defined __aarch64__
enum { CALL = R_AARCH64_JUMP_SLOT, ADDRESS = R_AARCH64_GLOB_DAT, VARIABLE = R_AARCH64_ABS64 };
#else
enum { CALL = -1, ADDRESS = -2, VARIABLE = -3 };
#endif

const bool image_imports_known = CALL >= 0;

static const ElfW(Phdr) * find_segment(const struct dl_phdr_info *module, uint32_t type)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == type)
            return &module->dlpi_phdr[i];
    return NULL;
}

struct image image_read(const struct dl_phdr_info *module)
{
    const ElfW(Phdr) *dynamic = find_segment(module, PT_DYNAMIC);
    const ElfW(Dyn) *entry = dynamic ? (void *)(module->dlpi_addr + dynamic->p_vaddr) : NULL;
    struct image image = {.module = module};
    size_t relative_count = 0;

    for (; entry && entry->d_tag != DT_NULL; entry++) {
        /* The loader has added the bias, unless the section is read-only. */
        const uintptr_t value = entry->d_un.d_val;
        const void *address =
            (void *)(value < module->dlpi_addr ? value + module->dlpi_addr : value);

        switch (entry->d_tag) {
        case DT_SYMTAB:
            image.symbols = address;
            break;
        case DT_STRTAB:
            image.names = address;
            break;
        case DT_GNU_HASH:
            image.gnu_hash = address;
            break;
        case DT_HASH:
            image.old_hash = address;
            break;
        case DT_JMPREL:
            image.calls.items = address;
            break;
        case DT_PLTRELSZ:
            image.calls.count = value / sizeof(ElfW(Rela));
            break;
        case DT_RELA:
            image.data.items = address;
            break;
        case DT_RELASZ:
            image.data.count = value / sizeof(ElfW(Rela));
            break;
        case DT_RELACOUNT:
            relative_count = value;
            break;
        default:
            break;
        }
    }
    /* Most of a large library's relocations are these, which come first and have no symbol. */
    if (relative_count > 0 && relative_count <= image.data.count)
        image.data = (struct relocations){image.data.items + relative_count,
                                          image.data.count - relative_count};
    return image;
}

uint32_t image_hash(const char *name)
{
    uint32_t hash = 5381;

    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    return hash;
}

static void *definition_at(const struct image *image, uint32_t index, const char *name)
{
    const ElfW(Sym) *symbol = &image->symbols[index];

    if (symbol->st_shndx == SHN_UNDEF || strcmp(image->names + symbol->st_name, name) != 0)
        return NULL;
    return (void *)(image->module->dlpi_addr + symbol->st_value);
}

static void *find_by_gnu_hash(const struct image *image, const char *name, uint32_t hash)
{
    const uint32_t *table = image->gnu_hash, bucket_count = table[0], first_hashed = table[1];
    const uint32_t *buckets = (const uint32_t *)((const ElfW(Addr) *)&table[4] + table[2]);

    for (uint32_t i = bucket_count ? buckets[hash % bucket_count] : 0; i != STN_UNDEF; i++) {
        const uint32_t link = buckets[bucket_count + i - first_hashed];
        void *address = (link | 1) == (hash | 1) ? definition_at(image, i, name) : NULL;
        if (address || link & 1)
            return address;
    }
    return NULL;
}

static void *find_by_old_hash(const struct image *image, const char *name)
{
    const uint32_t bucket_count = image->old_hash[0], *buckets = &image->old_hash[2];
    uint32_t hash = 0;
    void *address = NULL;

    for (const char *at = name; *at; at++) {
        hash = (hash << 4) + (unsigned char)*at;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    for (uint32_t i = bucket_count ? buckets[hash % bucket_count] : 0; i != STN_UNDEF && !address;
         i = buckets[bucket_count + i])
        address = definition_at(image, i, name);
    return address;
}

void *image_symbol(const struct image *image, const char *name, uint32_t hash)
{
    if (image->gnu_hash)
        return find_by_gnu_hash(image, name, hash);
    return image->old_hash ? find_by_old_hash(image, name) : NULL;
}

static const ElfW(Phdr) * segment_holding(const struct dl_phdr_info *module, const void *address)
{
    for (const ElfW(Phdr) *segment = module->dlpi_phdr;
         segment < module->dlpi_phdr + module->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)address - (module->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
            return segment;
    return NULL;
}

bool image_holds(const struct dl_phdr_info *module, const void *address)
{
    return segment_holding(module, address) != NULL;
}

bool image_holds_code(const struct dl_phdr_info *module, const void *address)
{
    const ElfW(Phdr) *segment = segment_holding(module, address);
    return segment && segment->p_flags & PF_X;
}

static void visit_relocations(const struct image *image, struct relocations relocations,
                              void (*visit)(const struct image *image, struct import import))
{
    for (size_t i = 0; relocations.items && i < relocations.count; i++) {
        const ElfW(Rela) *relocation = &relocations.items[i];
        const int type = (int)ELF64_R_TYPE(relocation->r_info);
        if (type != CALL && type != ADDRESS && type != VARIABLE)
            continue;

        const ElfW(Sym) *symbol = &image->symbols[ELF64_R_SYM(relocation->r_info)];
        struct import import = {image->names + symbol->st_name, IMPORT_VARIABLE,
                                (void **)(image->module->dlpi_addr + relocation->r_offset),
                                relocation};
        if (type != VARIABLE)
            import.kind = type == CALL ? IMPORT_CALL : IMPORT_ADDRESS;
        if (symbol->st_shndx == SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT)
            visit(image, import);
    }
}

void image_visit_imports(const struct image *image,
                         void (*visit)(const struct image *image, struct import import))
{
    if (image_imports_known) {
        visit_relocations(image, image->calls, visit);
        visit_relocations(image, image->data, visit);
    }
}

bool image_import_may_reach(const struct image *image, struct import import, const void *function)
{
    return *import.slot == function ||
           (import.kind == IMPORT_CALL && image_holds(image->module, *import.slot));
}

bool image_write(const struct image *image, void **slot, void *value)
{
    const ElfW(Phdr) *segment = segment_holding(image->module, slot);
    const ElfW(Phdr) *relro = find_segment(image->module, PT_GNU_RELRO);
    const uintptr_t size = (uintptr_t)getpagesize(), page = (uintptr_t)slot & -size;
    const uintptr_t start = relro ? image->module->dlpi_addr + relro->p_vaddr : 0;
    const bool sealed =
        relro && page >= (start & -size) && page < ((start + relro->p_memsz) & -size);

    if (!segment || !(segment->p_flags & PF_W) ||
        (sealed && mprotect((void *)page, size, PROT_READ | PROT_WRITE) != 0))
        return false;
    STORE(*slot, value);
    if (sealed)
        mprotect((void *)page, size, PROT_READ);
    return true;
}

bool image_divert(const struct image *image, struct import import, void **place)
{
    ElfW(Addr) *offset = (ElfW(Addr) *)&import.relocation->r_offset;
    const ElfW(Phdr) *segment = segment_holding(image->module, offset);
    const uintptr_t size = (uintptr_t)getpagesize();
    void *page = (void *)((uintptr_t)offset & -size);

    if (!segment)
        return false;

    const int protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                           (segment->p_flags & PF_X ? PROT_EXEC : 0);
    if (mprotect(page, size, protection | PROT_WRITE) != 0)
        return false;
    STORE(*offset, (uintptr_t)place - image->module->dlpi_addr);
    mprotect(page, size, protection);
    return true;
}
