/* The formats are those of DWARF's call frame information and the LSB's "Exception Frames". */
#include "tracker/unwind/frame_rule.h"

#include <stddef.h>
#include <string.h>

enum { DWARF_RBX = 3, DWARF_RBP = 6, DWARF_RSP = 7, DWARF_RETURN_ADDRESS = 16 };
enum { OP_DEREF = 0x06, OP_BREG0 = 0x70, OP_BREG31 = 0x8f };

enum pointer_encoding {
    PE_ULEB128 = 0x01,
    PE_UDATA2 = 0x02,
    PE_UDATA4 = 0x03,
    PE_SLEB128 = 0x09,
    PE_SDATA2 = 0x0a,
    PE_SDATA4 = 0x0b,
    PE_FORMAT_MASK = 0x0f,
    PE_PCREL = 0x10,
    PE_DATAREL = 0x30,
    PE_RELATION_MASK = 0x70,
};

enum instruction {
    CFA_NOP = 0x00,
    CFA_SET_LOC = 0x01,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2 = 0x03,
    CFA_ADVANCE_LOC4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEF_CFA = 0x0c,
    CFA_DEF_CFA_REGISTER = 0x0d,
    CFA_DEF_CFA_OFFSET = 0x0e,
    CFA_DEF_CFA_EXPRESSION = 0x0f,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_EXTENDED_SF = 0x11,
    CFA_DEF_CFA_SF = 0x12,
    CFA_DEF_CFA_OFFSET_SF = 0x13,
    CFA_VAL_OFFSET = 0x14,
    CFA_VAL_OFFSET_SF = 0x15,
    CFA_VAL_EXPRESSION = 0x16,
    CFA_GNU_ARGS_SIZE = 0x2e,

    /* These three hold an operand in their low bits. */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    CFA_OPERAND_MASK = 0x3f,
};

enum { MAX_REMEMBERED = 8 };

static const struct place UNKNOWN = {BASE_UNKNOWN, 0}, UNCHANGED = {BASE_UNCHANGED, 0};

/* Reading past the end gives zeros. */
struct bytes {
    const uint8_t *next, *end;
};

/* What the functions of one compilation share. */
struct cie {
    uint64_t code_factor;
    int64_t data_factor;
    uint8_t pointer_encoding;
    bool has_augmentation_data, is_signal_frame;
    struct bytes instructions;
};

struct interpreter {
    const struct cie *cie;
    uintptr_t location;
    struct frame_rule rule, initial, remembered[MAX_REMEMBERED];
    size_t remembered_count;
};

static struct bytes take_bytes(struct bytes *in, uint64_t size)
{
    const uint8_t *start = in->next;
    in->next = size < (size_t)(in->end - start) ? start + size : in->end;
    return (struct bytes){start, in->next};
}

static uint64_t take_fixed(struct bytes *in, size_t size)
{
    struct bytes field = take_bytes(in, size);
    uint64_t value = 0;

    while (field.end > field.next)
        value = value << 8 | *--field.end;
    return value;
}

static uint64_t take_leb128(struct bytes *in, bool is_signed)
{
    uint64_t value = 0, byte;
    unsigned shift = 0;

    do {
        byte = take_fixed(in, 1);
        value |= (byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80 && shift < 64);
    if (is_signed && byte & 0x40 && shift < 64)
        value |= UINT64_MAX << shift;
    return value;
}

static uint64_t take_unsigned(struct bytes *in)
{
    return take_leb128(in, false);
}

static int64_t take_signed(struct bytes *in)
{
    return (int64_t)take_leb128(in, true);
}

static struct bytes take_block(struct bytes *in)
{
    return take_bytes(in, take_unsigned(in));
}

static uintptr_t take_pointer(struct bytes *in, unsigned encoding)
{
    uintptr_t base = (encoding & PE_RELATION_MASK) == PE_PCREL ? (uintptr_t)in->next : 0;

    switch (encoding & PE_FORMAT_MASK) {
    case PE_ULEB128:
        return base + take_unsigned(in);
    case PE_SLEB128:
        return base + (uintptr_t)take_signed(in);
    case PE_UDATA2:
        return base + take_fixed(in, 2);
    case PE_SDATA2:
        return base + (uintptr_t)(int16_t)take_fixed(in, 2);
    case PE_UDATA4:
        return base + take_fixed(in, 4);
    case PE_SDATA4:
        return base + (uintptr_t)(int32_t)take_fixed(in, 4);
    default:
        return base + take_fixed(in, 8);
    }
}

/* The body of a CIE or an FDE. No linker writes the 64-bit form, which comes back empty. */
static struct bytes entry_at(const uint8_t *start)
{
    uint32_t length;

    memcpy(&length, start, sizeof length);
    start += sizeof length;
    return (struct bytes){start, length == UINT32_MAX ? start : start + length};
}

/* The last FDE that starts at or before the instruction, from the linker's sorted table. */
static const uint8_t *search_table(const uint8_t *header, uintptr_t instruction)
{
    enum { VERSION, FRAME_ENCODING, COUNT_ENCODING, TABLE_ENCODING, FIELDS };
    struct row {
        int32_t function, fde;
    };

    if (header[VERSION] != 1 || header[TABLE_ENCODING] != (PE_DATAREL | PE_SDATA4))
        return NULL;
    struct bytes in = {header + FIELDS, header + FIELDS + 2 * sizeof(uint64_t)};
    take_pointer(&in, header[FRAME_ENCODING]);
    size_t low = 0, high = take_pointer(&in, header[COUNT_ENCODING]);
    const struct row *rows = (const struct row *)in.next;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)(header + rows[middle].function) <= instruction)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? header + rows[low - 1].fde : NULL;
}

static bool parse_cie(const uint8_t *start, struct cie *cie)
{
    struct bytes in = entry_at(start);

    take_fixed(&in, 4); /* the id */
    uint64_t version = take_fixed(&in, 1);
    if (version != 1 && version != 3)
        return false;
    const char *augmentation = (const char *)in.next;
    take_bytes(&in, strlen(augmentation) + 1);

    *cie = (struct cie){.has_augmentation_data = augmentation[0] == 'z'};
    cie->code_factor = take_unsigned(&in);
    cie->data_factor = take_signed(&in);
    if (take_unsigned(&in) != DWARF_RETURN_ADDRESS)
        return false;

    if (cie->has_augmentation_data) {
        struct bytes data = take_block(&in);
        while (*++augmentation) {
            if (*augmentation == 'R')
                cie->pointer_encoding = (uint8_t)take_fixed(&data, 1);
            else if (*augmentation == 'P')
                take_pointer(&data, (unsigned)take_fixed(&data, 1));
            else if (*augmentation == 'L')
                take_fixed(&data, 1);
            else if (*augmentation == 'S')
                cie->is_signal_frame = true;
        }
    }
    cie->instructions = in;
    return *augmentation == '\0';
}

static enum base base_of(uint64_t dwarf_register)
{
#ifdef WITH_ALL_SAVED_REGISTERS
    if (dwarf_register >= 12 && dwarf_register <= 15)
        return (enum base)(BASE_R12 + dwarf_register - 12);
#endif
    return dwarf_register == DWARF_RBX   ? BASE_RBX
           : dwarf_register == DWARF_RBP ? BASE_RBP
           : dwarf_register == DWARF_RSP ? BASE_RSP
                                         : BASE_UNKNOWN;
}

static struct place place_at(enum base base, int64_t offset)
{
    return offset == (int32_t)offset ? (struct place){base, (int32_t)offset} : UNKNOWN;
}

/* NULL for a register that is not followed. */
static struct place *place_of(struct frame_rule *rule, uint64_t dwarf_register)
{
    if (dwarf_register == DWARF_RETURN_ADDRESS)
        return &rule->return_address;
    enum base base = base_of(dwarf_register);
    return base < BASE_RSP ? &rule->saved[base] : NULL;
}

/* Understands "register + offset", followed by one dereference if `is_stored`. */
static struct place parse_expression(struct bytes in, bool is_stored)
{
    uint64_t operation = take_fixed(&in, 1);
    if (operation < OP_BREG0 || operation > OP_BREG31)
        return UNKNOWN;
    struct place place = place_at(base_of(operation - OP_BREG0), take_signed(&in));
    if (is_stored && take_fixed(&in, 1) != OP_DEREF)
        return UNKNOWN;
    return in.next == in.end ? place : UNKNOWN;
}

/* Runs an instruction that says where a register is saved. False if it is no such instruction. */
static bool run_register_instruction(struct interpreter *state, unsigned instruction,
                                     uint64_t dwarf_register, struct bytes *in)
{
    const struct place *initial = place_of(&state->initial, dwarf_register);
    struct place place = UNKNOWN;

    switch (instruction) {
    case CFA_OFFSET:
    case CFA_OFFSET_EXTENDED:
        place = place_at(BASE_CFA, (int64_t)take_unsigned(in) * state->cie->data_factor);
        break;
    case CFA_OFFSET_EXTENDED_SF:
        place = place_at(BASE_CFA, take_signed(in) * state->cie->data_factor);
        break;
    case CFA_EXPRESSION:
        place = parse_expression(take_block(in), false);
        break;
    case CFA_RESTORE:
    case CFA_RESTORE_EXTENDED:
        place = initial ? *initial : UNKNOWN;
        break;
    case CFA_SAME_VALUE:
        place = UNCHANGED;
        break;
    case CFA_REGISTER:
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        take_unsigned(in);
        break;
    case CFA_VAL_EXPRESSION:
        take_block(in);
        break;
    case CFA_UNDEFINED:
        break;
    default:
        return false;
    }
    struct place *target = place_of(&state->rule, dwarf_register);
    if (target)
        *target = place;
    return true;
}

static bool run_instruction(struct interpreter *state, struct bytes *in)
{
    const struct cie *cie = state->cie;
    struct frame_rule *rule = &state->rule;
    unsigned byte = (unsigned)take_fixed(in, 1), operand = byte & CFA_OPERAND_MASK;
    unsigned instruction = byte > CFA_OPERAND_MASK ? byte - operand : byte;

    switch (instruction) {
    case CFA_NOP:
        return true;
    case CFA_GNU_ARGS_SIZE:
        take_unsigned(in);
        return true;
    case CFA_SET_LOC:
        state->location = take_pointer(in, cie->pointer_encoding);
        return true;
    case CFA_ADVANCE_LOC:
        state->location += operand * cie->code_factor;
        return true;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        state->location += take_fixed(in, 1U << (byte - CFA_ADVANCE_LOC1)) * cie->code_factor;
        return true;
    case CFA_REMEMBER_STATE:
        if (state->remembered_count == MAX_REMEMBERED)
            return false;
        state->remembered[state->remembered_count++] = *rule;
        return true;
    case CFA_RESTORE_STATE:
        if (state->remembered_count == 0)
            return false;
        *rule = state->remembered[--state->remembered_count];
        return true;
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_SF:
    case CFA_DEF_CFA_REGISTER:
        rule->cfa.base = base_of(take_unsigned(in));
        rule->cfa_is_stored = false;
        if (instruction == CFA_DEF_CFA)
            rule->cfa = place_at(rule->cfa.base, (int64_t)take_unsigned(in));
        else if (instruction == CFA_DEF_CFA_SF)
            rule->cfa = place_at(rule->cfa.base, take_signed(in) * cie->data_factor);
        return true;
    case CFA_DEF_CFA_OFFSET:
        rule->cfa = place_at(rule->cfa.base, (int64_t)take_unsigned(in));
        return true;
    case CFA_DEF_CFA_OFFSET_SF:
        rule->cfa = place_at(rule->cfa.base, take_signed(in) * cie->data_factor);
        return true;
    case CFA_DEF_CFA_EXPRESSION:
        rule->cfa = parse_expression(take_block(in), true);
        rule->cfa_is_stored = true;
        return true;
    case CFA_OFFSET:
    case CFA_RESTORE:
        return run_register_instruction(state, instruction, operand, in);
    default:
        return run_register_instruction(state, instruction, take_unsigned(in), in);
    }
}

static bool run_until(struct interpreter *state, struct bytes in, uintptr_t instruction)
{
    while (in.next < in.end && state->location <= instruction)
        if (!run_instruction(state, &in))
            return false;
    return true;
}

bool frame_rule_find(const void *eh_frame_hdr, uintptr_t instruction, struct frame_rule *rule)
{
    const uint8_t *fde = search_table(eh_frame_hdr, instruction);
    if (!fde)
        return false;

    struct bytes in = entry_at(fde);
    const uint8_t *cie_pointer = in.next;
    uint64_t cie_distance = take_fixed(&in, 4);
    struct cie cie;
    if (cie_distance == 0 || !parse_cie(cie_pointer - cie_distance, &cie))
        return false;

    uintptr_t function = take_pointer(&in, cie.pointer_encoding);
    if (instruction - function >= take_pointer(&in, cie.pointer_encoding & PE_FORMAT_MASK))
        return false;
    if (cie.has_augmentation_data)
        take_block(&in);

    struct interpreter state = {.cie = &cie, .location = function};
    state.rule = (struct frame_rule){
        .cfa = UNKNOWN, .return_address = UNKNOWN, .is_signal_frame = cie.is_signal_frame};
    for (int i = 0; i < SAVED_REGISTERS; i++)
        state.rule.saved[i] = UNCHANGED;
    state.initial = state.rule;
    if (!run_until(&state, cie.instructions, instruction))
        return false;
    state.initial = state.rule;
    if (!run_until(&state, in, instruction))
        return false;
    *rule = state.rule;
    return true;
}
