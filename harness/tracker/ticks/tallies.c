#include "tracker/ticks/tallies.h"

#include "tracker/output/record_writer.h"

#include <string.h>

#define TALLY_COUNT  256
#define TALLY_SIZE   32
#define TEXT(number) #number
#define NUMBER(name) TEXT(name)

static const char *const names[] = TALLIED_CALLS;

INTERNAL __attribute__((used)) void *tally_targets[TALLY_COUNT];
INTERNAL __attribute__((used)) int64_t tally_counts[TALLY_COUNT];

static const void *keys[TALLY_COUNT];
static uint8_t functions[TALLY_COUNT];

#if defined __x86_64__ && defined __LP64__

extern INTERNAL char tally_code[TALLY_COUNT][TALLY_SIZE];

/* Without a lock, since a count that threads leave a little short serves as well. */
/* clang-format off */
__asm__(".pushsection .text\n"
        ".balign " NUMBER(TALLY_SIZE) "\n"
        ".globl tally_code\n"
        ".hidden tally_code\n"
        ".type tally_code, @function\n"
        "tally_code:\n"
        "    .cfi_startproc\n"
        "    .set .Ltally, 0\n"
        "    .rept " NUMBER(TALLY_COUNT) "\n"
        "    endbr64\n"
        "    incq tally_counts + .Ltally(%rip)\n"
        "    jmp *tally_targets + .Ltally(%rip)\n"
        "    .balign " NUMBER(TALLY_SIZE) "\n"
        "    .set .Ltally, .Ltally + 8\n"
        "    .endr\n"
        "    .cfi_endproc\n"
        ".size tally_code, . - tally_code\n"
        ".popsection\n");
/* clang-format on */

static char *const code = tally_code[0];

#else

static char *const code = NULL;

#endif

int tallies_find(const char *name)
{
    for (int i = 0; code && i < TALLIED_COUNT; i++)
        if (*name == *names[i] && strcmp(name, names[i]) == 0)
            return i;
    return -1;
}

struct stub tallies_take(int function, const void *key, void *target)
{
    for (size_t i = 0; i < TALLY_COUNT; i++) {
        if (!keys[i])
            keys[i] = key;
        if (keys[i] == key) {
            STORE(functions[i], (uint8_t)function);
            STORE(tally_targets[i], target);
            return (struct stub){code + i * TALLY_SIZE, &tally_targets[i]};
        }
    }
    return (struct stub){0};
}

bool tallies_hold(const void *address)
{
    return (code && (uintptr_t)address - (uintptr_t)code < (size_t)TALLY_COUNT * TALLY_SIZE) ||
           (uintptr_t)address - (uintptr_t)tally_targets < sizeof tally_targets;
}

void tallies_note(int64_t iteration)
{
    static int64_t noted[TALLY_COUNT];

    for (size_t i = 0; i < TALLY_COUNT; i++) {
        const int64_t calls = LOAD(tally_counts[i]) - noted[i];
        struct call_tally *tally = &record->tallies[LOAD(functions[i])];

        if (calls <= 0)
            continue;
        noted[i] += calls;
        if (tally->calls == 0)
            tally->first = tally->last = iteration;
        if (iteration - tally->last > tally->longest_pause)
            tally->longest_pause = iteration - tally->last;
        tally->last = iteration;
        tally->calls += calls;
    }
}
