/*
 * An ELF file's symbols. This runs inside the measured process too, where libelf may not: it
 * allocates, and the program may have another version of it.
 */
#ifndef MEMSLOPE_SYMBOL_FILE_H
#define MEMSLOPE_SYMBOL_FILE_H

#include <link.h>
#include <stdbool.h>

struct file_symbol {
    const char *name;
    const char *source; /* of a static, if the table says; else "" */
    ElfW(Addr) value;
    size_t size;
    unsigned type, binding; /* STT_*, STB_* */
    bool exported;
};

typedef void symbol_visitor(const struct file_symbol *symbol, void *context);

/*
 * Visits the symbols that the file defines: the exported ones, then all of its .symtab, or of its
 * separate debug file's. So some come twice. Returns whether there was a .symtab. One thread at a
 * time.
 */
bool symbol_file_visit(const char *path, symbol_visitor *visit, void *context);

#endif
