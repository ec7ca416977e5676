#include "tracker/stacks/script_functions.h"

#include "tracker/interpreter.h"
#include "tracker/runtime/own_memory.h"
#include "tracker/stacks/memo.h"

enum { CHAIN_BITS = 14, CHUNK_BITS = 12 };

static uint32_t *chains;
static struct script_function **chunks[MAX_SCRIPT_FUNCTIONS >> CHUNK_BITS];
static uint32_t last_id;

struct script_function *script_function_get(uint32_t id)
{
    struct script_function **chunk = LOAD(chunks[id >> CHUNK_BITS]);

    return chunk ? LOAD(chunk[id % (1 << CHUNK_BITS)]) : NULL;
}

static uint64_t mix_text(uint64_t key, const char *text)
{
    for (; *text; text++)
        key = memo_mix(key, (unsigned char)*text);
    return key;
}

/* Threads that race here list the function twice, which costs no more than a second stack. */
static uint32_t add_function(uint32_t *chain, const char *file, const char *name)
{
    if (LOAD(last_id) >= MAX_SCRIPT_FUNCTIONS)
        return 0;

    const uint32_t id = __atomic_add_fetch(&last_id, 1, __ATOMIC_RELAXED);
    const size_t file_size = strlen(file) + 1, name_size = strlen(name) + 1;
    struct script_function *function;
    if (id >= MAX_SCRIPT_FUNCTIONS ||
        !own_memory_allocate_once((void **)&chunks[id >> CHUNK_BITS], sizeof(void *)
                                                                          << CHUNK_BITS) ||
        !(function = own_memory_allocate(sizeof *function + file_size + name_size)))
        return 0;

    memcpy(function->file, file, file_size);
    function->name = memcpy(function->file + file_size, name, name_size);
    STORE(chunks[id >> CHUNK_BITS][id % (1 << CHUNK_BITS)], function);
    while (!__atomic_compare_exchange_n(chain, &function->next, id, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return id;
}

uint32_t memslope_probe_function(const char *file, const char *name)
{
    if (!own_memory_allocate_once((void **)&chains, sizeof *chains << CHAIN_BITS))
        return 0;

    uint32_t *chain = &chains[mix_text(mix_text(0, file), name) >> (64 - CHAIN_BITS)];
    for (uint32_t id = LOAD(*chain); id; id = script_function_get(id)->next) {
        const struct script_function *function = script_function_get(id);
        if (strcmp(function->name, name) == 0 && strcmp(function->file, file) == 0)
            return id;
    }
    return add_function(chain, file, name);
}

void script_functions_forget_numbers(void)
{
    for (uint32_t id = 1; id <= LOAD(last_id) && id < MAX_SCRIPT_FUNCTIONS; id++)
        if (script_function_get(id))
            script_function_get(id)->number = 0;
}
