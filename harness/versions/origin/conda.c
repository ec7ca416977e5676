#include "versions/origin/conda.h"

#include "compile/python_imports.h"
#include "launch/words.h"
#include "support/map.h"
#include "support/version.h"
#include "versions/cache/cache.h"
#include "versions/progress.h"

#include <ctype.h>
#include <inttypes.h>

enum { LONGEST_NAME = 100 };

/* What --libs adds for a script, such as "netcdf4" or "python=3.12". `test` may be NULL. */
static struct texts extra_packages(const struct test_case *test)
{
    const bool is_script = test && test->source.language->kind == LANGUAGE_PYTHON;

    return words_of(is_script ? test->compile.libs : NULL);
}

static const char *name_in_spec(const char *spec)
{
    return pool_printf("%.*s", (int)strcspn(spec, "=<>!~ "), spec);
}

static int check_extra_packages(const struct test_case *test)
{
    const struct texts specs = extra_packages(test);

    FOR_EACH (spec, specs) {
        if (conda_check_name("package", name_in_spec(*spec)) != 0)
            return error_prefix("--libs");
        if (strpbrk(*spec, "/:["))
            return error_set("--libs: '%s' is more than a package and its version", *spec);
    }
    return 0;
}

int conda_open(struct conda *conda, const char *package, const struct test_case *test)
{
    const struct library_spec *library = library_named(package);

    /* People leave out the "lib" that some packages start with. */
    if (library && library->build.conda && text_ends_with(library->build.conda, package))
        package = library->build.conda;
    *conda = (struct conda){.package = pool_keep(text_lower_case(package)), .test = test};
    return check_extra_packages(test) == 0 ? conda_check_name("package", package) : -1;
}

struct texts conda_versions(struct conda *conda)
{
    struct texts versions = {0};

    if (conda->releases.count == 0)
        conda->releases = conda_list_releases(conda->package);
    FOR_EACH (release, conda->releases)
        *LIST_PUSH(versions) = release->version;
    version_sort(&versions);
    return versions;
}

bool conda_version_matches(const char *version, const char *wanted)
{
    return text_starts_with(version, wanted) && strchr(".", version[strlen(wanted)]);
}

/* The MPI to install, or NULL for a serial case. */
static const char *mpi_for(const struct conda *conda)
{
    const struct test_case *test = conda->test;

    if (compile_can_choose_mpi(conda->package))
        return conda->package;
    if (!compile_uses_mpi(&test->source, &test->compile))
        return NULL;
    return test->compile.mpi ? test->compile.mpi : DEFAULT_MPI;
}

static void add_companion(struct texts *packages, const struct conda *conda, const char *spec)
{
    bool is_new = spec && strcmp(name_in_spec(spec), conda->package) != 0;

    FOR_EACH (other, *packages)
        is_new = is_new && strcmp(name_in_spec(*other), name_in_spec(spec)) != 0;
    if (is_new)
        *LIST_PUSH(*packages) = spec;
}

/* The other packages that the case needs. */
static struct texts companions_of(const struct conda *conda, const char *mpi)
{
    const struct case_file *source = &conda->test->source;
    const struct texts extra = extra_packages(conda->test);
    struct texts packages = {0};

    FOR_EACH (spec, extra)
        add_companion(&packages, conda, *spec);
    add_companion(&packages, conda, source->language->conda);
    FOR_EACH (module, source->imports)
        add_companion(&packages, conda, python_package_of(*module));
    FOR_EACH_LIBRARY (library) {
        const bool needed = library->implements ? mpi && strcmp(library->name, mpi) == 0
                                                : !library_name_is_mpi(library->name) &&
                                                      case_file_needs(source, library) == NEED_YES;

        if (needed)
            add_companion(&packages, conda, library->build.conda);
        if (needed && source->language->kind == LANGUAGE_FORTRAN)
            add_companion(&packages, conda, library->build.fortran.conda);
    }
    return packages;
}

static bool is_same(const char *known, const char *package)
{
    return known && strcmp(known, package) == 0;
}

static bool has_mpi_builds(const char *package)
{
    FOR_EACH_LIBRARY (library)
        if (library->build.on_mpi && (is_same(library->build.conda, package) ||
                                      is_same(library->build.fortran.conda, package) ||
                                      words_match(library->build.python, package)))
            return true;
    return false;
}

static bool has_build(const struct conda_release *release, const char *start)
{
    FOR_EACH (build, release->builds)
        if (text_starts_with(*build, start))
            return true;
    return false;
}

struct conda_environment {
    const char *package, *mpi;
    const struct conda_release *release;
    struct texts companions;
};

/* conda-forge names its builds nompi_*, mpi_mpich_* and mpi_openmpi_*. Older ones are serial. */
static int install(const char *folder, const void *context)
{
    const struct conda_environment *wanted = context;
    const char *package = wanted->package, *version = wanted->release->version, *mpi = wanted->mpi;
    const char *build = mpi ? pool_printf("mpi_%s_", mpi) : "nompi";
    const bool exists = has_build(wanted->release, build);
    struct texts specs = {0};

    if (!exists && mpi && has_mpi_builds(package))
        return error_set("conda-forge has no build of %s %s for %s", package, version, mpi);
    texts_add(&specs, "%s ==%s %s*", package, version, exists ? build : "");
    FOR_EACH (other, wanted->companions)
        *LIST_PUSH(specs) =
            mpi && has_mpi_builds(*other) ? pool_printf("%s * %s*", *other, build) : *other;
    progress_say("installing %s %s from conda-forge", package, version);
    return conda_create(folder, specs);
}

static const struct conda_release *find_release(struct conda *conda, const char *wanted)
{
    const struct texts versions = conda_versions(conda);
    const struct conda_release *release = LIST_FIND(conda->releases, wanted);

    for (size_t i = versions.count; i-- > 0 && !release;)
        if (!wanted || conda_version_matches(versions.items[i], wanted))
            release = LIST_FIND(conda->releases, versions.items[i]);
    if (!release && versions.count > 0)
        error_set("conda-forge has no %s %s; its versions run from %s to %s", conda->package,
                  wanted, versions.items[0], versions.items[versions.count - 1]);
    return release;
}

/* Packages have their prefix built in, so it must be short and plain. */
static const char *folder_name(const char *name)
{
    int plain = 0;

    while (plain < LONGEST_NAME && name[plain] &&
           (isalnum((unsigned char)name[plain]) || strchr("._+-", name[plain])))
        plain++;
    return name[plain] ? pool_printf("%.*s-%016" PRIx64, plain, name, map_mix_text(0, name)) : name;
}

const char *conda_install(struct conda *conda, const char *version)
{
    if (version && conda_check_name("version", version) != 0)
        return NULL;

    const struct conda_release *release = find_release(conda, version);
    if (!release)
        return NULL;

    const char *mpi = mpi_for(conda);
    const struct conda_environment wanted = {conda->package, mpi, release,
                                             companions_of(conda, mpi)};
    const char *others = texts_join(wanted.companions, "+");
    const char *name =
        pool_printf("%s-%s%s%s", conda->package, release->version, *others ? "+" : "", others);
    return cache_prefix(CACHE_CONDA, folder_name(name), install, &wanted);
}
