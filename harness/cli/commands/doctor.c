#include "cli/arguments.h"
#include "cli/commands.h"
#include "doctor/checks.h"
#include "launch/process.h"
#include "report/render/terminal.h"

static void print_line(const char *subject, enum health health, const char *text)
{
    static const char *const words[] = {"ok", "limited", "missing", "broken"};
    static const enum tone tones[] = {TONE_GOOD, TONE_UNSURE, TONE_UNSURE, TONE_BAD};
    const struct terminal terminal = terminal_open(stdout);

    terminal_print(&terminal, tones[health], "%-8s", words[health]);
    printf(" %-9s %s\n", subject, text);
    fflush(stdout);
}

static enum status examine(void)
{
    struct doctor doctor = {.report = print_line};

    process_catch_interrupts();
    doctor_check_core(&doctor);
    if (!doctor.broken && !process_interrupt())
        doctor_check_libraries(&doctor);
    if (process_interrupt())
        fputs("memslope: interrupted, so the rest was not tried\n", stderr);
    return doctor.broken || process_interrupt() ? STATUS_FAILED : STATUS_PASS;
}

enum status command_doctor(int argc, char **argv)
{
    const struct command_syntax syntax = {
        .usage = "memslope doctor",
        .summary = "Measures small leaks of known size, to find out what works on this machine,\n"
                   "and says how to get what is missing. It starts each MPI on 2 ranks.",
        .groups = (const struct option_group[]){{0}},
        .epilogue = "Exit status: 0 if programs can be measured, whatever else is missing; else 4.",
    };
    struct arguments arguments;

    if (arguments_parse(&syntax, argc, argv, &arguments) != 0)
        return STATUS_USAGE;
    if (arguments.helped)
        return STATUS_PASS;
    if (arguments.operands.count + arguments.program.count == 0)
        return examine();
    error_set("doctor takes no arguments");
    return STATUS_USAGE;
}
