#include "support/memory.h"
#include "support/text.h"
#include "suppress/suppress.h"

#include <stdlib.h>
#include <string.h>

static const char UNKNOWN[] = "???"; /* valgrind's name for what it cannot name */

/* Not fnmatch(): brackets and backslashes are ordinary letters here, as in "operator new[]". */
static bool text_matches(const struct pattern *pattern, const char *text)
{
    const bool question_is_wild = pattern->kind != PATTERN_ANYWHERE;
    const char *next = pattern->text, *after_star = NULL, *retry = NULL;

    if (!text)
        return false;
    while (*text) {
        if (*next == '*') {
            after_star = ++next;
            retry = text;
        } else if (*next == *text || (*next == '?' && question_is_wild)) {
            next++;
            text++;
        } else if (after_star) {
            next = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return next[strspn(next, "*")] == '\0';
}

static bool function_matches(const struct pattern *pattern, const struct frame *frame)
{
    for (const char *const *symbol = frame->symbols; *symbol; symbol++)
        if (text_matches(pattern, *symbol))
            return true;
    return text_matches(pattern, frame->function);
}

static bool module_matches(const struct pattern *pattern, const struct module *module)
{
    return module &&
           (text_matches(pattern, module->path) || text_matches(pattern, module->real_path));
}

/* The names that valgrind gives to frames that it cannot name, hides, or never meets. */
static const char *valgrind_name(const struct frame *frame)
{
    if (!frame->function)
        return frame->module && frame->module->is_runtime ? "(below main)" : NULL;
    if (text_starts_with(frame->function, "__libc_start_") || !strcmp(frame->function, "_start"))
        return "(below main)";
    return strcmp(frame->function, "clone3") == 0 ? "clone" : NULL;
}

static bool frame_matches(const struct pattern *pattern, const struct frame *frame)
{
    switch (pattern->kind) {
    case PATTERN_FUNCTION:
        return function_matches(pattern, frame) ||
               (!frame->function && text_matches(pattern, UNKNOWN)) ||
               (valgrind_name(frame) && strcmp(pattern->text, valgrind_name(frame)) == 0);
    case PATTERN_OBJECT:
        return frame->module ? module_matches(pattern, frame->module)
                             : text_matches(pattern, UNKNOWN);
    case PATTERN_SOURCE:
        return frame->file && (!pattern->line || pattern->line == frame->line) &&
               (text_matches(pattern, basename(frame->file)) || text_matches(pattern, frame->file));
    case PATTERN_ANYWHERE:
        return function_matches(pattern, frame) || text_matches(pattern, frame->file) ||
               module_matches(pattern, frame->module);
    case PATTERN_ANY_FRAMES:
        break;
    }
    return true;
}

/* valgrind's versions build some allocators on others, and show either or both of the frames. */
static bool builds_on(const char *allocator, const char *base)
{
    if (strcmp(base, "memalign") == 0)
        return strstr(allocator, "align") || strstr(allocator, "valloc");
    if (strcmp(base, "realloc") == 0)
        return strcmp(allocator, "reallocarray") == 0;
    return strcmp(base, "malloc") == 0 && text_starts_with(allocator, "realloc");
}

/* `allocator` is NULL if it was called through a pointer, and may then be any of them. */
static bool allocator_matches(const struct pattern *pattern, const struct frame *allocator)
{
    static const char *const allocators[] = {
        "malloc",        "calloc", "realloc", "memalign", "posix_memalign",
        "aligned_alloc", "valloc", "_Znwm",   "_Znam",
    };

    if (pattern->kind == PATTERN_OBJECT)
        return strstr(pattern->text, "vgpreload") || strcmp(pattern->text, "*") == 0;
    if (pattern->kind == PATTERN_SOURCE)
        return strstr(pattern->text, "vg_replace_malloc");
    if (pattern->kind == PATTERN_ANY_FRAMES || (allocator && function_matches(pattern, allocator)))
        return true;
    for (size_t i = 0; i < COUNT_OF(allocators); i++)
        if ((!allocator || builds_on(allocator->symbols[0], allocators[i])) &&
            text_matches(pattern, allocators[i]))
            return true;
    return false;
}

/*
 * reached[i] says that the frames so far can be matched by the first i patterns. This takes in one
 * more frame, which valgrind may not have shown if it is `optional`. Returns whether any way is
 * left.
 */
static bool step(const struct suppression *entry, bool *reached, const struct frame *frame,
                 bool (*matches)(const struct pattern *, const struct frame *), bool optional)
{
    bool any = false;

    for (size_t i = entry->pattern_count; i-- > 0;) {
        if (!reached[i] || entry->patterns[i].kind == PATTERN_ANY_FRAMES)
            continue;
        reached[i + 1] |= matches(&entry->patterns[i], frame);
        reached[i] = optional;
    }
    for (size_t i = 0; i < entry->pattern_count; i++) {
        reached[i + 1] |= reached[i] && entry->patterns[i].kind == PATTERN_ANY_FRAMES;
        any |= reached[i];
    }
    return any;
}

/* The patterns must match the innermost frames; more frames may follow. */
static bool valgrind_matches(const struct suppression *entry, const struct trace *trace,
                             bool on_heap)
{
    bool *reached = xcalloc(entry->pattern_count + 1, sizeof *reached);
    bool *matched = &reached[entry->pattern_count], open = true;

    reached[0] = true;
    for (size_t i = 0; i < entry->pattern_count && entry->patterns[i].kind == PATTERN_ANY_FRAMES;)
        reached[++i] = true;
    if (on_heap) {
        step(entry, reached, trace->allocator, allocator_matches, false);
        if (entry->pattern_count > 1 && entry->patterns[1].text &&
            !strpbrk(entry->patterns[1].text, "*?")) /* fun:malloc, then fun:realloc */
            open = step(entry, reached, trace->allocator, allocator_matches, true);
    }
    /* valgrind sees no tail call, and an inlined one only in debug information that it can read. */
    for (size_t i = 0; open && !*matched && i < trace->count; i++)
        open = step(entry, reached, trace->frames[i], frame_matches,
                    trace->frames[i]->kind != FRAME_CALL);

    bool result = *matched;
    free(reached);
    return result;
}

static bool sanitizer_matches(const struct pattern *pattern, const struct trace *trace)
{
    for (size_t i = 0; i < trace->count; i++)
        if (frame_matches(pattern, trace->frames[i]))
            return true;
    return trace->allocator && function_matches(pattern, trace->allocator);
}

const struct suppression *suppressions_match(const struct suppressions *set,
                                             const struct trace *trace, bool on_heap)
{
    /* The catch-all stack has no frames, and nothing shows that its growth is the excused one. */
    for (size_t i = 0; trace->count > 0 && i < set->count; i++) {
        const struct suppression *entry = &set->items[i];
        if (entry->patterns->kind == PATTERN_ANYWHERE ? sanitizer_matches(entry->patterns, trace)
                                                      : valgrind_matches(entry, trace, on_heap))
            return entry;
    }
    return NULL;
}
