#include "doctor/attempt.h"
#include "doctor/checks.h"
#include "doctor/sample.h"
#include "launch/process.h"
#include "measure/launch/probes.h"
#include "support/json.h"
#include "support/memory.h"
#include "versions/conda.h"

#include <stdlib.h>
#include <string.h>

#define LOOP(header, before, step, after)                                                          \
    "#include <" header ">\n#include <memslope.h>\nint main(void) {\n" before                      \
    "for (long n = memslope_begin(64); n > 0; n--) {\n" step "memslope_tick();\n}\n" after "}\n"

/* Each leaks one handle per iteration, for its probe to count. */
static const char mpi_loop[] = LOOP("mpi.h", "MPI_Info info; MPI_Init(0, 0);\n",
                                    "MPI_Info_create(&info);\n", "return MPI_Finalize();\n");
static const char hdf5_loop[] = LOOP("hdf5.h", "", "H5Screate(H5S_SCALAR);\n", "return 0;\n");

static const struct library_check {
    const char *subject, *name; /* as people and as results name it */
    const char *source, *options[5];
    const char *probe, *metric_prefix, *packages;
} library_checks[] = {
    {"MPICH",
     "mpich",
     mpi_loop,
     {"--mpi", "mpich", "-n", "2"},
     "mpi",
     "mpi.",
     "mpich libmpich-dev"},
    {"Open MPI",
     "openmpi",
     mpi_loop,
     {"--mpi", "openmpi", "-n", "2"},
     "mpi",
     "mpi.",
     "openmpi-bin libopenmpi-dev"},
    {"HDF5", "hdf5", hdf5_loop, {NULL}, "hdf5", "hdf5.", "libhdf5-dev"},
};

static const json_t *find_named(const json_t *result, const char *list, const char *name)
{
    size_t index;
    json_t *item;

    json_array_foreach (json_object_get(result, list), index, item)
        if (json_text_is(item, "name", name))
            return item;
    return NULL;
}

static const char *why_not_counted(const json_t *result, const char *probe)
{
    const char *reason = json_text_at(find_named(result, "probes", probe), "reason");

    if (!probes_is_built(probe))
        return "its probe is not installed; install memslope again";
    return *reason ? reason : "its probe did not see a leak";
}

static bool any_grows(const json_t *result, const char *prefix)
{
    const char *name;
    json_t *metric;

    json_object_foreach (json_object_get(result, "metrics"), name, metric)
        if (text_starts_with(name, prefix) && doctor_slope(result, name) > 0)
            return true;
    return false;
}

static void check_library(struct doctor *doctor, const struct library_check *check)
{
    json_t *result = doctor_run_source(check->source, check->options);

    if (!result) {
        const bool has_advice = strstr(error_message(), "apt") != NULL;
        char *advice = xasprintf(" (apt: %s, or your site's module)", check->packages);
        doctor_say(doctor, check->subject, HEALTH_MISSING, "%s%s", error_message(),
                   has_advice ? "" : advice);
        free(advice);
        return;
    }

    const json_t *launcher = json_object_get(json_object_get(result, "environment"), "launcher");
    const char *mpiexec = json_string_value(json_array_get(launcher, 0));
    const bool counted = any_grows(result, check->metric_prefix);
    doctor_say(doctor, check->subject, counted ? HEALTH_OK : HEALTH_LIMITED, "%s%s%s; %s%s",
               json_text_at(find_named(result, "libraries", check->name), "version"),
               mpiexec ? ", 2 ranks under " : "", mpiexec ? mpiexec : "",
               counted ? "leaked handles are counted" : "handles are not counted: ",
               counted ? "" : why_not_counted(result, check->probe));
    json_decref(result);
}

static bool check_compiler(struct doctor *doctor)
{
    json_t *result =
        doctor_run_source(LOOP("stddef.h", "", "", "return 0;\n"), (const char *[]){NULL});
    const bool works = result != NULL;

    if (works)
        doctor_say(doctor, "compiler", HEALTH_OK, "a C file compiles and is measured");
    else
        doctor_say(doctor, "compiler", HEALTH_MISSING,
                   "%s; without one (apt: gcc, or set CC), only built programs can be run",
                   error_message());
    json_decref(result);
    return works;
}

static void check_cuda(struct doctor *doctor)
{
    json_t *result = doctor_run_sample("cuda");

    if (result)
        doctor_say(doctor, "CUDA", HEALTH_OK, "the driver allocates on a GPU");
    else
        doctor_say(doctor, "CUDA", HEALTH_MISSING, "%s; `device` needs a GPU and NVIDIA's driver",
                   error_message());

    if (!probes_is_built("cuda"))
        doctor_say(doctor, "CUPTI", HEALTH_MISSING,
                   "the CUDA probe was not built; build memslope with CUDAToolkit_ROOT set to a "
                   "toolkit, 12 or later, that has CUPTI");
    else if (!result)
        doctor_say(doctor, "CUPTI", HEALTH_MISSING,
                   "the CUDA probe is built, and cannot be tried without a GPU");
    else if (doctor_slope(result, "device") == SAMPLE_DEVICE_BYTES)
        doctor_say(doctor, "CUPTI", HEALTH_OK, "a leak on the device is counted to the byte");
    else
        doctor_say(doctor, "CUPTI", HEALTH_MISSING, "%s", why_not_counted(result, "cuda"));
    json_decref(result);
}

static void check_conda(struct doctor *doctor)
{
    char *client = conda_find_client(), *output = NULL;
    const struct process_spec spec = {
        .argv = (char *[]){client, "--version", NULL}, .timeout = 60, .output = &output};
    struct process_outcome outcome;

    if (!client || process_run(&spec, &outcome) != 0)
        doctor_say(doctor, "conda", HEALTH_MISSING, "%s", error_message());
    else
        doctor_say(doctor, "conda", outcome.status == 0 ? HEALTH_OK : HEALTH_MISSING,
                   "%s --version says: %.*s", client, (int)strcspn(output, "\n"), output);
    free(output);
    free(client);
}

void doctor_check_libraries(struct doctor *doctor)
{
    const bool compiles = check_compiler(doctor);

    for (size_t i = 0; i < COUNT_OF(library_checks) && !process_interrupt(); i++) {
        if (compiles)
            check_library(doctor, &library_checks[i]);
        else
            doctor_say(doctor, library_checks[i].subject, HEALTH_MISSING,
                       "it cannot be tried without a compiler");
    }
    check_cuda(doctor);
    check_conda(doctor);
}
