#include "watch/symbol_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DEBUG_ROOT "/usr/lib/debug"

enum { BUILD_ID_TEXT_SIZE = 129 };

/* A mapped file. Nothing in it is trusted to lie within it. */
struct image {
    const char *bytes;
    size_t size;
    const ElfW(Shdr) * sections;
    size_t section_count, names_section;
};

static const void *bytes_at(const struct image *image, uint64_t offset, uint64_t size)
{
    return offset <= image->size && size <= image->size - offset ? image->bytes + offset : NULL;
}

static void image_close(struct image *image)
{
    syscall(SYS_munmap, image->bytes, image->size);
}

/* By raw system calls, so that no wrapper counts the mapping. */
static bool image_open(struct image *image, const char *path)
{
    const int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    struct stat status;

    if (fd < 0)
        return false;
    image->size = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
    image->bytes = (char *)syscall(SYS_mmap, NULL, image->size, PROT_READ, MAP_PRIVATE, fd, 0L);
    syscall(SYS_close, fd);
    if (image->bytes == MAP_FAILED)
        return false;

    const ElfW(Ehdr) *header = bytes_at(image, 0, sizeof *header);
    if (header && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
        header->e_shentsize == sizeof *image->sections) {
        image->section_count = header->e_shnum;
        image->names_section = header->e_shstrndx;
        image->sections =
            bytes_at(image, header->e_shoff, image->section_count * sizeof *image->sections);
        if (image->sections)
            return true;
    }
    image_close(image);
    return false;
}

static const void *content_of(const struct image *image, const ElfW(Shdr) * section)
{
    const bool stored = section && section->sh_type != SHT_NOBITS;
    return stored ? bytes_at(image, section->sh_offset, section->sh_size) : NULL;
}

static const char *string_at(const struct image *image, size_t section, size_t offset)
{
    if (section >= image->section_count)
        return "";

    const ElfW(Shdr) *table = &image->sections[section];
    const char *strings = content_of(image, table);
    const bool ends = strings && offset < table->sh_size && strings[table->sh_size - 1] == '\0';

    return ends ? strings + offset : "";
}

static const ElfW(Shdr) * find_section(const struct image *image, const char *name)
{
    for (size_t i = 0; i < image->section_count; i++)
        if (strcmp(string_at(image, image->names_section, image->sections[i].sh_name), name) == 0)
            return &image->sections[i];
    return NULL;
}

static bool visit_table(const struct image *image, const char *name, symbol_visitor *visit,
                        void *context)
{
    const ElfW(Shdr) *table = find_section(image, name);
    const ElfW(Sym) *entries = content_of(image, table);
    const char *source = "";

    for (size_t i = 0; entries && i < table->sh_size / sizeof *entries; i++) {
        const ElfW(Sym) *entry = &entries[i];
        const unsigned binding = ELF64_ST_BIND(entry->st_info);
        const struct file_symbol symbol = {
            .name = string_at(image, table->sh_link, entry->st_name),
            .source = binding == STB_LOCAL ? source : "",
            .value = entry->st_value,
            .size = entry->st_size,
            .type = ELF64_ST_TYPE(entry->st_info),
            .binding = binding,
            .exported = table->sh_type == SHT_DYNSYM,
        };
        if (symbol.type == STT_FILE)
            source = symbol.name;
        else if (*symbol.name && entry->st_shndx != SHN_UNDEF && entry->st_shndx != SHN_ABS)
            visit(&symbol, context);
    }
    return entries != NULL;
}

/* In hexadecimal, or empty. */
static void read_build_id(const struct image *image, char text[static BUILD_ID_TEXT_SIZE])
{
    const ElfW(Shdr) *section = find_section(image, ".note.gnu.build-id");
    const unsigned char *note = content_of(image, section);
    const size_t start = sizeof(ElfW(Nhdr)) + sizeof "GNU";

    *text = '\0';
    for (size_t i = 0; note && start + i < section->sh_size && 2 * i + 2 < BUILD_ID_TEXT_SIZE; i++)
        snprintf(text + 2 * i, 3, "%02x", note[start + i]);
}

/* Another build's addresses would name the wrong bytes. */
static bool visit_if_same_build(const char *path, const char *build_id, symbol_visitor *visit,
                                void *context)
{
    char its_id[BUILD_ID_TEXT_SIZE];
    struct image image;

    if (!image_open(&image, path))
        return false;
    read_build_id(&image, its_id);
    const bool found =
        strcmp(its_id, build_id) == 0 && visit_table(&image, ".symtab", visit, context);
    image_close(&image);
    return found;
}

/* In the places where gdb looks. */
static bool visit_debug_file(const struct image *image, const char *path, symbol_visitor *visit,
                             void *context)
{
    static const char *const places[][2] = {{"", ""}, {"", ".debug/"}, {DEBUG_ROOT, ""}};
    static char real[PATH_MAX], candidate[2 * PATH_MAX];
    char build_id[BUILD_ID_TEXT_SIZE];

    read_build_id(image, build_id);
    if (*build_id) {
        snprintf(candidate, sizeof candidate, DEBUG_ROOT "/.build-id/%.2s/%s.debug", build_id,
                 build_id + 2);
        if (visit_if_same_build(candidate, build_id, visit, context))
            return true;
    }

    const ElfW(Shdr) *section = find_section(image, ".gnu_debuglink");
    const char *link = content_of(image, section);
    if (!link || !memchr(link, '\0', section->sh_size) || !realpath(path, real))
        return false;
    *basename(real) = '\0';
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        snprintf(candidate, sizeof candidate, "%s%s%s%.255s", places[i][0], real, places[i][1],
                 link);
        if (visit_if_same_build(candidate, build_id, visit, context))
            return true;
    }
    return false;
}

bool symbol_file_visit(const char *path, symbol_visitor *visit, void *context)
{
    struct image image;

    if (!image_open(&image, path))
        return false;
    visit_table(&image, ".dynsym", visit, context);
    const bool complete = visit_table(&image, ".symtab", visit, context) ||
                          visit_debug_file(&image, path, visit, context);
    image_close(&image);
    return complete;
}
