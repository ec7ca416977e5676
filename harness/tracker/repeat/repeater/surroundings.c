/* What a program changes of its process, and expects to find unchanged when it starts. */
#include "repeater.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Out of the way of the descriptors that a program counts on getting. */
enum { HIGH_DESCRIPTOR = 200 };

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
static off_t input_start;
static int input_waiting, output = -1;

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

static int bytes_waiting(void)
{
    int count = 0;

    ioctl(STDIN_FILENO, FIONREAD, &count);
    return count;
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
    input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    input_waiting = bytes_waiting();
}

/* A pass that found its input empty would do nothing, and pass. */
static void rewind_input(void)
{
    const bool was_buffered = stdin->_IO_buf_base != NULL;

    if (input_start < 0 && (was_buffered || bytes_waiting() < input_waiting))
        passes_refuse(
            "it reads its standard input, which cannot be read again unless it is a file");
    clearerr(stdin);
    if (was_buffered)
        fseeko(stdin, input_start, SEEK_SET);
    else if (input_start >= 0)
        lseek(STDIN_FILENO, input_start, SEEK_SET);
}

/* gfortran has buffers of its own. */
static void flush_output(void)
{
    extern void _gfortran_flush_i4(int *unit) __attribute__((weak));

    fflush(NULL);
    if (_gfortran_flush_i4)
        _gfortran_flush_i4(NULL);
}

static int open_output(void)
{
    const int low = memslope_host_open_output();
    const int high = fcntl(low, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);

    if (high < 0)
        return low;
    close(low);
    return high;
}

/* The file then holds what one pass prints. */
static void divert_output(void)
{
    flush_output();
    if (output < 0)
        output = open_output();
    if ((lseek(output, 0, SEEK_END) != 0 && ftruncate(output, 0) != 0) ||
        dup2(output, STDOUT_FILENO) < 0 || dup2(output, STDERR_FILENO) < 0)
        passes_refuse("it leaves no way to set its output aside");
}

void surroundings_restore(void)
{
    divert_output();
    rewind_input();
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
}

/* The next pass needs these three. */
STAND_IN int fclose(FILE *stream)
{
    const bool is_standard = stream == stdin || stream == stdout || stream == stderr;

    return is_standard && passes_remain() ? fflush(stream) : HIDDEN(fclose)(stream);
}
