/* What memslope knows of particular libraries: one entry each, in library_table.c. */
#ifndef MEMSLOPE_MODEL_LIBRARIES_H
#define MEMSLOPE_MODEL_LIBRARIES_H

#include <stdbool.h>
#include <stddef.h>

/* Up to a NULL. An entry that has none leaves it NULL. Patterns are the shell's. */
typedef const char *const *word_list;

#define FOR_EACH_WORD(word, list) for (word_list(word) = (list); (word) && *(word); (word)++)

/* How to ask a loaded library for its version. No way may initialise it. */
enum banner_source {
    BANNER_FILE_NAME,
    BANNER_STRING,   /* the symbol is the text */
    BANNER_CALL,     /* it is a function that returns the text */
    BANNER_MPI_CALL, /* or one like MPI_Get_library_version() */
};

struct module_pattern {
    const char *pattern;
    bool
        is_main; /* a call that passes through several of a library's modules is named after this */
};

/* Calls that leave the caller with something to release, which no counter follows. */
struct uncounted_calls {
    word_list calls;
    const char *released_by; /* in words */
    bool stores; /* in one of the caller's objects, or the library; else it is returned */

    /* Set for calls that mostly return nothing: the functions that allocate when they do. */
    word_list allocators;
    word_list bindings; /* set for calls that are counted, unless they go through these modules */
};

enum cache_id {
    CACHE_HDF5_METADATA = 1,
    CACHE_HDF5_CHUNKS,
    CACHE_HDF5_FREE_LISTS,
    CACHE_SQLITE_PAGES,
    CACHE_PYTHON_LRU,
    CACHE_PANDAS_REFERENCES,
    CACHE_NUMPY_ARRAYS,
    CACHES,
};

/* A cache that has a limit. Its finder, in the library's folder of probes/, reads that limit. */
struct cache_spec {
    enum cache_id id;
    const char *name;     /* "chunk cache" */
    const char *each_for; /* "dataset"; NULL if the process has one */
    const char *setting;  /* that changes its limit */
    /* Patterns, the second for the library linked statically. NULL if it holds anyone's blocks. */
    const char *module, *functions;
    double most;      /* bytes in all, if there is a limit on their sum too */
    double expansion; /* where its limit counts bytes on disk, the most heap that one may take */
};

struct library_spec {
    const char *name;       /* as results and baselines store it */
    const char *title;      /* as its makers write it */
    const char *implements; /* for an MPI, "mpi": that entry has what they all share */

    /* In a running process. */
    struct {
        const char *file_prefix, *symbol;
        enum banner_source source;
        word_list markers; /* in the banner, the version follows the first of these that is there */
        /* Set for a driver, which comes with the machine: a baseline need not name it. */
        const char *drives;
    } identity;

    /* In stacks. */
    const struct module_pattern *modules; /* the first match counts; up to one without a pattern */
    bool is_one_project;                  /* its maintainers answer for all of those */
    word_list serving_modules;            /* others' that its maintainers answer for */
    bool owns_callees;                    /* whatever unknown library it calls is a part of it */
    bool recycles;   /* it keeps freed objects, so one call can allocate for what another leaks */
    bool is_binding; /* an interpreter: the caller's code, if it calls a library */
    word_list containers; /* its packages that allocate for the package that calls them */
    const char *archive;  /* which its compiler wrapper links into the program by default */
    const char *archive_functions; /* a pattern */
    word_list wrappers;            /* they allocate whatever they are asked for */

    const struct cache_spec *caches; /* up to one without an id */

    /* Its probe, which has its name. */
    struct {
        const char *counts;   /* "MPI handles"; NULL if it has no probe */
        bool counts_handles;  /* which tell whose fault growth is; --no-handles leaves it out */
        bool counts_device;   /* --no-device leaves it out */
        bool counts_messages; /* which the library must keep until they are matched */
        const char *abandoning_call; /* even once the caller has given them up, by this */
        const struct uncounted_calls *uncounted; /* up to one without calls */
        bool cleans_up;                          /* at exit it frees all that it has stored */
        word_list opens_files;                   /* the calls whose handle is a whole file */
        bool has_free_lists;                     /* which the probe can turn off */
        const char *when_off;                    /* what to say then, if it has no counters */
        const char *built_with;                  /* what a build of memslope needs, to have it */
    } probe;

    /*
     * To compile a case. In a module or a package, {mpi} is the MPI's name, and --mpi can choose
     * each MPI that has `modules`.
     */
    struct {
        const char *title; /* if it differs */
        word_list headers;
        word_list links;       /* for -l: the first that a prefix has */
        word_list modules;     /* pkg-config's names for it */
        word_list mpi_modules; /* tried first when the case uses MPI */
        const char *tool;      /* a program in its prefix's bin */
        const char *conda, *apt;
        word_list brings; /* how the names of the files start that linking to it brings along */
        const char *home; /* its prefix, if nothing else tells */
        bool on_mpi;      /* it has a build on each MPI, in conda-forge too */
        word_list parts;  /* files of its own, whose versions a scan need not compare */
        word_list python; /* conda's packages for Python that have a build on each MPI, as it has */
        struct {
            word_list uses;  /* its modules and include files, in lower case */
            word_list links; /* all of these that are there */
            word_list ask;   /* prints the flags that find the system's, if those for C do not */
            const char *conda, *apt; /* if they are packaged apart */
        } fortran;
    } build;

    /* C for `memslope doctor`: what leaks one handle, and what comes before and after the loop. */
    struct {
        const char *leak, *before, *after;
    } sample;

    /* For a bug report. */
    word_list settings;    /* variables that choose its code paths and caches, and name nobody */
    word_list derivatives; /* the libraries that read those too */
    struct {
        const char *symbol, *opening; /* a text inside the library, and its first words */
        const char *file;             /* else one beside it */
        const char *tool;             /* else a program of its prefix */
        const char *variant;          /* if a scan is to ask the tool: a line to compare whole */
    } details;
    struct {
        const char *tracker;
        const char *problem, *platform; /* the headings of its template */
    } upstream;
};

/* Outer libraries first, which is the order to link, list and blame them in. The tracker links it.
 */
extern const struct library_spec library_specs[];

#define FOR_EACH_LIBRARY(spec)                                                                     \
    for (const struct library_spec *(spec) = library_specs; (spec)->name; (spec)++)

/* These return NULL for one that the table lacks. */
const struct library_spec *library_named(const char *name);
const struct library_spec *library_of_module(const char *module, bool *is_main); /* may be NULL */
const struct library_spec *library_of_metric(const char *metric); /* whose probe feeds it */

/* The row that lists a function, or NULL. `library` may be NULL. */
const struct uncounted_calls *library_uncounted_call(const struct library_spec *library,
                                                     const char *function);
const struct library_spec *library_of_cache(enum cache_id id);
const struct cache_spec *cache_spec_of(enum cache_id id);

/* Whether results and baselines can list it. Beside those they list Python packages. */
bool library_is_recorded(const char *name);

bool library_name_is_mpi(const char *name);

/* The name itself, for one that the table lacks. */
const char *library_title(const char *name);

/* What the probe of this name counts: "MPI handles". */
const char *probe_subject(const char *probe);

bool words_match(word_list patterns, const char *name);

/* The MPI probe's two further parts. The first has one series, which is evidence and no metric. */
#define PROBE_MESSAGES "mpi-messages"
#define PROBE_QUEUES   "mpi-queues"

#endif
