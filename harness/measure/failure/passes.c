#include "measure/failure/passes.h"

#include "measure/failure/exits.h"
#include "record/reader.h"
#include "support/files.h"
#include "support/memory.h"
#include "support/units.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_OUTPUT = 64 << 20, SHOWN_OUTPUT = 16 << 10 };

struct stopped_process {
    struct pass_note note;
    const char *path; /* of the note; NULL if no process was repeated */
};

/* The one to speak of: it gave a reason or a status, or failed first, or got least far. */
static bool comes_before(const struct pass_note *a, const struct pass_note *b,
                         const struct exit_note *first_failure)
{
    const int culprit = first_failure && !first_failure->signalled ? first_failure->rank : -1;

    if (!*a->refusal != !*b->refusal)
        return *a->refusal;
    if (!a->status != !b->status)
        return a->status != 0;
    if ((a->rank == culprit) != (b->rank == culprit))
        return a->rank == culprit;
    return a->pass < b->pass;
}

static struct stopped_process find_least_advanced(const struct launch *launch,
                                                  const struct texts paths, bool has_launcher)
{
    const struct exits exits = exits_read(launch->folder, has_launcher);
    struct stopped_process found = {0};
    struct pass_note note;

    FOR_EACH (path, paths)
        if (pass_note_read(*path, &note) == 0 &&
            (!found.path || comes_before(&note, &found.note, exits_first_failure(&exits))))
            found = (struct stopped_process){note, *path};
    free(exits.notes);
    return found;
}

static const char *read_output(const char *note_path, size_t *size)
{
    return pool_keep(file_read(pool_printf("%s" FILE_OUTPUT_SUFFIX, note_path), MOST_OUTPUT, size));
}

/* What a wrapper prints is not among it, so only the command's own output can be judged. */
static const char *judge_last_output(const struct pass_note *note, const struct texts paths,
                                     const struct measure_options *options)
{
    struct texts outputs = {0};

    if (!options->judge_output || strcmp(note->program, basename(*options->command.items)) != 0)
        return NULL;
    FOR_EACH (path, paths) {
        const char *output = read_output(*path, &(size_t){0});
        if (!output)
            return NULL;
        *LIST_PUSH(outputs) = output;
    }
    return options->judge_output(texts_join(outputs, ""));
}

static bool show_output(const char *note_path, const struct measure_options *options)
{
    size_t size = 0;
    const char *text = read_output(note_path, &size);
    const size_t skipped = size > SHOWN_OUTPUT ? size - SHOWN_OUTPUT : 0;

    if (!text || size == 0)
        return false;
    if (options->warn)
        options->warn("the pass that failed printed this:");
    fwrite(text + skipped, 1, size - skipped, stderr);
    if (text[size - 1] != '\n')
        fputc('\n', stderr);
    return true;
}

/* Where all ranks were ended at once, the one that says why may be any of them. */
static void show_first_output(const struct stopped_process *stopped, const struct texts paths,
                              const struct measure_options *options)
{
    if (show_output(stopped->path, options))
        return;
    FOR_EACH (path, paths)
        if (show_output(*path, options))
            return;
}

/* The pass says better when it was than a count of iterations, which is two less. */
static const char *without_progress(const char *reason, int64_t pass)
{
    const char *count = format_number((double)(pass - 2)).text;
    const char *progress = pass <= 2
                               ? " before its first tick"
                               : pool_printf(" after %s iteration%s", count, pass == 3 ? "" : "s");

    return pool_keep(text_replace_all(reason, progress, ""));
}

static const char *describe_cause(const struct launch *launch, const struct pass_note *note,
                                  bool ended_well)
{
    if (*note->refusal)
        return note->refusal;
    if (launch->outcome == LAUNCH_SKIPPED)
        return pool_printf("it skipped itself (%s)", launch->reason);
    if (note->status != 0 && launch->world_size <= 1)
        return pool_printf("%s exited with status %d", note->program, note->status);
    if (note->status != 0)
        return pool_printf("rank %d exited with status %d", note->rank, note->status);
    if (ended_well)
        return pool_printf("%s never finished main: it was killed, or called exec or pthread_exit",
                           note->program);
    return without_progress(launch->reason, note->pass);
}

static const char *describe_pass(const struct pass_note *note, bool timed_out)
{
    const struct formatted pass = format_number((double)note->pass);

    if (timed_out)
        return pool_printf("pass %s did not end", pass.text);
    if (note->pass == 1)
        return "pass 1 failed, before anything was repeated";
    if (note->pass == 2)
        return "it cannot be repeated, as pass 2 failed";
    if (note->is_last)
        return pool_printf("pass %s failed, the last, in which the libraries shut down", pass.text);
    return pool_printf("pass %s failed, after all before it went well", pass.text);
}

static void fail(struct launch *launch, const char *reason)
{
    free(launch->reason);
    launch->reason = xstrdup(reason);
    launch->outcome = LAUNCH_FAILED;
}

void passes_explain(struct launch *launch, const struct measure_options *options,
                    const struct process_outcome *ending)
{
    const bool has_fault = faccessat(AT_FDCWD, pool_printf("%s/" FILE_FAULT, launch->folder), F_OK,
                                     AT_SYMLINK_NOFOLLOW) == 0;
    struct string_list list = {0};

    if (process_interrupt() || has_fault || (launch->stop && launch->outcome == LAUNCH_MEASURED))
        return;
    folder_list(launch->folder, FILE_PASS_SUFFIX, &list);

    const struct texts paths = texts_of_list(&list);
    struct stopped_process stopped =
        find_least_advanced(launch, paths, options_use_launcher(options));
    string_list_free(&list);

    struct pass_note *note = &stopped.note;
    const bool exited_0 = ending->status == 0 && !ending->timed_out;
    if (!stopped.path || (launch->outcome == LAUNCH_SKIPPED && note->pass == 1))
        return;
    if (note->is_last && note->status == 0 && launch->outcome == LAUNCH_MEASURED) {
        const char *flaw = judge_last_output(note, paths, options);
        if (flaw) {
            show_first_output(&stopped, paths, options);
            launch->failed_pass = note->pass;
            fail(launch, pool_printf("it cannot be repeated: by pass %s, %s",
                                     format_number((double)note->pass).text, flaw));
        }
        return;
    }

    const bool ended_well = exited_0 && !note->is_last && note->status == 0;
    const char *cause = describe_cause(launch, note, ended_well);
    if (*note->refusal && note->pass == 1)
        note->pass = 2; /* the first went well, and there is no way to go on */
    else if (note->pass > 1 && !*note->refusal)
        show_first_output(&stopped, paths, options);
    launch->failed_pass = note->pass;
    fail(launch, pool_printf("%s: %s", describe_pass(note, ending->timed_out), cause));
}
