#include "launch/executable.h"

#include "launch/process.h"
#include "support/memory.h"

#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum linkage { NOT_ELF, OTHER_WORD_SIZE, STATIC, DYNAMIC };

static enum linkage read_linkage(int fd, char loader[static PATH_MAX])
{
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;

    if (pread(fd, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return NOT_ELF;
    if (header.e_ident[EI_CLASS] != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32))
        return OTHER_WORD_SIZE;
    for (size_t i = 0; i < header.e_phnum; i++) {
        off_t offset = (off_t)(header.e_phoff + i * sizeof segment);
        if (pread(fd, &segment, sizeof segment, offset) != sizeof segment)
            return NOT_ELF;
        if (segment.p_type == PT_INTERP) {
            ssize_t length = pread(fd, loader, PATH_MAX - 1, (off_t)segment.p_offset);
            loader[length > 0 ? length : 0] = '\0';
            return DYNAMIC;
        }
    }
    return STATIC;
}

static enum linkage linkage_of(const char *path, char loader[static PATH_MAX])
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NOT_ELF;

    enum linkage linkage = read_linkage(fd, loader);
    close(fd);
    return linkage;
}

const char *executable_preload_obstacle(const char *path)
{
    char loader[PATH_MAX];
    struct stat status;
    enum linkage linkage = linkage_of(path, loader);

    if (linkage == STATIC)
        return "is statically linked, so the tracker cannot be preloaded; link it dynamically";
    if (linkage == OTHER_WORD_SIZE)
        return "has another word size than memslope, so the tracker cannot be preloaded";
    if (stat(path, &status) == 0 && (status.st_mode & (S_ISUID | S_ISGID)))
        return "is set-user-ID or set-group-ID, so the loader refuses to preload the tracker";
    return NULL;
}

void executable_libraries(const char *path, struct string_list *libraries)
{
    char loader[PATH_MAX], *listing, *rest;
    char *program = realpath(path, NULL); /* $ORIGIN is where the file really is */
    const struct process_spec spec = {.argv = (char *[]){loader, "--list", program, NULL},
                                      .output = &listing};
    struct process_outcome outcome;

    /* A shared library names no loader, so ours lists it. */
    bool listable =
        program &&
        (linkage_of(program, loader) == DYNAMIC ||
         (strstr(basename(program), ".so") && linkage_of("/proc/self/exe", loader) == DYNAMIC));

    if (listable && process_run(&spec, &outcome) == 0) {
        /* "\tNAME => PATH (0xADDRESS)" */
        for (char *line = strtok_r(listing, "\n", &rest); line;
             line = strtok_r(NULL, "\n", &rest)) {
            const char *arrow = strstr(line, " => "), *address = strrchr(line, '(');
            const char *start = arrow ? arrow + strlen(" => ") : line + strspn(line, "\t");
            const bool is_file = arrow || strchr(line, '/'); /* the vDSO is none */
            if (is_file && address && address > start + 1)
                string_list_take(libraries, xstrndup(start, (size_t)(address - 1 - start)));
        }
        free(listing);
    }
    free(program);
}

static bool brings_in_code(const char *function)
{
    static const char *const starts[] = {"dlopen",      "dlmopen", "execl", "execv",  "fexecve",
                                         "posix_spawn", "system",  "popen", "syscall"};

    for (size_t i = 0; function && i < COUNT_OF(starts); i++)
        if (text_starts_with(function, starts[i]))
            return true;
    return false;
}

static bool imports_no_way_in(Elf *elf)
{
    GElf_Shdr header;
    GElf_Sym symbol;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
            continue;
        Elf_Data *symbols = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(symbols, i, &symbol); i++)
            if (symbol.st_shndx == SHN_UNDEF &&
                brings_in_code(elf_strptr(elf, header.sh_link, symbol.st_name)))
                return false;
        return true;
    }
    return false;
}

bool executable_may_load_more(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return true;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    const bool may = !imports_no_way_in(elf);
    elf_end(elf);
    close(fd);
    return may;
}

static int highest_glibc_in(const Elf_Data *strings)
{
    static const char prefix[] = "GLIBC_2.";
    const char *text = strings->d_buf, *end = text + strings->d_size;
    long highest = 0;

    for (const char *stop; text < end && (stop = memchr(text, '\0', (size_t)(end - text)));
         text = stop + 1) {
        const long release =
            text_starts_with(text, prefix) ? strtol(text + strlen(prefix), NULL, 10) : 0;
        highest = release > highest && release < INT_MAX ? release : highest;
    }
    return (int)highest;
}

int executable_glibc_release(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    GElf_Shdr header;
    int release = 0;

    if (fd < 0)
        return 0;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
            continue;
        const Elf_Data *strings = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
        release = strings && strings->d_buf ? highest_glibc_in(strings) : 0;
    }
    elf_end(elf);
    close(fd);
    return release;
}
