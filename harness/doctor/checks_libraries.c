#include "compile/compile.h"
#include "doctor/checks.h"
#include "doctor/sample.h"
#include "doctor/sample_run.h"
#include "launch/process.h"
#include "launch/tool.h"
#include "measure/launch/probes.h"
#include "versions/origin/conda_channel.h"

static const char *loop_source(const char *header, const char *before, const char *body,
                               const char *after)
{
    return pool_printf("#include <%s>\n#include <memslope.h>\nint main(void) {\n%s"
                       "for (long n = memslope_begin(64); n > 0; n--) {\n%s\nmemslope_tick();\n}\n"
                       "%s\n}\n",
                       header, before, body, after);
}

static const char *why_not_counted(const struct result *result, const char *name)
{
    const struct result_probe *probe = LIST_FIND(result->probes, name);

    if (!probes_is_built(name))
        return "its probe is not installed; install memslope again";
    return probe && *probe->reason ? probe->reason : "its probe did not see a leak";
}

static bool probe_sees_growth(const struct result *result, const struct library_spec *probed)
{
    FOR_EACH (metric, result->metrics)
        if (library_of_metric(metric->name) == probed && doctor_slope(result, metric->name) > 0)
            return true;
    return false;
}

/* `probed` has the probe and the sample. For an MPI, that is the entry which they all share. */
static void check_library(struct doctor *doctor, const struct library_spec *library,
                          const struct library_spec *probed)
{
    const char *source = loop_source(probed->build.headers[0], probed->sample.before,
                                     probed->sample.leak, probed->sample.after);
    const struct result *result =
        doctor_run_source(source, library->implements ? TEXTS_OF("--mpi", library->name, "-n", "2")
                                                      : (struct texts){0});

    if (!result) {
        const char *advice = pool_printf(" (apt: %s, or your site's module)", library->build.apt);
        doctor_say(doctor, library->title, HEALTH_MISSING, "%s%s", error_message(),
                   strstr(error_message(), "apt") ? "" : advice);
        return;
    }

    const struct result_library *found = LIST_FIND(result->libraries, library->name);
    const struct texts launcher = result->environment.launcher;
    const bool counted = probe_sees_growth(result, probed);
    doctor_say(doctor, library->title, counted ? HEALTH_OK : HEALTH_LIMITED, "%s%s; %s%s",
               found ? found->version : "",
               launcher.count ? pool_printf(", 2 ranks under %s", launcher.items[0]) : "",
               counted ? "leaked handles are counted" : "handles are not counted: ",
               counted ? "" : why_not_counted(result, probed->name));
}

static bool check_compiler(struct doctor *doctor)
{
    const bool works =
        doctor_run_source(loop_source("stddef.h", "", "", "return 0;"), (struct texts){0});

    if (works)
        doctor_say(doctor, "compiler", HEALTH_OK, "a C file compiles and is measured");
    else
        doctor_say(doctor, "compiler", HEALTH_MISSING,
                   "%s; without one (apt: gcc, or set CC), only built programs can be run",
                   error_message());
    return works;
}

static void check_cuda(struct doctor *doctor)
{
    const struct result *result = doctor_run_sample("cuda");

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
}

static void check_conda(struct doctor *doctor)
{
    const char *path = conda_find_client();
    struct tool client = {.words = {(const char *[]){path, "--version"}, 2}, .timeout = 60};

    if (!path || tool_run(&client) != 0)
        doctor_say(doctor, "conda", HEALTH_MISSING, "%s", error_message());
    else
        doctor_say(doctor, "conda", client.status == 0 ? HEALTH_OK : HEALTH_MISSING,
                   "%s --version says: %.*s", path, (int)strcspn(client.output, "\n"),
                   client.output);
}

void doctor_check_libraries(struct doctor *doctor)
{
    const bool compiles = check_compiler(doctor);
    const struct library_spec *library = library_specs;

    while (library->name)
        library++;
    /* Inner libraries first, since the outer ones are built on them. */
    while (library > library_specs && !process_interrupt()) {
        library--;

        const struct library_spec *probed =
            library->implements ? library_named(library->implements) : library;
        if (!probed->sample.leak ||
            (library_name_is_mpi(library->name) && !compile_can_choose_mpi(library->name)))
            continue;
        if (compiles)
            check_library(doctor, library, probed);
        else
            doctor_say(doctor, library->title, HEALTH_MISSING,
                       "it cannot be tried without a compiler");
    }
    check_cuda(doctor);
    check_conda(doctor);
}
