#include "sweep/command.h"

#include "model/libraries.h"
#include "model/options.h"
#include "support/files.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const launchers[] = {"mpiexec*", "mpirun*", "orterun", "prterun",
                                        "oshrun",   "srun",    "aprun",   "jsrun",
                                        "lrun",     "ibrun",   "flux",    NULL};
static const char *const rank_options[] = {"-n", "-np", "--np", "--ntasks", NULL};

static bool is_word(struct texts words, size_t index, const char *word)
{
    return index < words.count &&
           strcmp(index ? words.items[index] : basename(*words.items), word) == 0;
}

/* With an option of its own, `env` stays, and is a wrapper like any other. */
static struct texts take_settings(struct texts words, struct texts *settings)
{
    const bool by_cmake =
        is_word(words, 0, "cmake") && is_word(words, 1, "-E") && is_word(words, 2, "env");
    const size_t first = by_cmake ? 3 : 1;
    size_t end = first;

    if (!by_cmake && !is_word(words, 0, "env"))
        return words;
    while (end < words.count && *words.items[end] != '-' && strchr(words.items[end], '='))
        end++;

    const size_t program = end + is_word(words, end, "--");
    if (program >= words.count || *words.items[program] == '-')
        return words;
    texts_add_all(settings, (struct texts){words.items + first, end - first});
    return take_settings(texts_from(words, program), settings);
}

static bool is_program_in(const char *folder, const char *word)
{
    const char *path = *word == '/' || !folder ? word : pool_printf("%s/%s", folder, word);
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

/*
 * Launchers have too many options to list, so it is the first word that names an executable file.
 * The PATH comes second, since the value of an option may be on it too: `--map-by node`.
 */
static size_t find_program(struct texts words, const char *folder)
{
    for (size_t i = 1; i < words.count; i++)
        if (is_program_in(folder, words.items[i]))
            return i;
    for (size_t i = 1; i < words.count; i++)
        if (*words.items[i - 1] != '-' && i > 1 && pool_keep(path_find_program(words.items[i])))
            return i;
    return 0;
}

static int ranks_of(struct texts launcher)
{
    for (size_t i = 1; i + 1 < launcher.count; i++)
        if (words_match(rank_options, launcher.items[i]))
            return (int)fmax(0, fmin(strtod(launcher.items[i + 1], NULL), MAX_RANKS));
    return 0;
}

struct test_command command_take_apart(const struct suite_test *test)
{
    struct test_command command = {0};
    const struct texts words = take_settings(test->command, &command.settings);
    const bool is_launched = words.count > 0 && words_match(launchers, basename(*words.items));

    /* Several programs in one job cannot be told from their arguments. */
    const size_t program =
        is_launched && !texts_contain(words, ":") ? find_program(words, test->folder) : 0;
    command.launcher = texts_from((struct texts){words.items, program}, 0);
    command.ranks = is_launched ? ranks_of(words) : 0;
    command.program = texts_from(words, program);
    if (program > 0 && !strchr(*command.program.items, '/') &&
        is_program_in(test->folder, *command.program.items))
        *command.program.items = pool_printf("./%s", *command.program.items);
    return command;
}
