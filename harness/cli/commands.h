/* Each takes the words from its own name on. With STATUS_USAGE it leaves an error to be printed. */
#ifndef MEMSLOPE_COMMANDS_H
#define MEMSLOPE_COMMANDS_H

#include "support/status.h"

enum status command_run(int argc, char **argv);
enum status command_job(int argc, char **argv);
enum status command_sweep(int argc, char **argv);
enum status command_fit(int argc, char **argv);
enum status command_report(int argc, char **argv);
enum status command_scan(int argc, char **argv);
enum status command_bisect(int argc, char **argv);
enum status command_cache(int argc, char **argv);
enum status command_bundle(int argc, char **argv);
enum status command_doctor(int argc, char **argv);

#endif
