#include "symbols/script_lines.h"

#include "support/memory.h"
#include "symbols/python_files.h"

#include <stdlib.h>
#include <string.h>

struct script_file {
    struct module module;
    char *path, *package;
};

struct named_function {
    const struct script_file *file;
    char *symbols[3];  /* its qualified name, the last part of that, and NULL */
    struct map frames; /* by line */
};

static void script_file_free(void *argument)
{
    struct script_file *file = argument;

    free(file->path);
    free(file->package);
    free(file);
}

static void named_function_free(void *argument)
{
    struct named_function *function = argument;

    map_free(&function->frames, free);
    free(function->symbols[0]);
    free(function);
}

void script_lines_select(struct script_lines *lines, const struct stack_record *record)
{
    free(lines->selected);
    lines->selected = xcalloc(record->function_count, sizeof(struct named_function *));
    lines->record = record;
}

void script_lines_free(struct script_lines *lines)
{
    map_free(&lines->functions, named_function_free);
    map_free(&lines->files, script_file_free);
    free(lines->selected);
}

static const struct script_file *script_file_at(struct script_lines *lines, const char *path)
{
    struct script_file *file = map_get(&lines->files, map_mix_text(0, path));

    if (!file) {
        file = xmalloc(sizeof *file);
        file->path = xstrdup(path);
        file->module =
            (struct module){basename(file->path), file->path, file->path, .is_script = true};
        file->package = python_file_classify(&file->module);
        map_put(&lines->files, map_mix_text(0, path), file);
    }
    return file;
}

static struct named_function *name_function(struct script_lines *lines,
                                            const struct stack_function *recorded)
{
    const uint64_t key = map_mix_text(map_mix_text(0, recorded->file), recorded->name);
    struct named_function *function = map_get(&lines->functions, key);

    if (!function) {
        char *name = xstrdup(recorded->name), *dot = strrchr(name, '.');
        function = xmalloc(sizeof *function);
        *function = (struct named_function){script_file_at(lines, recorded->file),
                                            .symbols = {name, dot ? dot + 1 : NULL}};
        map_put(&lines->functions, key, function);
    }
    return function;
}

static struct named_function *function_at_line(struct script_lines *lines, uint64_t address)
{
    const size_t index = address >> SCRIPT_LINE_BITS;

    if (!lines->selected[index])
        lines->selected[index] = name_function(lines, &lines->record->functions[index]);
    return lines->selected[index];
}

const struct module *script_lines_module(struct script_lines *lines, uint64_t address)
{
    return &function_at_line(lines, address)->file->module;
}

const struct frame *script_lines_frame(struct script_lines *lines, uint64_t address)
{
    const size_t line = address % SCRIPT_LINES;
    struct named_function *function = function_at_line(lines, address);
    struct frame *frame = map_get(&function->frames, line);

    if (!frame) {
        frame = xmalloc(sizeof *frame);
        *frame = (struct frame){.kind = FRAME_SCRIPT,
                                .module = &function->file->module,
                                .function = function->symbols[0],
                                .symbols = (const char *const *)function->symbols,
                                .file = function->file->path,
                                .line = (int)line};
        map_put(&function->frames, line, frame);
    }
    return frame;
}
