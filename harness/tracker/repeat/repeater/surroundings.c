/* What a program changes of its process, and expects to find unchanged when it starts. */
#include "repeater.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A list that ends with NULL, where the program sees it, and as it was. */
struct words {
    char **seen, **saved;
    size_t count;
};

static struct words arguments, environment;
static char **argument_texts; /* strtok() writes into them */
static char folder[4096];
static mode_t creation_mask;
static sigset_t blocked_signals;

static char **copy_list(char **list, size_t count)
{
    char **copy = passes_allocate((count + 1) * sizeof *list);

    return list ? memcpy(copy, list, count * sizeof *list) : copy; /* clearenv() leaves no list */
}

static void restore_list(struct words words)
{
    memcpy(words.seen, words.saved, (words.count + 1) * sizeof *words.seen);
}

void surroundings_keep_environment(void)
{
    size_t count = 0;

    while (environ && environ[count])
        count++;
    environment = (struct words){copy_list(environ, count), copy_list(environ, count), count};
}

void surroundings_save(int argc, char **argv)
{
    arguments = (struct words){argv, copy_list(argv, (size_t)argc), (size_t)argc};
    argument_texts = copy_list(argv, arguments.count);
    for (size_t i = 0; i < arguments.count; i++)
        argument_texts[i] = memcpy(passes_allocate(strlen(argv[i]) + 1), argv[i], strlen(argv[i]));
    surroundings_keep_environment();
    if (!getcwd(folder, sizeof folder))
        *folder = '\0';
    umask(creation_mask = umask(0));
    pthread_sigmask(SIG_SETMASK, NULL, &blocked_signals);
}

void surroundings_restore(void)
{
    restore_list(arguments);
    for (size_t i = 0; i < arguments.count; i++)
        memcpy(arguments.seen[i], argument_texts[i], strlen(argument_texts[i]) + 1);
    restore_list(environment);
    environ = environment.seen;
    if (*folder && chdir(folder) != 0)
        passes_refuse("it has removed the folder that it started in");
    umask(creation_mask);
    pthread_sigmask(SIG_SETMASK, &blocked_signals, NULL);
    optind = 1;
    srandom(1); /* NOLINT(cert-msc32-c,cert-msc51-cpp): as in a new process */
    seed48((unsigned short[3]){0});
}
