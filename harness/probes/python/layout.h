/*
 * Where CPython keeps what the probe and the search for holders read: offsets in bytes, for 64-bit
 * builds that have a GIL. test_python_frames.py checks them against each interpreter that it finds.
 */
#ifndef MEMSLOPE_PROBES_PYTHON_LAYOUT_H
#define MEMSLOPE_PROBES_PYTHON_LAYOUT_H

#include <stdint.h>

enum { PYTHON_OLDEST = 9, PYTHON_NEWEST = 15 };

/* These are the same in every version. */
enum {
    OBJECT_TYPE = 8,
    OBJECT_HEADER_SIZE = 16,
    OBJECT_LENGTH = 16,
    REFERENCE_TAGS = 3, /* the low bits of a pointer in a frame */

    TYPE_BASIC_SIZE = 32,
    TYPE_DEALLOCATOR = 48,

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
        uint16_t size, file, name, local_names;
    } code;
    struct {
        uint16_t ascii_text, other_text;
    } string;
};

/* NULL for a version that is not known. */
static inline const struct python_layout *python_layout_of(int minor)
{
    static const struct python_layout layouts[PYTHON_NEWEST - PYTHON_OLDEST + 1] = {
        {{24, -1}, {24, 32, 104, 0, 360, CALL_PER_FRAME, 1, 0}, {176, 104, 112, 72}, {48, 72}},
        {{24, -1}, {24, 32, 96, 0, 352, CALL_PER_FRAME, 2, 0}, {176, 104, 112, 72}, {48, 72}},
        {{56, 8},
         {48, 32, 56, 68, 72, CALL_FLAGS_FIRST_FRAME, 0, 0},
         {184, 112, 128, 96},
         {48, 72}},
        {{56, 0}, {8, 0, 56, 70, 72, CALL_HAS_OWN_FRAME, 0, 0}, {192, 112, 128, 96}, {40, 56}},
        {{72, -1}, {8, 0, 56, 70, 72, CALL_HAS_OWN_FRAME, 0, 0}, {200, 112, 128, 96}, {40, 56}},
        {{72, -1}, {8, 0, 56, 74, 80, CALL_HAS_OWN_FRAME, 0, 0}, {208, 112, 128, 96}, {40, 56}},
        {{72, -1}, {8, 0, 56, 74, 80, CALL_HAS_OWN_FRAME, 0, 1}, {208, 112, 128, 96}, {40, 56}},
    };

    return minor >= PYTHON_OLDEST && minor <= PYTHON_NEWEST ? &layouts[minor - PYTHON_OLDEST] : 0;
}

#endif
