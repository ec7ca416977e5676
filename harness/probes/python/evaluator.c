/*
 * A compiler moves a function's rarely run blocks far away, and a stripped file has no symbol for
 * them. They are found as the function that most of the evaluator's outward branches lead into.
 */
#include "probes/python/evaluator.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

enum { FEWEST_BRANCHES = 8 };

/* The search table of .eh_frame_hdr, as every linker writes it. */
struct function_table {
    uint8_t version, encodings[3];
    int32_t frames;
    uint32_t count;
    struct {
        int32_t start, description; /* from the table */
    } functions[];
};

static const uint8_t USUAL_ENCODINGS[] = {0x1b, 0x03, 0x3b};

struct search {
    uintptr_t address;
    const struct function_table *table;
};

static int find_table(struct dl_phdr_info *module, size_t size, void *argument)
{
    struct search *search = argument;
    uintptr_t table = 0;
    bool holds = false;

    (void)size;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr;
         segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
        const uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        holds |= segment->p_type == PT_LOAD && search->address - start < segment->p_memsz;
        table = segment->p_type == PT_GNU_EH_FRAME ? start : table;
    }
    if (holds)
        search->table = (const struct function_table *)table;
    return holds;
}

static struct look_range function_at(const struct function_table *table, uintptr_t address)
{
    const intptr_t offset = (intptr_t)(address - (uintptr_t)table);
    size_t low = 0, high = table->count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (table->functions[middle].start <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0 || low == table->count)
        return (struct look_range){0};

    const intptr_t start = table->functions[low - 1].start;
    return (struct look_range){(uintptr_t)table + (uintptr_t)start,
                               (uint64_t)(table->functions[low].start - start)};
}

/* Other bytes can look like an x86 branch too, so the targets vote. */
static struct look_range find_rare_part(struct look_range body)
{
    enum { BRANCH_SIZE = 6 };
    struct search search = {body.start, NULL};
    struct look_range leader = {0};
    size_t lead = 0;

    dl_iterate_phdr(find_table, &search);
    if (!search.table || memcmp(search.table->encodings, USUAL_ENCODINGS, 3) != 0)
        return leader;
    for (uintptr_t at = body.start; at + BRANCH_SIZE <= body.start + body.size; at++) {
        const uint8_t *code = (const uint8_t *)at;
        int32_t distance;
        if (code[0] != 0x0f || code[1] >> 4 != 8)
            continue;

        memcpy(&distance, code + 2, sizeof distance);
        const uintptr_t target = at + BRANCH_SIZE + (uintptr_t)(intptr_t)distance;
        const struct look_range function = function_at(search.table, target);
        if (function.size == 0 || function.start == body.start)
            continue;
        leader = lead == 0 ? function : leader;
        lead = function.start == leader.start ? lead + 1 : lead - 1;
    }
    return lead >= FEWEST_BRANCHES ? leader : (struct look_range){0};
}

bool evaluator_locate(const void *function, struct interpreter *interpreter)
{
    const ElfW(Sym) *symbol = NULL;
    Dl_info place;

    if (!dladdr1(function, &place, (void **)&symbol, RTLD_DL_SYMENT) || !symbol || !symbol->st_size)
        return false;
    interpreter->evaluator[0] = (struct look_range){(uintptr_t)function, symbol->st_size};
    interpreter->evaluator[1] = find_rare_part(interpreter->evaluator[0]);
    interpreter->has_own_module = strstr(basename(place.dli_fname), "python") != NULL;
    return true;
}
