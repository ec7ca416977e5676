/* A loaded module's dynamic symbols and imports, read from memory. The loader must be locked. */
#ifndef MEMSLOPE_IMAGE_H
#define MEMSLOPE_IMAGE_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct relocations {
    const ElfW(Rela) * items;
    size_t count;
};

struct image {
    const struct dl_phdr_info *module;
    const ElfW(Sym) * symbols;
    const char *names;
    const uint32_t *gnu_hash, *old_hash;
    struct relocations calls, data;
};

enum import_kind {
    IMPORT_CALL,    /* until its first use it may point into the module itself */
    IMPORT_ADDRESS, /* read-only to the program */
    IMPORT_VARIABLE,
};

struct import {
    const char *name;
    enum import_kind kind;
    void **slot;
    const ElfW(Rela) * relocation;
};

/* False where image_visit_imports() does not know the architecture. */
extern const bool image_imports_known;

struct image image_read(const struct dl_phdr_info *module);

uint32_t image_hash(const char *name);

/* The module's own definition, or NULL. */
void *image_symbol(const struct image *image, const char *name, uint32_t hash);

bool image_holds(const struct dl_phdr_info *module, const void *address);
bool image_holds_code(const struct dl_phdr_info *module, const void *address);

/* Visits each place that holds the address of a function that the module does not define. */
void image_visit_imports(const struct image *image,
                         void (*visit)(const struct image *image, struct import import));

/* Is the import bound to this function, or not bound yet? */
bool image_import_may_reach(const struct image *image, struct import import, const void *function);

/* False if the slot cannot be written. */
bool image_write(const struct image *image, void **slot, void *value);

/* Has the loader store a lazy import's address at `place` instead of in its slot. */
bool image_divert(const struct image *image, struct import import, void **place);

#endif
