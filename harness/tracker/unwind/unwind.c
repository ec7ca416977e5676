#include "tracker/unwind/unwind.h"

#include "tracker/runtime/own_memory.h"
#include "tracker/tracker.h"
#include "tracker/unwind/frame_rule.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE_BITS = 12, WORD = sizeof(uintptr_t) };
enum { SITE_HASH_BITS = 13, MAX_SITES = 1 << 20, KNOWN_PAGES = 512 };
enum { MAX_GUESSED_FRAME = 1 << 16, MAX_GUESSES = 256 };

/* What is known about a return address. */
struct return_site {
    uintptr_t address;
    struct return_site *next;
    const struct module *module;
    uintptr_t bias; /* the module's, when this was worked out */
    bool follows_call, has_rule;
    struct frame_rule rule;
};

/* A saved register is read only if a rule needs it: most hold data that differs in every call. */
struct lazy_register {
    enum { REGISTER_LOST, REGISTER_ON_STACK, REGISTER_READ } state;
    uintptr_t content; /* its address on the stack, or its value */
};

struct cursor {
    uintptr_t origin, rsp, cfa, return_address;
    struct lazy_register registers[SAVED_REGISTERS];
    bool interrupted; /* by a signal, so that no call comes before the address */
    struct word_log *log;
};

/* For code without unwind tables, which is the case for generated code. */
static const struct frame_rule FRAME_POINTER_RULE = {
    .cfa = {BASE_RBP, 2 * WORD},
    .saved = {[BASE_RBX] = {BASE_UNKNOWN, 0}, [BASE_RBP] = {BASE_CFA, -2 * WORD}},
    .return_address = {BASE_CFA, -WORD},
};

static struct return_site *sites[1 << SITE_HASH_BITS];
static size_t site_count;

/* The kernel reads the new mask before it rejects the operation, so the error tells. */
static bool is_readable_now(uintptr_t address)
{
    int saved_errno = errno;
    bool readable = address >> PAGE_BITS != 0 &&
                    syscall(SYS_rt_sigprocmask, -1, address, NULL, WORD) != 0 && errno != EFAULT;

    errno = saved_errno;
    return readable;
}

/* For places that unwind tables name, which are wrong only at the foot of a hand-made stack. */
static bool is_readable(uintptr_t address)
{
    static uintptr_t known_pages[KNOWN_PAGES];
    const uintptr_t page = address >> PAGE_BITS;

    if (address % WORD != 0 || page == 0)
        return false;
    if (LIKELY(LOAD(known_pages[page % KNOWN_PAGES]) == page))
        return true;
    if (!is_readable_now(address))
        return false;
    STORE(known_pages[page % KNOWN_PAGES], page);
    return true;
}

/* Tells a return address from other words, such as the one that makecontext() leaves. */
static bool follows_call(uintptr_t address)
{
    enum { CALL_DIRECT = 0xe8, DIRECT_SIZE = 5, GROUP_5 = 0xff, GROUP_5_CALL = 2, LONGEST = 7 };
    const uint8_t *code = (const uint8_t *)address;
    int reach = LONGEST;

    if (!is_readable_now((address - 1) / WORD * WORD))
        return false;
    int in_page = (int)((address - 1) % (1 << PAGE_BITS)) + 1;
    if (in_page < reach && !is_readable_now(address - WORD))
        reach = in_page;

    for (int size = 2; size <= reach; size++)
        if ((size == DIRECT_SIZE && code[-size] == CALL_DIRECT) ||
            (code[-size] == GROUP_5 && (code[1 - size] >> 3 & 7) == GROUP_5_CALL))
            return true;
    return false;
}

static SLOW_PATH const struct return_site *add_site(uintptr_t address, struct return_site **chain,
                                                    struct return_site *scratch)
{
    const struct module *module = module_containing(address - 1);

    *scratch = (struct return_site){
        .address = address, .module = module, .follows_call = follows_call(address)};
    if (!module)
        return scratch; /* generated code comes and goes unseen */
    scratch->bias = module->bias;
    scratch->has_rule =
        module->eh_frame_hdr && frame_rule_find(module->eh_frame_hdr, address - 1, &scratch->rule);

    struct return_site *site = NULL;
    if (__atomic_fetch_add(&site_count, 1, __ATOMIC_RELAXED) >= MAX_SITES ||
        !(site = own_memory_allocate(sizeof *site)))
        return scratch;
    *site = *scratch;
    while (!__atomic_compare_exchange_n(chain, &site->next, site, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return site;
}

static const struct return_site *find_site(uintptr_t address, struct return_site *scratch)
{
    struct return_site **chain =
        &sites[address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SITE_HASH_BITS)];

    for (const struct return_site *site = LOAD(*chain); site; site = site->next)
        if (site->address == address && LOAD(site->module->loaded) &&
            LOAD(site->module->bias) == site->bias)
            return site;
    return add_site(address, chain, scratch);
}

static ALWAYS_INLINE bool read_word(struct cursor *cursor, uintptr_t address, uintptr_t *value)
{
    struct word_log *log = cursor->log;
    const intptr_t offset = (intptr_t)(address - cursor->origin);

    if (!is_readable(address))
        return false;
    *value = *(const uintptr_t *)address;
    log->out_of_reach |= offset != (int32_t)offset;
    if (log->count < log->capacity)
        log->words[log->count] = (struct stack_word){*value, (int32_t)offset, 0};
    log->count++;
    return true;
}

static ALWAYS_INLINE bool locate(struct cursor *cursor, struct place place, uintptr_t *address)
{
    if (place.base == BASE_CFA) {
        *address = cursor->cfa;
    } else if (place.base == BASE_RSP) {
        *address = cursor->rsp;
    } else if (place.base <= BASE_RBP) {
        struct lazy_register *base = &cursor->registers[place.base];
        if (base->state == REGISTER_ON_STACK && read_word(cursor, base->content, &base->content))
            base->state = REGISTER_READ;
        if (base->state != REGISTER_READ)
            return false;
        *address = base->content;
    } else {
        return false;
    }
    *address += (uintptr_t)(intptr_t)place.offset;
    return true;
}

static bool step(struct cursor *cursor, const struct frame_rule *rule)
{
    struct lazy_register restored[SAVED_REGISTERS];
    uintptr_t address;

    if (rule->return_address.base == BASE_UNKNOWN || !locate(cursor, rule->cfa, &cursor->cfa) ||
        (rule->cfa_is_stored && !read_word(cursor, cursor->cfa, &cursor->cfa)))
        return false;
    if (cursor->cfa <= cursor->rsp && !rule->is_signal_frame)
        return false;
    if (!locate(cursor, rule->return_address, &address) ||
        !read_word(cursor, address, &cursor->return_address))
        return false;

    for (int i = 0; i < SAVED_REGISTERS; i++)
        if (rule->saved[i].base == BASE_UNCHANGED)
            restored[i] = cursor->registers[i];
        else if (locate(cursor, rule->saved[i], &address))
            restored[i] = (struct lazy_register){REGISTER_ON_STACK, address};
        else
            restored[i] = (struct lazy_register){REGISTER_LOST, 0};
    memcpy(cursor->registers, restored, sizeof restored);

    cursor->rsp = cursor->cfa;
    cursor->interrupted = rule->is_signal_frame;
    /* So that, as after a call, the byte before is the instruction's. */
    if (cursor->interrupted)
        cursor->return_address++;
    return true;
}

/* Do frame pointers lead from here, call by call, back to code that has unwind tables? */
static SLOW_PATH bool frame_pointers_are_sound(const struct cursor *cursor)
{
    const struct lazy_register *rbp = &cursor->registers[BASE_RBP];
    uintptr_t rsp = cursor->rsp, frame = rbp->content;

    if (rbp->state == REGISTER_LOST || (rbp->state == REGISTER_ON_STACK && !is_readable(frame)))
        return false;
    if (rbp->state == REGISTER_ON_STACK)
        frame = *(const uintptr_t *)frame;

    for (int guesses = 0; guesses < MAX_GUESSES; guesses++) {
        if (frame - rsp > MAX_GUESSED_FRAME || frame % WORD != 0 || !is_readable_now(frame) ||
            !is_readable_now(frame + WORD))
            return false;
        const uintptr_t *saved = (const uintptr_t *)frame;
        struct return_site scratch;
        const struct return_site *caller = find_site(saved[1], &scratch);
        if (!caller->follows_call || caller->has_rule)
            return caller->follows_call;
        rsp = frame + 2 * (uintptr_t)WORD;
        frame = saved[0];
    }
    return false;
}

void unwind(const void *frame, struct backtrace *backtrace, struct word_log *log)
{
    const uintptr_t origin = (uintptr_t)frame;
    struct cursor cursor = {.origin = origin,
                            .rsp = origin,
                            .registers[BASE_RBP] = {REGISTER_READ, origin},
                            .log = log};
    const struct frame_rule *rule = &FRAME_POINTER_RULE;
    struct return_site scratch;
    bool guessing = false;

    backtrace->depth = 0;
    for (int depth = 0; depth < MAX_DEPTH && step(&cursor, rule); depth++) {
        const struct return_site *site = find_site(cursor.return_address, &scratch);
        if (!site->follows_call && !cursor.interrupted &&
            !(site->has_rule && site->rule.is_signal_frame))
            break;
        backtrace_add(backtrace, site->module, site->address);

        if (!site->has_rule && !guessing && !frame_pointers_are_sound(&cursor))
            break;
        guessing = !site->has_rule;
        rule = guessing ? &FRAME_POINTER_RULE : &site->rule;
    }
}
