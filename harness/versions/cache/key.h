/* What a cached thing depends on, folded into a key that starts as 0. */
#ifndef MEMSLOPE_VERSIONS_CACHE_KEY_H
#define MEMSLOPE_VERSIONS_CACHE_KEY_H

#include "model/options.h"

/* The content of a regular file; for a very large one, as key_mix_stamp(). */
uint64_t key_mix_file(uint64_t key, const char *path);

/* Its path, size and time. */
uint64_t key_mix_stamp(uint64_t key, const char *path);

/* The stamps of the files in a folder. */
uint64_t key_mix_folder(uint64_t key, const char *folder);

/* The stamps of a Python module, or of all the code in a package. */
uint64_t key_mix_package(uint64_t key, const char *path);

/* A word of a command, and the file that it names, alone or after "=". */
uint64_t key_mix_word(uint64_t key, const char *word);
uint64_t key_mix_words(uint64_t key, struct texts words);

/* All but the command. */
uint64_t key_mix_options(uint64_t key, const struct measure_options *options);

/* Every variable, since any may steer a library, but for those that only describe a login. */
uint64_t key_mix_environment(uint64_t key);

/* memslope's own build. */
uint64_t key_mix_self(uint64_t key);

#endif
