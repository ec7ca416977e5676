#include "holders/python/members.h"

#include "model/python_strings.h"

#include <string.h>

/* A larger dictionary is a table of data, and no namespace. */
enum { MOST_MEMBERS = 20000, MOST_CLASSES_ABOVE = 64 };

/* The entries of a dictionary's keys, which may be shared by the instances of a class. */
struct entries {
    uint64_t first_key, count, stride;
};

static struct entries entries_of(struct python_heap *heap, uint64_t keys)
{
    uint64_t head[5];
    uint8_t sizes[3];

    python_read(heap, keys, head, sizeof head);
    if (heap->layout->object.has_plain_keys) {
        const uint64_t size = head[1], width = size <= 0xff ? 1 : size <= 0xffff ? 2 : 4;
        return (struct entries){keys + sizeof head + size * width + WORD, head[4],
                                3 * (uint64_t)WORD};
    }

    memcpy(sizes, &head[1], sizeof sizes);
    const uint64_t start = keys + 4 * (uint64_t)WORD + (UINT64_C(1) << (sizes[1] & 63));
    const bool has_hashes = sizes[2] == 0;
    return (struct entries){start + (has_hashes ? WORD : 0), head[3],
                            (has_hashes ? 3 : 2) * (uint64_t)WORD};
}

/* `values` is 0 if they lie beside their keys. */
static void add_entries(struct members *members, struct python_heap *heap, uint64_t keys,
                        uint64_t values)
{
    struct entries entries = entries_of(heap, keys);
    uint8_t capacity = UINT8_MAX;

    if (values && heap->layout->object.values_header) {
        python_read(heap, values, &capacity, sizeof capacity);
        entries.count = entries.count < capacity ? entries.count : capacity;
        values += heap->layout->object.values_header;
    }
    for (uint64_t i = 0; keys && i < entries.count && i < MOST_MEMBERS; i++) {
        const uint64_t key = entries.first_key + i * entries.stride;
        const struct member member = {python_word(heap, key),
                                      python_word(heap, values ? values + i * WORD : key + WORD),
                                      false};
        if (member.name && member.value)
            APPEND(members->all, member);
    }
}

void members_of_dictionary(struct members *members, struct python_heap *heap, uint64_t dictionary)
{
    members->all.count = 0;
    if (dictionary)
        add_entries(members, heap, python_word(heap, dictionary + DICTIONARY_KEYS),
                    python_word(heap, dictionary + DICTIONARY_VALUES));
}

/* From 3.11 on, an instance has no dictionary until one is asked for, but only its values. */
static void add_managed(struct members *members, struct python_heap *heap,
                        struct python_object instance)
{
    const uint64_t type = instance.type->address;
    const uint64_t dictionary = python_word(heap, instance.address - MANAGED_DICTIONARY);
    uint64_t values = 0;

    if (dictionary && dictionary % 2 == 0) {
        members_of_dictionary(members, heap, dictionary);
        return;
    }
    switch (heap->layout->object.values) {
    case VALUES_IN_PREFIX:
        values = python_word(heap, instance.address - MANAGED_DICTIONARY - WORD);
        break;
    case VALUES_TAGGED:
        values = dictionary ? dictionary + 1 : 0;
        break;
    case VALUES_INLINE:
        if (instance.type->flags & TYPE_HAS_INLINE_VALUES)
            values = instance.address + python_word(heap, type + TYPE_BASIC_SIZE);
        break;
    case VALUES_NONE:
        break;
    }
    if (values)
        add_entries(members, heap, python_word(heap, type + heap->layout->object.class_keys),
                    values);
}

static void add_slots(struct members *members, struct python_heap *heap, uint64_t instance,
                      uint64_t type)
{
    enum { HOLDS_OBJECT = 16 };
    const uint64_t first = python_word(heap, type + TYPE_MEMBERS);
    struct {
        uint64_t name;
        int kind;
        uint64_t offset, flags, description;
    } slot;

    for (size_t i = 0; first && i < MOST_MEMBERS; i++) {
        python_read(heap, first + i * sizeof slot, &slot, sizeof slot);
        if (!slot.name)
            break;
        if (slot.kind == HOLDS_OBJECT)
            APPEND(members->all,
                   (struct member){slot.name, python_word(heap, instance + slot.offset), true});
    }
}

void members_of_instance(struct members *members, struct python_heap *heap,
                         struct python_object instance)
{
    uint64_t type = instance.type->address;
    const int64_t offset = (int64_t)python_word(heap, type + TYPE_DICTIONARY_OFFSET);

    members->all.count = 0;
    if (instance.type->flags & TYPE_HAS_MANAGED_DICTIONARY)
        add_managed(members, heap, instance);
    else if (offset > 0)
        members_of_dictionary(members, heap,
                              python_word(heap, instance.address + (uint64_t)offset));
    for (int i = 0; i < MOST_CLASSES_ABOVE && python_word(heap, type + TYPE_FLAGS) & TYPE_IS_CLASS;
         i++) {
        add_slots(members, heap, instance.address, type);
        type = python_word(heap, type + TYPE_BASE);
    }
}

/* Returns the place of the local that follows them. */
static uint64_t add_locals(struct members *members, struct python_heap *heap, uint64_t local,
                           uint64_t names)
{
    const uint64_t count = python_word(heap, names + OBJECT_LENGTH);

    for (uint64_t i = 0; i < count && i < MOST_MEMBERS; i++, local += WORD)
        APPEND(
            members->all,
            (struct member){python_word(heap, names + heap->layout->object.tuple_items + i * WORD),
                            python_word(heap, local), false});
    return local;
}

void members_of_frame(struct members *members, struct python_heap *heap, uint64_t frame,
                      uint64_t code)
{
    const struct python_layout *layout = heap->layout;

    members->all.count = 0;
    const uint64_t cells = add_locals(members, heap, frame + layout->frame.locals,
                                      python_word(heap, code + layout->code.local_names));
    if (layout->code.cell_names)
        add_locals(members, heap, cells, python_word(heap, code + layout->code.cell_names));
}

void python_read_string(struct python_heap *heap, uint64_t string, char *text, size_t size)
{
    enum { WIDEST_CHARACTER = 4 };
    static uint64_t copy[(UINT8_MAX + WIDEST_CHARACTER * LOOK_NAME_SIZE) / WORD];

    *text = '\0';
    if (!string ||
        !(python_word(heap, python_word(heap, string + OBJECT_TYPE) + TYPE_FLAGS) & TYPE_IS_STRING))
        return;

    const uint64_t length = python_word(heap, string + OBJECT_LENGTH);
    python_read(heap, string, copy,
                heap->layout->string.other_text +
                    WIDEST_CHARACTER * (length < size ? length : size));
    python_string_copy(heap->layout, (const char *)copy, text, size);
}

uint64_t members_find(const struct members *members, struct python_heap *heap, const char *name)
{
    char text[32];

    EACH (member, members->all) {
        if (python_word(heap, member->name + OBJECT_LENGTH) != strlen(name))
            continue;
        python_read_string(heap, member->name, text, sizeof text);
        if (strcmp(text, name) == 0)
            return member->value;
    }
    return 0;
}
