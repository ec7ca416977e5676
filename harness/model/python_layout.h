/*
 * Where CPython keeps what the probe and the search for holders read: offsets in bytes, for 64-bit
 * builds that have a GIL. test_python.py tries them on each interpreter that it finds.
 */
#ifndef MEMSLOPE_MODEL_PYTHON_LAYOUT_H
#define MEMSLOPE_MODEL_PYTHON_LAYOUT_H

#include <stdint.h>

enum { PYTHON_OLDEST = 9, PYTHON_NEWEST = 15 };

/* These are the same in every version. */
enum {
    OBJECT_TYPE = 8,
    OBJECT_HEADER_SIZE = 16,
    OBJECT_LENGTH = 16,
    REFERENCE_TAGS = 3, /* the low bits of a pointer in a frame */

    COLLECTOR_LINKS_SIZE = 16, /* just before an object's header */
    MANAGED_PARTS_SIZE = 16,   /* before those */
    MANAGED_DICTIONARY = 24,   /* backwards from the header */

    TYPE_NAME = 24,
    TYPE_BASIC_SIZE = 32,
    TYPE_DEALLOCATOR = 48,
    TYPE_FLAGS = 168,
    TYPE_MEMBERS = 240,
    TYPE_BASE = 256,
    TYPE_DICTIONARY = 264,
    TYPE_DICTIONARY_OFFSET = 288,

    TYPE_HAS_INLINE_VALUES = 1 << 2,
    TYPE_HAS_MANAGED_DICTIONARY = 1 << 4,
    TYPE_HAS_MANAGED_PARTS = 1 << 3 | TYPE_HAS_MANAGED_DICTIONARY,
    TYPE_IS_CLASS = 1 << 9, /* made at run time */
    TYPE_IS_READY = 1 << 12,
    TYPE_IS_COLLECTED = 1 << 14,
    TYPE_IS_TUPLE = 1 << 26,
    TYPE_IS_STRING = 1 << 28,

    DICTIONARY_KEYS = 32,
    DICTIONARY_VALUES = 40,
    THREAD_NEXT = 8,

    STRING_STATE = 32,
    STRING_WIDTH_SHIFT = 2,
    STRING_IS_COMPACT = 0x20,
    STRING_IS_ASCII = 0x40,

    FRAME_OWNED_BY_C = 3, /* or above */
};

/* How to tell the frames that one call of the evaluator runs. */
enum call_mark {
    CALL_PER_FRAME,
    CALL_FLAGS_FIRST_FRAME,
    CALL_HAS_OWN_FRAME, /* which is owned by C, and runs no code */
};

/* Where an instance without a dictionary has the values of its attributes. */
enum values_place { VALUES_NONE, VALUES_IN_PREFIX, VALUES_TAGGED, VALUES_INLINE };

struct python_layout {
    struct {
        uint16_t frame;
        int16_t through; /* if not -1, that points to a struct which has the frame here */
    } thread;
    struct {
        uint16_t caller, code, instruction, mark, locals;
        enum call_mark call_mark;
        uint8_t index_unit; /* in bytes, if `instruction` is an index and no pointer */
        uint8_t has_base;   /* the outermost frame belongs to no call */
    } frame;
    struct {
        uint16_t size, file, name, local_names, cell_names;
    } code;
    struct {
        uint16_t ascii_text, other_text;
    } string;
    struct {
        uint16_t class_keys, tuple_items;
        enum values_place values;
        uint8_t values_header;
        uint8_t has_plain_keys; /* with sizes in words, and a hash in every entry */
    } object;
};

/* NULL for a version that is not known. */
static inline const struct python_layout *python_layout_of(int minor)
{
    /* clang-format off */
    static const struct python_layout layouts[PYTHON_NEWEST - PYTHON_OLDEST + 1] = {
        {{24, -1}, {24, 32, 104, 0, 360, CALL_PER_FRAME, 1, 0},         /* 3.9 */
         {176, 104, 112, 72, 88}, {48, 72}, {864, 24, VALUES_NONE, 0, 1}},
        {{24, -1}, {24, 32, 96, 0, 352, CALL_PER_FRAME, 2, 0},          /* 3.10 */
         {176, 104, 112, 72, 88}, {48, 72}, {872, 24, VALUES_NONE, 0, 1}},
        {{56, 8}, {48, 32, 56, 68, 72, CALL_FLAGS_FIRST_FRAME, 0, 0},   /* 3.11 */
         {184, 112, 128, 96, 0}, {48, 72}, {872, 24, VALUES_IN_PREFIX, 0, 0}},
        {{56, 0}, {8, 0, 56, 70, 72, CALL_HAS_OWN_FRAME, 0, 0},         /* 3.12 */
         {192, 112, 128, 96, 0}, {40, 56}, {880, 24, VALUES_TAGGED, 0, 0}},
        {{72, -1}, {8, 0, 56, 70, 72, CALL_HAS_OWN_FRAME, 0, 0},        /* 3.13 */
         {200, 112, 128, 96, 0}, {40, 56}, {880, 24, VALUES_INLINE, 8, 0}},
        {{72, -1}, {8, 0, 56, 74, 80, CALL_HAS_OWN_FRAME, 0, 0},        /* 3.14 */
         {208, 112, 128, 96, 0}, {40, 56}, {880, 32, VALUES_INLINE, 8, 0}},
        {{72, -1}, {8, 0, 56, 74, 80, CALL_HAS_OWN_FRAME, 0, 1},        /* 3.15 */
         {208, 112, 128, 96, 0}, {40, 56}, {888, 32, VALUES_INLINE, 8, 0}},
    };
    /* clang-format on */

    return minor >= PYTHON_OLDEST && minor <= PYTHON_NEWEST ? &layouts[minor - PYTHON_OLDEST] : 0;
}

#endif
