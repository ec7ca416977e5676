#include "holders/frames.h"

#include "tracker/unwind/frame_rule.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_FRAMES = 2048 };

#define REGISTER(name) offsetof(struct user_regs_struct, name)

/* From the file, since reading the process's copy would make it resident there. */
struct unwind_table {
    const struct region *code;
    void *file; /* may be MAP_FAILED */
    size_t size;
    const char *header; /* .eh_frame_hdr in that, or NULL */
    uint64_t shift;     /* from an address in the process to the one that this header has for it */
};

static void find_header(struct unwind_table *table)
{
    const Elf64_Ehdr *elf = table->file;
    const Elf64_Phdr *header = NULL, *code = NULL;

    if (table->size < sizeof *elf || memcmp(elf->e_ident, ELFMAG, SELFMAG) != 0 ||
        elf->e_phoff > table->size ||
        elf->e_phnum > (table->size - elf->e_phoff) / sizeof(Elf64_Phdr))
        return;

    const Elf64_Phdr *segments = (const Elf64_Phdr *)((const char *)elf + elf->e_phoff);
    for (const Elf64_Phdr *at = segments; at < segments + elf->e_phnum; at++)
        if (at->p_type == PT_GNU_EH_FRAME && at->p_offset + at->p_filesz <= table->size)
            header = at;
        else if (at->p_type == PT_LOAD && at->p_flags & PF_X &&
                 at->p_offset / PAGE <= table->code->file_offset / PAGE)
            code = at;
    if (!header || !code)
        return;

    const uint64_t bias =
        table->code->start - table->code->file_offset + code->p_offset - code->p_vaddr;
    table->header = (const char *)elf + header->p_offset;
    table->shift = (uint64_t)table->header - (bias + header->p_vaddr);
}

static const struct unwind_table *table_of(struct frames *frames, const struct region *code)
{
    EACH (table, frames->tables)
        if (table->code == code)
            return table;
    APPEND(frames->tables, (struct unwind_table){code, .file = MAP_FAILED});

    struct unwind_table *table = &frames->tables.items[frames->tables.count - 1];
    const int fd = open(code->path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (fd >= 0 && fstat(fd, &status) == 0) {
        table->size = (size_t)status.st_size;
        table->file = mmap(NULL, table->size, PROT_READ, MAP_PRIVATE, fd, 0);
    }
    if (fd >= 0)
        close(fd);
    if (table->file != MAP_FAILED)
        find_header(table);
    return table;
}

struct cursor {
    uint64_t instruction;
    uint64_t values[BASE_CFA + 1];    /* by enum base */
    uint64_t places[SAVED_REGISTERS]; /* where each of those values is kept */
};

static uint64_t locate(const struct cursor *cursor, struct place place)
{
    return place.base <= BASE_CFA ? cursor->values[place.base] + (uint64_t)place.offset : 0;
}

/* A function saves the registers that it uses, so what they held until here is its own. */
static bool step(struct frames *frames, const struct target *target, const struct thread *thread,
                 struct cursor *cursor)
{
    const struct region *code = target_region(target, cursor->instruction);
    const struct unwind_table *table = code && code->path ? table_of(frames, code) : NULL;
    struct frame_rule rule;

    if (!table || !table->header ||
        !frame_rule_find(table->header, cursor->instruction + table->shift, &rule))
        return false;

    const uint64_t bottom = cursor->values[BASE_RSP], place = locate(cursor, rule.cfa);
    const uint64_t below = bottom == thread->registers.rsp ? RED_ZONE : 0;
    const uint64_t top = rule.cfa_is_stored ? target_word(target, place) : place;
    const uint64_t owner =
        code->is_memslopes || code->kind == REGION_LIBC ? 0 : cursor->instruction;
    const bool is_on_one_stack = target_region(target, bottom) == target_region(target, top - 1);
    if (top > bottom && is_on_one_stack)
        APPEND(frames->frames, (struct owned_words){bottom - below, top, owner, thread});
    else if (!rule.is_signal_frame)
        return false;

    cursor->values[BASE_CFA] = top;
    struct cursor outer = *cursor;
    for (int i = 0; i < SAVED_REGISTERS; i++) {
        if (rule.saved[i].base == BASE_UNCHANGED)
            continue;
        APPEND(frames->saved,
               (struct owned_words){cursor->places[i], cursor->places[i] + WORD, owner, thread});
        outer.places[i] = locate(cursor, rule.saved[i]);
        outer.values[i] = target_word(target, outer.places[i]);
    }
    outer.values[BASE_RSP] = top;
    outer.instruction =
        target_word(target, locate(cursor, rule.return_address)) - !rule.is_signal_frame;
    *cursor = outer;
    return true;
}

static int lowest_first(const void *left, const void *right)
{
    const struct owned_words *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

void frames_read(struct frames *frames, const struct target *target, const thread_list *threads)
{
    EACH (thread, *threads) {
        const struct user_regs_struct *at = &thread->registers;
        struct cursor cursor = {at->rip,
                                {at->rbx, at->rbp, at->r12, at->r13, at->r14, at->r15, at->rsp},
                                {REGISTER(rbx), REGISTER(rbp), REGISTER(r12), REGISTER(r13),
                                 REGISTER(r14), REGISTER(r15)}};

        effort_check_time();
        for (int depth = 0; thread->is_stopped && depth < MOST_FRAMES; depth++)
            if (!step(frames, target, thread, &cursor))
                break;
    }
    if (frames->frames.count > 0)
        qsort(frames->frames.items, frames->frames.count, sizeof(struct owned_words), lowest_first);
    if (frames->saved.count > 0)
        qsort(frames->saved.items, frames->saved.count, sizeof(struct owned_words), lowest_first);
}

void frames_close(const struct frames *frames)
{
    EACH (table, frames->tables)
        if (table->file != MAP_FAILED)
            munmap(table->file, table->size);
}

static int holds_address(const void *key, const void *item)
{
    const struct owned_words *words = item;
    const uint64_t address = *(const uint64_t *)key;

    return (address >= words->end) - (address < words->start);
}

static const struct owned_words *find(const struct owned_words *all, size_t count, uint64_t address)
{
    return count ? bsearch(&address, all, count, sizeof *all, holds_address) : NULL;
}

uint64_t frames_owner(const struct frames *frames, uint64_t address, const struct thread *thread)
{
    if (thread) {
        EACH (saved, frames->saved)
            if (saved->start >= address && (saved->start > address || saved->thread == thread))
                return saved->start == address ? saved->function : 0;
        return 0;
    }

    const struct owned_words *words = find(frames->saved.items, frames->saved.count, address);
    if (!words)
        words = find(frames->frames.items, frames->frames.count, address);
    return words ? words->function : 0;
}

bool frames_cover(const struct frames *frames, uint64_t address)
{
    return find(frames->frames.items, frames->frames.count, address) != NULL;
}
