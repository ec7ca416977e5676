#include "sweep/once.h"

#include "launch/process.h"
#include "support/units.h"

#include <regex.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* CMake has no counted repeats and no classes, so braces are plain, and so is any escaped letter.
 */
static const char *as_posix(const char *pattern)
{
    char *posix = pool_alloc(2 * strlen(pattern) + 1), *end = posix;

    for (const char *at = pattern; *at; at++) {
        const char *first = *at == '[' ? at + 1 + (at[1] == '^') : "";
        const char *closing = *first ? strchr(first + 1, ']') : NULL;
        const bool is_escaped = *at == '\\' && at[1];

        if (closing) {
            end = mempcpy(end, at, (size_t)(closing - at));
            at = closing;
        } else {
            at += is_escaped;
            if (strchr(is_escaped ? "^$.[()|?+*\\{}" : "{}", *at))
                *end++ = '\\';
        }
        *end++ = *at;
    }
    return posix;
}

/* Whether the text has a match of one of CMake's regular expressions. */
static bool pattern_matches(const char *pattern, const char *text)
{
    regex_t compiled;

    if (regcomp(&compiled, as_posix(pattern), REG_EXTENDED | REG_NOSUB) != 0)
        return false;

    const bool matches = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return matches;
}

static const char *first_match(struct texts patterns, const char *output)
{
    FOR_EACH (pattern, patterns)
        if (pattern_matches(*pattern, output))
            return *pattern;
    return NULL;
}

static const char *why_skipped(const struct suite_test *test, int status, const char *output)
{
    const char *pattern = first_match(test->skip_patterns, output);

    /* Without CTest to say otherwise, 77 is what Automake has taught tests to exit with. */
    const struct optional skip = test->folder ? test->skip_status : known(STATUS_SKIPPED);
    if (skip.known && WIFEXITED(status) && WEXITSTATUS(status) == skip.value)
        return pool_printf("it skipped itself, with status %d", WEXITSTATUS(status));
    return pattern ? pool_printf("it skipped itself: its output matches '%s'", pattern) : NULL;
}

static const char *why_failed(const struct suite_test *test, int status, const char *output)
{
    const char *ending = pool_printf("it %s", (char *)pool_keep(process_describe_status(status)));
    const char *pattern = first_match(test->fail_patterns, output), *failure = NULL;

    if (!WIFEXITED(status))
        return ending;
    if (pattern)
        failure = pool_printf("its output matches '%s'", pattern);
    else if (test->pass_patterns.count == 0)
        failure = status != 0 ? ending : NULL;
    else if (!first_match(test->pass_patterns, output))
        failure = pool_printf("its output lacks '%s'", test->pass_patterns.items[0]);
    if (test->will_fail)
        return failure ? NULL : "it passed, but has WILL_FAIL";
    return failure;
}

static struct single_run judge(const struct suite_test *test, const struct process_outcome *ending,
                               const char *output, double timeout)
{
    struct single_run run = {.timed_out = ending->timed_out,
                             .exited_with_0 = ending->status == 0,
                             .seconds = ending->seconds};

    if (run.timed_out)
        run.reason = pool_printf("it timed out after %s", format_duration(timeout).text);
    else if ((run.reason = why_skipped(test, ending->status, output)))
        run.obstacle = OBSTACLE_SKIPPED;
    else
        run.reason = why_failed(test, ending->status, output);
    if (run.reason && !run.obstacle)
        run.obstacle = OBSTACLE_FAILS;
    return run;
}

const char *once_judge_output(const struct suite_test *test, const char *output)
{
    return judge(test, &(struct process_outcome){0}, output, 0).reason;
}

static struct single_run failure(const char *reason)
{
    return (struct single_run){OBSTACLE_FAILS, .reason = pool_printf("%s", reason)};
}

struct single_run once_run(const struct suite_test *test, const struct launcher *launcher,
                           struct texts program, double timeout)
{
    struct texts words = texts_of_list(&launcher->words);
    struct process_outcome ending;
    char *output;

    FOR_EACH (file, test->required_files)
        if (access(*file, F_OK) != 0)
            return failure(pool_printf("it requires %s, which is missing", *file));
    texts_add_all(&words, program);
    *LIST_PUSH(words) = NULL;

    const struct process_spec spec = {.argv = (char *const *)words.items,
                                      .environment = &launcher->environment,
                                      .timeout = timeout,
                                      .output = &output,
                                      .may_leave_processes = test->sets_up.count > 0};
    if (process_run(&spec, &ending) != 0)
        return failure(error_message());
    fputs(pool_keep(output), stdout);
    return judge(test, &ending, output, timeout);
}
