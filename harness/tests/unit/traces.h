/* Traces written as text, for the tests of what reads them. */
#ifndef MEMSLOPE_TEST_TRACES_H
#define MEMSLOPE_TEST_TRACES_H

#include "support/memory.h"
#include "support/text.h"
#include "symbols/names.h"
#include "symbols/python_files.h"
#include "symbols/trace.h"

#include <stdlib.h>
#include <string.h>

/* Fixed storage that lasts for the test, which Check runs in a process of its own. */
static struct {
    char text[1 << 16];
    size_t text_used;
    struct module modules[64];
    size_t module_count;
    struct frame frames[512];
    const struct frame *pointers[512];
    const char *symbols[512][2];
    size_t frame_count;
} traces;

static inline char *traces_keep(char *text)
{
    char *kept = memcpy(traces.text + traces.text_used, text, strlen(text) + 1);

    traces.text_used += strlen(text) + 1;
    free(text);
    return kept;
}

static inline const struct module *traces_module(const char *name)
{
    for (size_t i = 0; i < traces.module_count; i++)
        if (strcmp(traces.modules[i].name, name) == 0 || strcmp(traces.modules[i].path, name) == 0)
            return &traces.modules[i];

    traces.modules[traces.module_count] = (struct module){
        .name = name,
        .path = traces_keep(xasprintf("/lib/%s", name)),
        .real_path = traces_keep(xasprintf("/usr/lib/%s.1", name)),
        .is_program = strcmp(name, "app") == 0,
        .is_runtime = strcmp(name, "libc.so") == 0,
    };

    struct module *module = &traces.modules[traces.module_count++];
    if (strchr(name, '/') || *name == '<') {
        *module = (struct module){basename(name), name, name, .is_script = !strstr(name, ".so")};
        char *package = python_file_classify(module);
        module->package = package ? traces_keep(package) : NULL;
    }
    return module;
}

static inline const struct frame *traces_frame(char *text)
{
    const size_t index = traces.frame_count++;
    struct frame *frame = &traces.frames[index];
    const char *symbol = strsep(&text, "@"), *module = strsep(&text, ",");

    frame->kind = *symbol == '~' ? FRAME_TAIL_CALLED : *symbol == '+' ? FRAME_INLINED : FRAME_CALL;
    symbol += frame->kind != FRAME_CALL;
    frame->symbols = traces.symbols[index];
    if (strcmp(symbol, "?") != 0) {
        traces.symbols[index][0] = symbol;
        frame->function = traces_keep(name_readable(symbol));
    }
    frame->module = traces_module(module ? module : "app");
    if (frame->module->is_script) {
        frame->kind = FRAME_SCRIPT;
        frame->function = symbol;
    }
    frame->file = strsep(&text, ":");
    frame->line = text ? (int)strtol(text, NULL, 10) : 0;
    return traces.pointers[index] = frame;
}

/*
 * The allocator, then the frames from the innermost: "malloc H5Dread@libhdf5.so main@app,a.c:7".
 * The module is the program, "app", unless one is given. "?" is unknown, "~" marks a tail call, and
 * "+" a function that was inlined into the next. A module with a folder is one of a Python program.
 */
static inline struct trace trace_of(const char *description)
{
    char *text = traces_keep(xstrdup(description));
    const struct frame *allocator = traces_frame(strsep(&text, " "));
    struct trace trace = {.frames = &traces.pointers[traces.frame_count],
                          .allocator = allocator->function ? allocator : NULL};

    for (; text; trace.count++)
        traces_frame(strsep(&text, " "));
    return trace;
}

#endif
