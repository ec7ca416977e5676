/* Only an object of the very type is kept, so each is given a copy of its type as it dies. */
#include "probes/python/free_lists.h"

#include "record/protocol.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { TYPE_SIZE = 408 }; /* in 3.9; what later versions add is of no use to a deallocator */

typedef void deallocator(char *object);

struct recycled_type {
    const char *symbol;
    deallocator *stand_in;
    char *type;
    _Alignas(void *) char copy[TYPE_SIZE];
};

static deallocator free_list, free_tuple, free_dictionary, free_float, free_integer;

enum { LIST, TUPLE, DICTIONARY, FLOAT, INTEGER, TYPES };
static struct recycled_type types[TYPES] = {
    [LIST] = {"PyList_Type", .stand_in = free_list},
    [TUPLE] = {"PyTuple_Type", .stand_in = free_tuple},
    [DICTIONARY] = {"PyDict_Type", .stand_in = free_dictionary},
    [FLOAT] = {"PyFloat_Type", .stand_in = free_float},
    [INTEGER] = {"PyLong_Type", .stand_in = free_integer},
};
static bool is_due, has_plain_keys;

static void free_as_copy(struct recycled_type *recycled, char *object)
{
    char **type = (char **)(object + OBJECT_TYPE);
    deallocator *original;

    if (*type == recycled->type)
        *type = recycled->copy;
    memcpy(&original, recycled->copy + TYPE_DEALLOCATOR, sizeof original);
    original(object);
}

static void free_list(char *object)
{
    free_as_copy(&types[LIST], object);
}

static void free_tuple(char *object)
{
    free_as_copy(&types[TUPLE], object);
}

static void free_float(char *object)
{
    free_as_copy(&types[FLOAT], object);
}

static void free_integer(char *object)
{
    free_as_copy(&types[INTEGER], object);
}

/* The smallest tables of keys are kept too. From 3.11, nothing else reads a dying one's size. */
static void free_dictionary(char *object)
{
    enum { SMALLEST_SIZE = 3, KEYS_ARE_STRINGS = 1 };
    struct {
        int64_t references;
        uint8_t size, index_size, kind;
    } *keys = *(void **)(object + DICTIONARY_KEYS);

    if (!has_plain_keys && keys && keys->references == 1 && keys->kind == KEYS_ARE_STRINGS &&
        keys->size == SMALLEST_SIZE)
        keys->size++;
    free_as_copy(&types[DICTIONARY], object);
}

void free_lists_prepare(const struct python_layout *layout)
{
    const char *setting = getenv(SETTING_FREE_LISTS);

    is_due = setting && strcmp(setting, "0") == 0;
    has_plain_keys = layout->object.has_plain_keys;
    for (size_t i = 0; is_due && i < TYPES; i++)
        is_due = (types[i].type = dlsym(RTLD_DEFAULT, types[i].symbol)) != NULL;
}

void free_lists_turn_off(void)
{
    for (struct recycled_type *each = types; is_due && each < types + TYPES; each++) {
        memcpy(each->copy, each->type, TYPE_SIZE);
        memcpy(each->type + TYPE_DEALLOCATOR, &each->stand_in, sizeof each->stand_in);
    }
    is_due = false;
}
