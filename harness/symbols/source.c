/*
 * libdw's own look-ups need .debug_aranges, which clang does not write, and walk a whole unit for
 * each address. So units and functions are indexed here, each unit's functions on first use.
 */
#include "symbols/source.h"

#include "support/memory.h"
#include "symbols/ranges.h"

#include <dwarf.h>
#include <stdbool.h>
#include <stdlib.h>

struct unit {
    Dwarf_Die die;
    Dwarf_Die body; /* the same, except with -gsplit-dwarf */
    bool indexed;
    Dwarf_Die *functions;
    size_t function_count;
    struct ranges function_ranges;
};

struct source {
    struct unit *units;
    size_t unit_count;
    struct ranges unit_ranges;
};

static void add_ranges(struct ranges *ranges, Dwarf_Die *die, const void *item)
{
    Dwarf_Addr base, start, end;

    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        if (start != 0) /* the linker leaves discarded code there */
            ranges_add(ranges, start, end, item);
}

struct source *source_index(Dwarf *dwarf)
{
    struct source *source = xcalloc(1, sizeof *source);
    Dwarf_Die die, split;
    uint8_t type;

    for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, &type, &die, &split) == 0;)
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            *ARRAY_PUSH(source->units, source->unit_count) =
                (struct unit){.die = die, .body = split.addr ? split : die};

    for (size_t i = 0; i < source->unit_count; i++)
        add_ranges(&source->unit_ranges, &source->units[i].die, &source->units[i]);
    ranges_sort(&source->unit_ranges);
    return source;
}

void source_free(struct source *source)
{
    if (!source)
        return;
    for (size_t i = 0; i < source->unit_count; i++) {
        free(source->units[i].functions);
        free(source->units[i].function_ranges.items);
    }
    free(source->units);
    free(source->unit_ranges.items);
    free(source);
}

static struct unit *unit_at(struct source *source, uint64_t address)
{
    const struct range *range = ranges_find(&source->unit_ranges, address, NULL);
    return range ? &source->units[(const struct unit *)range->item - source->units] : NULL;
}

/* Functions nest in namespaces, classes, Fortran modules and each other. */
static void collect_functions(struct unit *unit, Dwarf_Die *parent)
{
    Dwarf_Die die;

    for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) == DW_TAG_subprogram &&
            (dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges)))
            *ARRAY_PUSH(unit->functions, unit->function_count) = die;
        collect_functions(unit, &die);
    }
}

static const Dwarf_Die *function_at(struct unit *unit, uint64_t address)
{
    if (!unit->indexed) {
        unit->indexed = true;
        collect_functions(unit, &unit->body);
        for (size_t i = 0; i < unit->function_count; i++)
            add_ranges(&unit->function_ranges, &unit->functions[i], &unit->functions[i]);
        ranges_sort(&unit->function_ranges);
    }
    const struct range *range = ranges_find(&unit->function_ranges, address, NULL);
    return range ? range->item : NULL;
}

/* Finds the inlined call directly within a scope, looking through lexical blocks. */
static bool find_inlined(Dwarf_Die *scope, uint64_t address, Dwarf_Die *found)
{
    Dwarf_Die die;

    for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&die, address) > 0) {
            *found = die;
            return true;
        }
        if (tag == DW_TAG_lexical_block && find_inlined(&die, address, found))
            return true;
    }
    return false;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static bool number_attribute(Dwarf_Die *die, unsigned name, Dwarf_Word *number)
{
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), number) == 0;
}

static char *full_path(struct unit *unit, const char *file)
{
    if (!file)
        return NULL;
    const char *folder = text_attribute(&unit->die, DW_AT_comp_dir);
    if (*file == '/' || !folder || *folder != '/')
        return xstrdup(file);
    return xasprintf("%s/%s", folder, file[0] == '.' && file[1] == '/' ? file + 2 : file);
}

static void place_at_line(struct unit *unit, uint64_t address, struct source_position *position)
{
    Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);

    if (line && dwarf_lineno(line, &position->line) == 0)
        position->file = full_path(unit, dwarf_linesrc(line, NULL, NULL));
}

static void place_at_call(struct unit *unit, Dwarf_Die *inlined, struct source_position *position)
{
    Dwarf_Files *files;
    Dwarf_Word file, line;

    if (number_attribute(inlined, DW_AT_call_file, &file) &&
        dwarf_getsrcfiles(&unit->die, &files, NULL) == 0)
        position->file = full_path(unit, dwarf_filesrc(files, file, NULL, NULL));
    if (number_attribute(inlined, DW_AT_call_line, &line))
        position->line = (int)line;
}

size_t source_locate(struct source *source, uint64_t address, struct source_position **positions)
{
    struct unit *unit = unit_at(source, address);

    *positions = NULL;
    if (!unit)
        return 0;

    const Dwarf_Die *function = function_at(unit, address);
    Dwarf_Die *scopes = NULL; /* outermost first */
    size_t depth = 0;
    if (function) {
        Dwarf_Die scope = *function;
        do
            *ARRAY_PUSH(scopes, depth) = scope;
        while (find_inlined(&scopes[depth - 1], address, &scope));
    }

    size_t count = depth ? depth : 1;
    *positions = xcalloc(count, sizeof **positions);
    place_at_line(unit, address, *positions);
    for (size_t i = 0; i < depth; i++) {
        struct source_position *position = &(*positions)[i];
        Dwarf_Die *scope = &scopes[depth - 1 - i];

        position->name = text_attribute(scope, DW_AT_name);
        position->linkage_name = text_attribute(scope, DW_AT_linkage_name);
        if (!position->linkage_name)
            position->linkage_name = text_attribute(scope, DW_AT_MIPS_linkage_name);
        if (i > 0)
            place_at_call(unit, scope + 1, position);
    }
    free(scopes);
    return count;
}

static uint64_t address_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr address;
    return dwarf_formaddr(dwarf_attr(die, name, &attribute), &address) == 0 ? address : 0;
}

/* Counts the tail calls in a scope, and gives an address within the last. */
static size_t find_tail_calls(Dwarf_Die *scope, uint64_t *address)
{
    size_t count = 0;
    Dwarf_Die die;

    for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
        if (dwarf_hasattr(&die, DW_AT_call_tail_call) || dwarf_hasattr(&die, DW_AT_GNU_tail_call)) {
            uint64_t after = address_attribute(&die, DW_AT_call_return_pc);
            after = after ? after : address_attribute(&die, DW_AT_low_pc);
            *address = after ? after - 1 : address_attribute(&die, DW_AT_call_pc);
            count++;
        } else if (dwarf_tag(&die) != DW_TAG_subprogram) {
            count += find_tail_calls(&die, address);
        }
    }
    return count;
}

uint64_t source_sole_tail_call(struct source *source, uint64_t start)
{
    struct unit *unit = unit_at(source, start);
    const Dwarf_Die *function = unit ? function_at(unit, start) : NULL;
    uint64_t address = 0;

    if (!function)
        return 0;
    Dwarf_Die scope = *function;
    return find_tail_calls(&scope, &address) == 1 ? address : 0;
}
