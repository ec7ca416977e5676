#include "doctor/checks.h"

#include "doctor/attempt.h"
#include "doctor/sample.h"
#include "launch/process.h"
#include "support/files.h"
#include "support/json.h"
#include "support/memory.h"
#include "support/units.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

enum { LITTLE_SPACE = 64 << 20 };

void doctor_say(struct doctor *doctor, const char *subject, enum health health, const char *format,
                ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = xvasprintf(format, arguments), *printable = text_printable(text);
    va_end(arguments);
    doctor->broken |= health == HEALTH_BROKEN;
    if (!process_interrupt())
        doctor->report(subject, health, printable);
    free(printable);
    free(text);
}

static void check_scratch(struct doctor *doctor)
{
    char *folder = doctor_make_scratch();
    struct statvfs space = {0};

    if (!folder) {
        doctor_say(doctor, "scratch", HEALTH_BROKEN, "%s; set MEMSLOPE_SCRATCH to another folder",
                   error_message());
        return;
    }
    statvfs(folder, &space);

    const double available = (double)space.f_bavail * (double)space.f_frsize;
    char *parent = path_parent(folder);
    doctor_say(doctor, "scratch", available < LITTLE_SPACE ? HEALTH_LIMITED : HEALTH_OK,
               "%s has %s free; across nodes, set MEMSLOPE_SCRATCH to a shared folder", parent,
               format_bytes(available).text);
    folder_remove(folder);
    free(parent);
    free(folder);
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

static bool has_site_in_sample(const json_t *result)
{
    size_t index;
    json_t *site;

    json_array_foreach (json_object_get(result, "sites"), index, site)
        if (json_text_is(site, "metric", "heap") &&
            json_text_is(json_array_get(json_object_get(site, "frames"), 0), "module",
                         SAMPLE_PROGRAM))
            return true;
    return false;
}

static void check_tracker(struct doctor *doctor)
{
    json_t *result = doctor_run_sample(NULL);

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
    json_decref(result);
}

void doctor_check_core(struct doctor *doctor)
{
    check_scratch(doctor);
    check_limits(doctor);
    if (!doctor->broken)
        check_tracker(doctor);
}
