#include "fit/column_names.h"

#include "support/memory.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_WORD = 16 }; /* of those that are looked for */

struct unit {
    const char *words, *name;
};

static const struct unit SIZE_UNITS[] = {
    {"kib", "KiB"},
    {"kb kbytes kilobytes", "kB"},
    {"mib", "MiB"},
    {"mb mbytes megabytes", "MB"},
    {"gib", "GiB"},
    {"gb gbytes gigabytes", "GB"},
    {"bytes byte nbytes", "B"},
};

static const struct unit TIME_UNITS[] = {
    {"ns nanoseconds", "nanosecond"},
    {"us usec microseconds", "microsecond"},
    {"ms msec millis milliseconds", "millisecond"},
    {"s sec secs second seconds", "second"},
    {"min mins minute minutes", "minute"},
    {"h hr hrs hour hours", "hour"},
    {"day days", "day"},
};

static bool is_among(const char *word, size_t length, const char *words)
{
    for (size_t size; *words; words += size + (words[size] == ' ')) {
        size = strcspn(words, " ");
        if (size == length && strncasecmp(word, words, length) == 0)
            return true;
    }
    return false;
}

/* Words are runs of letters, and in MaxRSS or rssBytes a capital begins one too. */
static bool has_word(const char *name, const char *words)
{
    for (const char *start = name; *start; start++) {
        bool begins = start == name || !isalpha((unsigned char)start[-1]) ||
                      (islower((unsigned char)start[-1]) && isupper((unsigned char)*start));
        for (const char *end = start;
             begins && isalpha((unsigned char)*end) && end - start < LONGEST_WORD;) {
            end++;
            bool ends = !isalpha((unsigned char)*end) ||
                        (islower((unsigned char)end[-1]) && isupper((unsigned char)*end));
            if (ends && is_among(start, (size_t)(end - start), words))
                return true;
        }
    }
    return false;
}

static bool is_word(const char *name, const char *words)
{
    return is_among(name, strlen(name), words);
}

static const char *find_unit(const char *name, const struct unit *units, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (has_word(name, units[i].words))
            return units[i].name;
    return NULL;
}

const char *name_size_unit(const char *name)
{
    if (is_word(name, "virt res shr")) /* top's, which get a suffix only once they are large */
        return "KiB";
    return find_unit(name, SIZE_UNITS, COUNT_OF(SIZE_UNITS));
}

const char *name_time_unit(const char *name)
{
    return find_unit(name, TIME_UNITS, COUNT_OF(TIME_UNITS));
}

bool name_is_available(const char *name)
{
    return has_word(name, "available avail memavailable kbavail");
}

bool name_is_free_pages(const char *name)
{
    return is_word(name, "free memfree kbmemfree");
}

bool name_is_block_buffers(const char *name)
{
    return is_word(name, "buff buff/cache kbbuffers");
}

bool name_is_page_cache(const char *name)
{
    return name_is_block_buffers(name) || is_word(name, "cache kbcached");
}

/* A "write_buffer" is memory. Slurm's MaxPages counts page faults. */
static bool is_total(const char *name)
{
    if (has_word(name, "buffer buffers cache queue pool heap rss mem memory pending live open"))
        return false;
    return is_word(name, "maxpages avepages minfl majfl min_flt maj_flt utime stime") ||
           has_word(name, "read reads write writes written rchar wchar syscr syscw fault faults "
                          "pgfault pgmajfault sent received rx tx energy switches ctxt cumulative");
}

static bool names_memory(const char *name)
{
    return name_size_unit(name) || has_word(name, "rss heap mem memory");
}

/* Of nvidia-smi, pidstat, top, vmstat, sar, psutil and kubectl. */
static bool is_other_reading(const char *name)
{
    return has_word(name, "utilization temperature power clocks fan minflt majflt") ||
           is_word(name, "%cpu pr ni si so bi bo in cs us sy wa st kbactive kbinact kbdirty") ||
           (has_word(name, "cpu") && has_word(name, "user system sys cores load") &&
            !names_memory(name));
}

enum meaning name_meaning(const char *name)
{
    if (is_other_reading(name))
        return MEANS_OTHER_READING;
    if ((has_word(name, "free memfree kbmemfree") && !has_word(name, "list lists")) ||
        (has_word(name, "headroom") && names_memory(name)) || name_is_available(name))
        return has_word(name, "after before post pre rss used allocated") ? MEANS_USED_OR_FREE
                                                                          : MEANS_FREE;
    if (has_word(name, "remaining left") && names_memory(name))
        return MEANS_USED_OR_FREE;
    if (is_total(name))
        return MEANS_TOTAL;
    if (name_size_unit(name) ||
        has_word(name, "rss maxrss vmrss pss vsz heap mem memory size used live mapped shared "
                       "pages fds files threads handles objects requests leaked kbmemused"))
        return MEANS_AMOUNT;
    if (has_word(name, "loss accuracy tokens lr") && !has_word(name, "cache cached"))
        return MEANS_OTHER_READING;
    if (has_word(name, "iteration iterations iter timestep") && !has_word(name, "time") &&
        !name_time_unit(name))
        return MEANS_ITERATION;
    if (has_word(name, "time timestamp datetime date elapsed walltime uptime runtime seconds secs "
                       "minutes hours") ||
        is_word(name, "t ts t_s t_ms ms sec day etimes"))
        return names_match(name, "timestep") ? MEANS_ITERATION : MEANS_TIME;
    if (has_word(name, "step steps tick ticks cycle epoch sample frame loop round") ||
        is_word(name, "i it n x idx index row"))
        return MEANS_ITERATION;
    if (is_word(name, "rank mpi_rank pid host hostname node"))
        return MEANS_PROCESS;
    if (has_word(name, "id jobid jobidraw ppid uid tid"))
        return MEANS_IDENTIFIER;
    return MEANS_NOTHING;
}

bool name_may_be_free(const char *name)
{
    return name_meaning(name) == MEANS_FREE || name_meaning(name) == MEANS_USED_OR_FREE;
}

bool name_is_unit(const char *text)
{
    text += strspn(text, "([");
    size_t length = strcspn(text, ")]");

    for (size_t i = 0; i < COUNT_OF(SIZE_UNITS); i++)
        if (is_among(text, length, SIZE_UNITS[i].words))
            return true;
    for (size_t i = 0; i < COUNT_OF(TIME_UNITS); i++)
        if (is_among(text, length, TIME_UNITS[i].words))
            return true;
    return length == 0 || is_among(text, length, "b - % count unit units");
}

bool name_is_process_size(const char *name)
{
    return has_word(name, "rss maxrss vmrss pss vsz vsize vmsize") || is_word(name, "virt res");
}

bool name_is_command(const char *name)
{
    return is_word(name, "command cmd args");
}

bool names_match(const char *a, const char *b)
{
    for (;; a++, b++) {
        while (isspace((unsigned char)*a) || ispunct((unsigned char)*a))
            a++;
        while (isspace((unsigned char)*b) || ispunct((unsigned char)*b))
            b++;
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return *a == *b;
    }
}
