/*
 * Standard input is read again in each pass, and output is set aside. The runtimes of C++ and
 * Fortran have buffers of their own, and remember the end of a file. They are reached by their ABI.
 */
#include "repeater.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Out of the way of the descriptors that a program counts on getting. */
enum { HIGH_DESCRIPTOR = 200 };

enum { ERROR_UNIT = 0, INPUT_UNIT = 5, OUTPUT_UNIT = 6, FIXED_UNITS = 1000 };
enum { OPEN_HAS_FILE = 1 << 8, OPEN_HAS_NEWUNIT = 1 << 23 };

/* What gfortran passes for OPEN, CLOSE or REWIND. With no flags, only the unit is read. */
struct statement {
    int flags, unit;
    void *unused[32];
};

STAND_IN void _gfortran_st_open(struct statement *statement);
extern void _gfortran_st_close(struct statement *statement) __attribute__((weak));
extern void _gfortran_st_rewind(struct statement *statement) __attribute__((weak));
extern void _gfortran_flush_i4(int *unit) __attribute__((weak));

static off_t input_start;
static bool reads_input; /* the first pass did */
static int input_waiting, output = -1;

static long pass = 1, opened_in[FIXED_UNITS];

static int bytes_waiting(void)
{
    int count = 0;

    ioctl(STDIN_FILENO, FIONREAD, &count);
    return count;
}

static off_t input_offset(void)
{
    return lseek(STDIN_FILENO, 0, SEEK_CUR);
}

void streams_save(void)
{
    input_start = input_offset();
    input_waiting = bytes_waiting();
}

/* libstdc++'s. An istream's state lies in its virtual base, whose offset is in the vtable. */
static void rewind_cin(void)
{
    extern ptrdiff_t *cin __asm__("_ZSt3cin") __attribute__((weak));
    extern void cin_clear(void *base, int state) __asm__(
        "_ZNSt9basic_iosIcSt11char_traitsIcEE5clearESt12_Ios_Iostate") __attribute__((weak));
    extern void *cin_seek(void *stream, long offset, int whence) __asm__(
        "_ZNSi5seekgElSt12_Ios_Seekdir") __attribute__((weak));

    if (&cin && cin && cin_clear && cin_seek) {
        cin_clear((char *)&cin + cin[-3], 0);
        cin_seek(&cin, input_start, SEEK_SET);
    }
}

/* A pass that found its input empty would do nothing, and pass. */
static void rewind_input(void)
{
    const bool was_buffered = stdin->_IO_buf_base != NULL;
    const bool has_read = input_offset() > input_start;

    if (input_start < 0 && (was_buffered || bytes_waiting() < input_waiting))
        passes_refuse(
            "it reads its standard input, which cannot be read again unless it is a file");
    if (reads_input && !has_read)
        passes_refuse("it reads its standard input through a buffer that cannot be rewound");
    reads_input |= pass == 1 && has_read;

    if (has_read) {
        rewind_cin();
        if (_gfortran_st_rewind)
            _gfortran_st_rewind(&(struct statement){.unit = INPUT_UNIT});
    }
    clearerr(stdin);
    if (was_buffered && fseeko(stdin, input_start, SEEK_SET) == 0)
        fflush(stdin); /* so that the next pass moves the file's offset */
    if (input_start >= 0)
        lseek(STDIN_FILENO, input_start, SEEK_SET);
}

static void flush_output(void)
{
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

void streams_end_pass(void)
{
    divert_output();
    rewind_input();
    pass++;
}

/* The next pass needs these three. */
STAND_IN int fclose(FILE *stream)
{
    const bool is_standard = stream == stdin || stream == stdout || stream == stderr;

    return is_standard && passes_remain() ? fflush(stream) : HIDDEN(fclose)(stream);
}

/* Without FILE=, an OPEN only changes the mode of a unit that the runtime has connected. */
static bool connects_numbered_unit(const struct statement *statement)
{
    const int unit = statement->unit;

    if (statement->flags & OPEN_HAS_NEWUNIT || unit < 0 || unit >= FIXED_UNITS)
        return false;
    return statement->flags & OPEN_HAS_FILE ||
           (unit != ERROR_UNIT && unit != INPUT_UNIT && unit != OUTPUT_UNIT);
}

/* Fortran closes its units as a program ends. One that is still open would go on where it was. */
void _gfortran_st_open(struct statement *statement)
{
    const int unit = statement->unit;

    if (image_contains(CALLER) && connects_numbered_unit(statement)) {
        if (opened_in[unit] && opened_in[unit] < pass)
            _gfortran_st_close(&(struct statement){.unit = unit});
        opened_in[unit] = pass;
    }
    REAL(_gfortran_st_open)(statement);
}
