/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a result comes from, and how to repeat it.  Free each text that is returned. */
#ifndef SPINCTL_OUTPUT_ORIGIN_H
#define SPINCTL_OUTPUT_ORIGIN_H

#include "userctl/output/json.h"
#include "userctl/output/table.h"

/* "AMD EPYC 7R13, x86_64, 2 CPUs, Linux 6.1, virtual machine, measured in user space" */
char *machine_line(const struct record *record);
/* "spinmod 0.1.0, built with gcc 12.2.0" */
char *build_line(const struct record *record);
/* What the lock's code was made from, such as a revision or a header's hash; "" for one of ours. */
char *source_line(const struct record *record);
/* Whether @arg is a flag that says where a result goes, and not what is measured. */
bool is_about_output(const char *arg);
/* @argv, from the command's name on, for a shell; without those flags. */
char *command_line(char *const *argv);
/* The command that measures the same again: that of @record's plan, or else a spinctl run. */
char *replay_line(const struct record *record);

/* What goes with a plan's result: the machine and the common settings, */
void print_origin(const struct record *first, enum format format, FILE *out);
/* the source_line() of each side that has one, */
void print_source(const char *name, const struct record *record, enum format format, FILE *out);
/* and then the build, and the command, folded so that it can be pasted from a mail. */
void print_replay(const struct record *first, enum format format, FILE *out);
/* The same in fewer lines: the build beside the machine, and the command by itself. */
void print_origin_and_build(const struct record *first, enum format format, FILE *out);
void print_command(const struct record *first, enum format format, FILE *out);
void print_warnings(const struct sm_facts *warnings, enum format format, FILE *out);
/* All of these, as the start of the JSON of @command.  @first may be NULL. */
json_t *json_plan(const char *command, const struct record *first, const struct sm_facts *warnings);

#endif
