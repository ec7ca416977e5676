#include "tracker/ticks/stubs.h"

#include "tracker/runtime/spare_stack.h"
#include "tracker/ticks/tallies.h"

#include <stddef.h>

#if defined __LP64__ && (defined __x86_64__ || defined __aarch64__)

#define STUB_COUNT   CAPACITY(2048, 16)
#define STUB_SIZE    16
#define TEXT(number) #number
#define NUMBER(name) TEXT(name)

extern INTERNAL char stub_code[STUB_COUNT][STUB_SIZE];
INTERNAL __attribute__((used)) void *stub_targets[STUB_COUNT];

static const void *keys[STUB_COUNT];

#ifdef __x86_64__

#include <cpuid.h>

INTERNAL __attribute__((used)) bool stubs_use_xsave;

/*
 * r11 carries the target's place, as no call passes anything in it. rax counts a variadic call's
 * vector arguments, and r10 is a nested function's chain. XSAVE keeps the vector registers at their
 * full width: libc's string functions clear the upper halves. The components in its mask, 0xe6, end
 * at byte 2688, and it needs the header at byte 512 zeroed.
 */
/* clang-format off */
__asm__(".pushsection .text\n"
        ".balign " NUMBER(STUB_SIZE) "\n"
        ".globl stub_code\n"
        ".hidden stub_code\n"
        ".type stub_code, @function\n"
        "stub_code:\n"
        "    .cfi_startproc\n"
        "    .set .Loffset, 0\n"
        "    .rept " NUMBER(STUB_COUNT) "\n"
        "    endbr64\n"
        "    lea stub_targets + .Loffset(%rip), %r11\n"
        "    jmp .Lcommon\n"
        "    .balign " NUMBER(STUB_SIZE) "\n"
        "    .set .Loffset, .Loffset + 8\n"
        "    .endr\n"
        ".Lcommon:\n"
        "    push %rbp\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    .irp register, rax, rdi, rsi, rdx, rcx, r8, r9, r10, r11\n"
        "    push %\\register\n"
        "    .endr\n"
        "    and $-16, %rsp\n"
        "    call stubs_make_room\n"
        "    lea -72(%rbp), %rsp\n"
        "    .irp register, r11, r10, r9, r8, rcx, rdx, rsi, rdi, rax, rbp\n"
        "    pop %\\register\n"
        "    .endr\n"
        "    .cfi_def_cfa %rsp, 8\n"
        "    .cfi_restore %rbp\n"
        "    jmp *(%r11)\n"
        "    .cfi_endproc\n"
        ".size stub_code, . - stub_code\n"

        ".globl stubs_save_vectors\n"
        ".hidden stubs_save_vectors\n"
        ".type stubs_save_vectors, @function\n"
        "stubs_save_vectors:\n"
        "    .cfi_startproc\n"
        "    endbr64\n"
        "    push %rbp\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    sub $2688, %rsp\n"
        "    and $-64, %rsp\n"
        "    cmpb $0, stubs_use_xsave(%rip)\n"
        "    je .Lsse_only\n"
        "    .irp offset, 512, 520, 528, 536, 544, 552, 560, 568\n"
        "    movq $0, \\offset(%rsp)\n"
        "    .endr\n"
        "    mov $0xe6, %eax\n"
        "    xor %edx, %edx\n"
        "    xsave (%rsp)\n"
        "    call stubs_before_call\n"
        "    mov $0xe6, %eax\n"
        "    xor %edx, %edx\n"
        "    xrstor (%rsp)\n"
        "    jmp .Lleave\n"
        ".Lsse_only:\n"
        "    fxsave (%rsp)\n"
        "    call stubs_before_call\n"
        "    fxrstor (%rsp)\n"
        ".Lleave:\n"
        "    leave\n"
        "    .cfi_def_cfa %rsp, 8\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size stubs_save_vectors, . - stubs_save_vectors\n"
        ".popsection\n");
/* clang-format on */

INTERNAL void stubs_save_vectors(void), stubs_make_room(void);

/* The vector registers still hold the call's arguments, here and on the way to a spare stack. */
__attribute__((used)) void stubs_make_room(void)
{
    WITH_STACK_ROOM(stubs_save_vectors);
}

static void choose_registers(void)
{
    unsigned eax, ebx, ecx, edx;

    stubs_use_xsave = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_OSXSAVE);
}

#else

/*
 * x17 carries the target's place. x16 must survive, as lazy binding finds the import by it. x8
 * points to a large result, and x18 is a nested function's chain. A vector function's caller
 * expects q8 to q23 to be kept whole.
 */
/* clang-format off */
__asm__(".pushsection .text\n"
        ".balign " NUMBER(STUB_SIZE) "\n"
        ".globl stub_code\n"
        ".hidden stub_code\n"
        ".type stub_code, %function\n"
        "stub_code:\n"
        "    .cfi_startproc\n"
        "    .set .Loffset, 0\n"
        "    .rept " NUMBER(STUB_COUNT) "\n"
        "    hint 34 // bti c\n"
        "    adrp x17, stub_targets + .Loffset\n"
        "    add x17, x17, :lo12:stub_targets + .Loffset\n"
        "    b .Lcommon\n"
        "    .set .Loffset, .Loffset + 8\n"
        "    .endr\n"
        "    .macro each_pair instruction\n"
        "    .set .Lat, 16\n"
        "    .irp pair, \"x0, x1\", \"x2, x3\", \"x4, x5\", \"x6, x7\", \"x8, x9\", \"x16, x17\", \"x18, x19\"\n"
        "    \\instruction \\pair, [sp, .Lat]\n"
        "    .set .Lat, .Lat + 16\n"
        "    .endr\n"
        "    .irp pair, \"q0, q1\", \"q2, q3\", \"q4, q5\", \"q6, q7\", \"q8, q9\", \"q10, q11\", "
        "               \"q12, q13\", \"q14, q15\", \"q16, q17\", \"q18, q19\", \"q20, q21\", "
        "               \"q22, q23\"\n"
        "    \\instruction \\pair, [sp, .Lat]\n"
        "    .set .Lat, .Lat + 32\n"
        "    .endr\n"
        "    .endm\n"
        ".Lcommon:\n"
        "    stp x29, x30, [sp, -512]!\n"
        "    .cfi_def_cfa_offset 512\n"
        "    .cfi_offset x29, -512\n"
        "    .cfi_offset x30, -504\n"
        "    mov x29, sp\n"
        "    each_pair stp\n"
        "    bl stubs_before_call\n"
        "    each_pair ldp\n"
        "    ldp x29, x30, [sp]\n"
        "    add sp, sp, 512\n"
        "    .cfi_def_cfa_offset 0\n"
        "    .cfi_restore x29\n"
        "    .cfi_restore x30\n"
        "    ldr x17, [x17]\n"
        "    br x17\n"
        "    .cfi_endproc\n"
        ".size stub_code, . - stub_code\n"
        ".popsection\n");
/* clang-format on */

static void choose_registers(void)
{
}

#endif

struct stub stubs_take(const void *key, void *target)
{
    if (!LOAD(keys[0]))
        choose_registers();
    for (size_t i = 0; i < STUB_COUNT; i++) {
        const void *owner = NULL;
        if (__atomic_compare_exchange_n(&keys[i], &owner, key, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE) ||
            owner == key) {
            STORE(stub_targets[i], target);
            return (struct stub){stub_code[i], &stub_targets[i]};
        }
    }
    return (struct stub){0};
}

bool stubs_hold(const void *address)
{
    return tallies_hold(address) || (uintptr_t)address - (uintptr_t)stub_code < sizeof stub_code ||
           (uintptr_t)address - (uintptr_t)stub_targets < sizeof stub_targets;
}

#else

struct stub stubs_take(const void *key, void *target)
{
    (void)key;
    (void)target;
    return (struct stub){0};
}

bool stubs_hold(const void *address)
{
    (void)address;
    return false;
}

#endif
