#include "launch/launcher.h"

#include "launch/executable.h"
#include "launch/words.h"
#include "record/protocol.h"
#include "support/files.h"
#include "support/memory.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PREFIX_DEPTH = 4 }; /* /usr/lib/x86_64-linux-gnu/openmpi/lib is four below its prefix */

enum { MAX_RANKS_PER_PROCESSOR = 256 }; /* -n lifts the MPI's own guard against a typing error */

/* Where both MPIs are installed, the plain name may be the other one's. */
static const char *const mpiexec_names[][4] = {
    [MPI_FAMILY_UNKNOWN] = {"mpiexec", "mpirun"},
    [MPI_FAMILY_MPICH] = {"mpiexec.mpich", "mpiexec.hydra", "mpiexec"},
    [MPI_FAMILY_OPEN_MPI] = {"mpiexec.openmpi", "mpiexec", "mpirun"},
};

static bool links_to(const struct string_list *libraries, const char *prefix, const char **path)
{
    for (size_t i = 0; i < libraries->count; i++) {
        if (text_starts_with(basename(libraries->items[i]), prefix)) {
            if (path)
                *path = libraries->items[i];
            return true;
        }
    }
    return false;
}

static enum mpi_family family_of_mpiexec(const char *path)
{
    char *real = realpath(path, NULL);
    struct string_list libraries = {0};
    enum mpi_family family = MPI_FAMILY_UNKNOWN;

    if (real && strstr(basename(real), "hydra")) {
        family = MPI_FAMILY_MPICH;
    } else {
        executable_libraries(path, &libraries);
        if (links_to(&libraries, "libopen-", NULL) || links_to(&libraries, "libprrte", NULL))
            family = MPI_FAMILY_OPEN_MPI;
    }
    string_list_free(&libraries);
    free(real);
    return family;
}

/* In the folder, or on the PATH if that is NULL. */
static bool find_mpiexec_in(const char *folder, struct launcher *launcher)
{
    for (const char *const *name = mpiexec_names[launcher->family]; *name; name++) {
        char *candidate = folder ? xasprintf("%s/bin/%s", folder, *name) : xstrdup(*name);
        char *path = path_find_program(candidate);

        free(candidate);
        if (!path)
            continue;
        enum mpi_family family = family_of_mpiexec(path);
        if (!family || !launcher->family || family == launcher->family) {
            launcher->family = family;
            string_list_take(&launcher->words, path);
            return true;
        }
        free(path);
    }
    return false;
}

static bool find_mpiexec_above(const char *file, struct launcher *launcher)
{
    char *real = realpath(file, NULL), *folder = path_parent(real ? real : file);
    bool found = false;

    for (int depth = 0; depth < PREFIX_DEPTH && !found; depth++) {
        char *parent = path_parent(folder);
        free(folder);
        folder = parent;
        found = find_mpiexec_in(folder, launcher);
    }
    free(folder);
    free(real);
    return found;
}

char *mpi_linked_by(const char *path, enum mpi_family *family)
{
    struct string_list libraries = {0};
    const char *mpi;
    char *found = NULL;

    executable_libraries(path, &libraries);
    if (links_to(&libraries, "libmpi.so", &mpi) || links_to(&libraries, "libmpich.so", &mpi) ||
        links_to(&libraries, "libmpi_abi.so", &mpi)) {
        *family =
            links_to(&libraries, "libopen-pal", NULL) ? MPI_FAMILY_OPEN_MPI : MPI_FAMILY_MPICH;
        found = xstrdup(mpi);
    }
    string_list_free(&libraries);
    return found;
}

static char *find_mpi(const char *program, enum mpi_family *family)
{
    char *path = path_find_program(program), *mpi = NULL;

    if (path || strchr(program, '/')) /* a library need not be executable */
        mpi = mpi_linked_by(path ? path : program, family);
    free(path);
    return mpi;
}

bool launcher_can_start(const struct launcher *launcher, const char *mpi, const char *library)
{
    struct string_list needed = {0};

    if (launcher->family == MPI_FAMILY_MPICH)
        return strcmp(mpi, mpi_family_name(MPI_FAMILY_OPEN_MPI)) != 0;
    if (!launcher->family || strcmp(mpi, mpi_family_name(MPI_FAMILY_MPICH)) != 0)
        return true;

    /* MPICH can be built to speak the protocol of Open MPI's launcher. */
    executable_libraries(library, &needed);
    const bool speaks_pmix = links_to(&needed, "libpmix", NULL);
    string_list_free(&needed);
    return speaks_pmix;
}

enum mpi_family launcher_family_of(const char *program)
{
    enum mpi_family family = MPI_FAMILY_UNKNOWN;

    free(find_mpi(program, &family));
    return family;
}

static int find_mpiexec(struct launcher *launcher, const char *program)
{
    char *mpi = find_mpi(program, &launcher->family);
    int result = 0;

    if (!(mpi && find_mpiexec_above(mpi, launcher)) && !find_mpiexec_in(NULL, launcher))
        result =
            error_set("-n found no mpiexec for %s; name one with --launcher", mpi ? mpi : program);
    free(mpi);
    return result;
}

/* In a batch job the ranks go to other nodes, whose processors are not known. */
static double ranks_per_processor(int64_t ranks)
{
    cpu_set_t usable;
    bool in_batch_job = getenv("SLURM_JOB_ID") || getenv("PBS_JOBID") || getenv("LSB_JOBID");

    if (in_batch_job || sched_getaffinity(0, sizeof usable, &usable) != 0)
        return 1;
    return (double)ranks / CPU_COUNT(&usable);
}

static bool lists_hosts(const char *folder, const char *name)
{
    char *path = xasprintf("%s/%s", folder, name), *text = file_read(path, 1 << 24, NULL);
    bool found = false;

    for (char *rest = text, *line; !found && (line = strsep(&rest, "\n"));)
        found = !strchr("#", line[strspn(line, " \t\r")]);
    free(text);
    free(path);
    return found;
}

/* The MPI reads these by itself, and may then send the ranks to other nodes. */
static bool has_host_list(const struct launcher *launcher)
{
    static const char *const variables[] = {
        "HYDRA_HOST_FILE",
        "I_MPI_HYDRA_HOST_FILE",
        "OMPI_MCA_orte_default_hostfile",
        "PRTE_MCA_prte_default_hostfile",
        "PE_HOSTFILE",
        "FLUX_URI",
        "COBALT_NODEFILE",
        "LOADL_HOSTFILE",
    };

    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (getenv(variables[i]))
            return true;
    if (launcher->family != MPI_FAMILY_OPEN_MPI)
        return false;

    char *bin = path_parent(launcher->words.items[0]);
    const bool found = lists_hosts(bin, "../etc/openmpi-default-hostfile") ||
                       lists_hosts(bin, "../etc/prte-default-hostfile") ||
                       lists_hosts("/etc/openmpi", "openmpi-default-hostfile");
    free(bin);
    return found;
}

static void set_unless_chosen(struct launcher *launcher, const char *variable)
{
    if (!getenv(variable))
        string_list_take(&launcher->environment, xasprintf("%s=1", variable));
}

/* What it takes for the ranks that were asked for to start at all, and not to starve each other. */
static void accommodate(struct launcher *launcher, int64_t ranks)
{
    if (launcher->family == MPI_FAMILY_OPEN_MPI) {
        string_list_add(&launcher->words, "--oversubscribe");
        if (ranks_per_processor(ranks) > 1)
            set_unless_chosen(launcher, "OMPI_MCA_mpi_yield_when_idle");
        if (geteuid() == 0) {
            set_unless_chosen(launcher, "OMPI_ALLOW_RUN_AS_ROOT");
            set_unless_chosen(launcher, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM");
            /* Before 4.0.2 it knows only the option. */
            const char *allowed = getenv("OMPI_ALLOW_RUN_AS_ROOT");
            if (!allowed || strcmp(allowed, "1") == 0)
                string_list_add(&launcher->words, "--allow-run-as-root");
        }
    } else if (launcher->family == MPI_FAMILY_MPICH && ranks_per_processor(ranks) > 1 &&
               !getenv("HYDRA_BINDING")) {
        string_list_add(&launcher->words, "-bind-to");
        string_list_add(&launcher->words, "hwthread");
    }
}

static bool has_rank_count(const struct string_list *words)
{
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        if (!strcmp(word, "-np") || !strcmp(word, "--np") || text_starts_with(word, "--ntasks") ||
            (text_starts_with(word, "-n") && strchr("0123456789", word[2])))
            return true;
    }
    return false;
}

/* A shell inside a job has a rank of its own, which would pass for that of each process. */
static void forget_own_rank(struct launcher *launcher)
{
    for (const struct rank_variables *names = rank_variables; names->rank; names++) {
        string_list_add(&launcher->environment, names->rank);
        if (names->size)
            string_list_add(&launcher->environment, names->size);
    }
}

int launcher_choose(struct launcher *launcher, const char *line, int64_t ranks, const char *program)
{
    *launcher = (struct launcher){0};
    if (line) {
        if (words_split(line, &launcher->words) != 0)
            return error_prefix("--launcher");
        if (launcher->words.count == 0)
            return error_set("--launcher is empty");
        char *path = path_find_program(launcher->words.items[0]);
        launcher->family = path ? family_of_mpiexec(path) : MPI_FAMILY_UNKNOWN;
        free(path);
    } else if (ranks > 0) {
        const int missing = find_mpiexec(launcher, program);
        if (ranks_per_processor(ranks) > MAX_RANKS_PER_PROCESSOR &&
            (missing || !has_host_list(launcher)))
            return error_set("-n %lld is over %d ranks for each processor of this machine; if "
                             "they run on other nodes, start them with --launcher",
                             (long long)ranks, MAX_RANKS_PER_PROCESSOR);
        if (missing)
            return -1;
        accommodate(launcher, ranks);
    }
    if (launcher->words.count > 0)
        forget_own_rank(launcher);
    if (ranks > 0 && !has_rank_count(&launcher->words)) {
        string_list_add(&launcher->words, "-n");
        string_list_take(&launcher->words, xasprintf("%lld", (long long)ranks));
    }
    return 0;
}

/* After an abort, Open MPI 4's mpiexec often crashes before it has removed its session folder. */
void launcher_tidy(pid_t launcher)
{
    const char *temporary = getenv("TMPDIR");
    char host[HOST_NAME_MAX + 1] = "";
    struct stat status;

    gethostname(host, sizeof host - 1);
    char *sessions = xasprintf("%s/ompi.%.*s.%u", temporary ? temporary : "/tmp",
                               (int)strcspn(host, "."), host, geteuid());
    char *own = xasprintf("%s/pid.%d", sessions, launcher);
    if (lstat(own, &status) == 0 && status.st_uid == geteuid()) {
        folder_remove(own);
        rmdir(sessions); /* refused while another job has a folder there */
    }
    free(own);
    free(sessions);
}

void launcher_free(struct launcher *launcher)
{
    string_list_free(&launcher->words);
    string_list_free(&launcher->environment);
}
