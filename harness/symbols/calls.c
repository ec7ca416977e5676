#include "symbols/calls.h"

#include <gelf.h>
#include <stdbool.h>
#include <string.h>

static bool is_x86_64(Elf *elf)
{
    GElf_Ehdr header;
    return gelf_getehdr(elf, &header) && header.e_machine == EM_X86_64;
}

static void read_relocations(Elf *elf, Elf_Scn *section, size_t table_index, struct ranges *imports)
{
    Elf_Scn *table = elf_getscn(elf, table_index);
    Elf_Data *relocations = elf_getdata(section, NULL), *symbols = elf_getdata(table, NULL);
    GElf_Shdr table_header;
    GElf_Rela relocation;
    GElf_Sym symbol;

    if (!gelf_getshdr(table, &table_header))
        return;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        uint64_t type = GELF_R_TYPE(relocation.r_info);
        if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) ||
            !gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol) ||
            GELF_ST_TYPE(symbol.st_info) == STT_OBJECT) /* a variable that points to a function */
            continue;
        ranges_add(imports, relocation.r_offset, relocation.r_offset + 1,
                   elf_strptr(elf, table_header.sh_link, symbol.st_name));
    }
}

struct ranges calls_read_imports(Elf *elf)
{
    struct ranges imports = {0};
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; is_x86_64(elf) && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
            read_relocations(elf, section, header.sh_link, &imports);
    ranges_sort(&imports);
    return imports;
}

/* The file's code at an address, or NULL if it has fewer than `length` bytes there. */
static const char *code_at(Elf *elf, uint64_t address, size_t length)
{
    size_t file_size;
    const char *file = elf_rawfile(elf, &file_size);
    GElf_Phdr segment;

    for (int i = 0; file && gelf_getphdr(elf, i, &segment); i++) {
        uint64_t within = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) && within < segment.p_filesz &&
            length <= segment.p_filesz - within && segment.p_offset + within + length <= file_size)
            return file + segment.p_offset + within;
    }
    return NULL;
}

/* The length of these bytes if the code at the address starts with them, else 0. */
static size_t code_starts_with(Elf *elf, uint64_t address, const char *bytes)
{
    size_t length = strlen(bytes);
    const char *code = code_at(elf, address, length);

    return code && memcmp(code, bytes, length) == 0 ? length : 0;
}

/* The address that an instruction with this opcode and a 32-bit displacement refers to, or 0. */
static uint64_t operand_of(Elf *elf, uint64_t address, const char *opcode)
{
    size_t length = code_starts_with(elf, address, opcode);
    int32_t displacement;
    const char *operand = length ? code_at(elf, address + length, sizeof displacement) : NULL;

    if (!operand)
        return 0;
    memcpy(&displacement, operand, sizeof displacement);
    return address + length + sizeof displacement + (uint64_t)(int64_t)displacement;
}

static const char CALL[] = "\xe8", CALL_THROUGH_SLOT[] = "\xff\x15";
static const char JUMP_THROUGH_SLOT[] = "\xff\x25", ENDBR64[] = "\xf3\x0f\x1e\xfa", BND[] = "\xf2";

static uint64_t operand_before(Elf *elf, uint64_t end, const char *opcode)
{
    return operand_of(elf, end - sizeof(int32_t) - strlen(opcode), opcode);
}

static uint64_t slot_of_stub(Elf *elf, uint64_t stub)
{
    stub += code_starts_with(elf, stub, ENDBR64);
    stub += code_starts_with(elf, stub, BND);
    return operand_of(elf, stub, JUMP_THROUGH_SLOT);
}

struct call_target calls_decode(Elf *elf, const struct ranges *imports, uint64_t return_address)
{
    if (!is_x86_64(elf))
        return (struct call_target){0};

    uint64_t target = operand_before(elf, return_address, CALL);
    uint64_t slot = operand_before(elf, return_address, CALL_THROUGH_SLOT); /* -fno-plt */
    const struct range *import =
        ranges_find(imports, slot ? slot : slot_of_stub(elf, target), NULL);

    return import ? (struct call_target){.import = import->item}
                  : (struct call_target){.address = target};
}
