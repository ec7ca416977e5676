/*
 * Loops that fill one of HDF5's caches, and leak nothing unless a twist is given.
 * usage: hdf5_caches CASE FILE [lost|rare|held|spaces|corked|unevicted|roomy|unlimited]
 */
#include <hdf5.h>
#include <memslope.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 128, STORED_CHUNKS = 4096, STORED_GROUPS = 20000 };

static hid_t checked(hid_t result)
{
    if (result < 0)
        exit(1); /* HDF5 has printed why */
    return result;
}

static const char *twist = "";
void *volatile newest;

static int has(const char *name)
{
    return strcmp(twist, name) == 0;
}

static void tick(long i)
{
    if (has("lost") || (has("rare") && i % 1000 == 999)) {
        newest = malloc(24);
        newest = NULL;
    } else if (has("held")) {
        void **link = malloc(sizeof *link);
        *link = newest;
        newest = link;
    } else if (has("spaces") && i % 8 == 0) {
        checked(H5Screate(H5S_SCALAR));
    }
    memslope_tick();
}

static hid_t create_dataset(hid_t file, hsize_t chunks)
{
    hsize_t size = chunks * CHUNK_BYTES, limit = H5S_UNLIMITED, chunk = CHUNK_BYTES;
    hid_t space = checked(H5Screate_simple(1, &size, &limit));
    hid_t layout = checked(H5Pcreate(H5P_DATASET_CREATE));
    checked(H5Pset_chunk(layout, 1, &chunk));
    hid_t dataset =
        checked(H5Dcreate2(file, "data", H5T_NATIVE_CHAR, space, H5P_DEFAULT, layout, H5P_DEFAULT));
    checked(H5Pclose(layout));
    checked(H5Sclose(space));
    if (has("corked"))
        checked(H5Odisable_mdc_flushes(dataset));
    return dataset;
}

static void write_chunk(hid_t dataset, hsize_t index)
{
    static const char bytes[CHUNK_BYTES];
    hsize_t start = index * CHUNK_BYTES, count = CHUNK_BYTES;
    hid_t in_memory = checked(H5Screate_simple(1, &count, NULL));
    hid_t in_file = checked(H5Dget_space(dataset));
    checked(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &start, NULL, &count, NULL));
    checked(H5Dwrite(dataset, H5T_NATIVE_CHAR, in_memory, in_file, H5P_DEFAULT, bytes));
    checked(H5Sclose(in_file));
    checked(H5Sclose(in_memory));
}

/* The nodes of the chunk index fill the metadata cache. */
static void append_chunks(hid_t file)
{
    hid_t dataset = create_dataset(file, 0);
    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        hsize_t size = (hsize_t)(i + 1) * CHUNK_BYTES;
        checked(H5Dset_extent(dataset, &size));
        write_chunk(dataset, i);
        tick(i);
    }
    checked(H5Dclose(dataset));
    checked(H5Fclose(file));
}

/* The chunk cache and the index fill ever more slowly, as fewer chunks are new. */
static void rewrite_chunks(hid_t file)
{
    hid_t dataset = create_dataset(file, STORED_CHUNKS);
    unsigned seed = 1;
    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        write_chunk(dataset, rand_r(&seed) % STORED_CHUNKS);
        tick(i);
    }
    checked(H5Dclose(dataset));
    checked(H5Fclose(file));
}

/* Object headers fill the metadata cache, which then evicts in waves. */
static void open_groups(hid_t file)
{
    char name[32];
    for (int i = 0; i < STORED_GROUPS; i++) {
        snprintf(name, sizeof name, "g%d", i);
        checked(H5Gclose(checked(H5Gcreate2(file, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT))));
    }
    char path[4096];
    checked(H5Fget_name(file, path, sizeof path));
    checked(H5Fclose(file));
    file = checked(H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT));

    unsigned seed = 1;
    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        snprintf(name, sizeof name, "g%d", rand_r(&seed) % STORED_GROUPS);
        checked(H5Gclose(checked(H5Gopen2(file, name, H5P_DEFAULT))));
        tick(i);
    }
    checked(H5Fclose(file));
}

/* The same cache, filled by new objects. */
static void create_datasets(hid_t file)
{
    hid_t space = checked(H5Screate(H5S_SCALAR));
    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        char name[32];
        snprintf(name, sizeof name, "d%ld", i);
        checked(H5Dclose(checked(
            H5Dcreate2(file, name, H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT))));
        tick(i);
    }
    checked(H5Sclose(space));
    checked(H5Fclose(file));
}

/* Each attribute is longer than the last, so its buffer is kept on a free list of its own. */
static void vary_sizes(hid_t file)
{
    static const char bytes[1 << 16];
    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        hsize_t size = 1 + (hsize_t)i % sizeof bytes;
        hid_t space = checked(H5Screate_simple(1, &size, NULL));
        hid_t attribute =
            checked(H5Acreate2(file, "a", H5T_NATIVE_CHAR, space, H5P_DEFAULT, H5P_DEFAULT));
        checked(H5Awrite(attribute, H5T_NATIVE_CHAR, bytes));
        checked(H5Aclose(attribute));
        checked(H5Adelete(file, "a"));
        checked(H5Sclose(space));
        tick(i);
    }
    checked(H5Fclose(file));
}

static hid_t create_file(const char *path)
{
    hid_t access = checked(H5Pcreate(H5P_FILE_ACCESS));
    H5AC_cache_config_t cache = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};

    checked(H5Pget_mdc_config(access, &cache));
    if (has("corked") || has("unevicted")) {
        cache.incr_mode = H5C_incr__off;
        cache.flash_incr_mode = H5C_flash_incr__off;
        cache.decr_mode = H5C_decr__off;
        cache.evictions_enabled = has("corked");
        cache.initial_size = cache.min_size = has("corked") ? 64 << 10 : cache.initial_size;
    }
    checked(H5Pset_mdc_config(access, &cache));
    if (has("roomy"))
        checked(H5Pset_cache(access, 0, 100003, 8000000, 0.75));
    if (has("unlimited"))
        checked(H5set_free_list_limits(-1, -1, -1, -1, -1, -1));

    hid_t file = checked(H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    checked(H5Pclose(access));
    return file;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*loop)(hid_t file); /* closes it */
    } cases[] = {
        {"append", append_chunks},   {"rewrite", rewrite_chunks}, {"open", open_groups},
        {"create", create_datasets}, {"vary", vary_sizes},
    };

    twist = argc > 3 ? argv[3] : "";
    for (size_t i = 0; argc >= 3 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].loop(create_file(argv[2]));
            return 0;
        }
    }
    fputs("usage: hdf5_caches append|rewrite|open|create|vary FILE [TWIST]\n", stderr);
    return 2;
}
