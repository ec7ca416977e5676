#include "doctor/checks.h"

#include "doctor/sample.h"
#include "doctor/sample_run.h"
#include "launch/process.h"
#include "support/files.h"
#include "support/units.h"

#include <sys/resource.h>
#include <sys/statvfs.h>

enum { LITTLE_SPACE = 64 << 20 };

void doctor_say(struct doctor *doctor, const char *subject, enum health health, const char *format,
                ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *text = pool_keep(text_printable(pool_vprintf(format, arguments)));
    va_end(arguments);
    doctor->broken |= health == HEALTH_BROKEN;
    if (!process_interrupt())
        doctor->report(subject, health, text);
}

static void check_scratch(struct doctor *doctor)
{
    const char *folder = doctor_make_scratch();
    struct statvfs space = {0};

    if (!folder) {
        doctor_say(doctor, "scratch", HEALTH_BROKEN, "%s; set MEMSLOPE_SCRATCH to another folder",
                   error_message());
        return;
    }
    statvfs(folder, &space);

    const double available = (double)space.f_bavail * (double)space.f_frsize;
    const char *parent = pool_keep(path_parent(folder));
    doctor_say(doctor, "scratch", available < LITTLE_SPACE ? HEALTH_LIMITED : HEALTH_OK,
               "%s has %s free; across nodes, set MEMSLOPE_SCRATCH to a shared folder", parent,
               format_bytes(available).text);
    folder_remove(folder);
}

static void check_limits(struct doctor *doctor)
{
    static const struct {
        int resource;
        char letter;
    } sizes[] = {{RLIMIT_AS, 'v'}, {RLIMIT_DATA, 'd'}, {RLIMIT_FSIZE, 'f'}};
    struct rlimit limit = {0};

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        if (getrlimit(sizes[i].resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
            doctor_say(doctor, "limits", HEALTH_LIMITED,
                       "ulimit -%c is %s, which the tracker shares with the program; if a launch "
                       "fails, raise it",
                       sizes[i].letter, format_bytes((double)limit.rlim_cur).text);
            return;
        }
    }
    getrlimit(RLIMIT_NOFILE, &limit);
    doctor_say(doctor, "limits", HEALTH_OK, "none on memory or file size; %s descriptors",
               format_number((double)limit.rlim_cur).text);
}

static bool has_site_in_sample(const struct result *result)
{
    FOR_EACH (site, result->sites)
        if (strcmp(site->metric, "heap") == 0 && site->frames.count > 0 &&
            strcmp(site->frames.items[0].module, SAMPLE_PROGRAM) == 0)
            return true;
    return false;
}

static void check_tracker(struct doctor *doctor)
{
    const struct result *result = doctor_run_sample(NULL);

    if (!result) {
        doctor_say(doctor, "tracker", HEALTH_BROKEN, "%s", error_message());
        return;
    }
    const double heap = doctor_slope(result, "heap");
    doctor_say(doctor, "tracker", heap == SAMPLE_HEAP_BYTES ? HEALTH_OK : HEALTH_BROKEN,
               "preloaded; a leak of %d B per iteration measures %s", SAMPLE_HEAP_BYTES,
               format_bytes(heap).text);
    if (doctor_slope(result, "mapped") >= SAMPLE_MAPPED_BYTES)
        doctor_say(doctor, "/proc", HEALTH_OK, "a leak of mappings is seen");
    else
        doctor_say(
            doctor, "/proc", HEALTH_BROKEN,
            "a leak of mappings is not seen; processes must be able to read their own /proc");
    if (has_site_in_sample(result))
        doctor_say(doctor, "stacks", HEALTH_OK, "the leak is traced to its caller");
    else
        doctor_say(doctor, "stacks", HEALTH_LIMITED,
                   "the leak is not traced to its caller; --no-stacks measures without them");
}

void doctor_check_core(struct doctor *doctor)
{
    check_scratch(doctor);
    check_limits(doctor);
    if (!doctor->broken)
        check_tracker(doctor);
}
