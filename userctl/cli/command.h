/* SPDX-License-Identifier: GPL-2.0-only */
/* What a spinctl command is.  A file in userctl/cmd/ adds one, and edits nothing else. */
#ifndef SPINCTL_CLI_COMMAND_H
#define SPINCTL_CLI_COMMAND_H

#include "core/config/config.h"
#include "userctl/base/memory.h"
#include "userctl/base/message.h"
#include "userctl/base/words.h"
#include "userctl/machine/topology.h"
#include "userctl/output/print.h"

enum backend_choice {
	BACKEND_AUTO,
	BACKEND_KERNEL,
	BACKEND_NATIVE,
};

/* The common flags that a command takes. */
#define TAKES_PARAMS 0x1 /* --KEY VALUE for each parameter, and --place */
#define TAKES_BACKEND 0x2
#define TAKES_FORMAT 0x4
#define TAKES_OUTPUT 0x8
#define TAKES_PLOT 0x10
#define TAKES_RUN (TAKES_PARAMS | TAKES_BACKEND | TAKES_FORMAT | TAKES_OUTPUT)

/* A flag of one command.  It hides a parameter of the same name, as compare's --threads does. */
struct flag {
	const char *name; /* without the dashes */
	const char *value; /* what the help calls its value, or NULL if it takes none */
	const char *help;
};

struct flag_use {
	const struct flag *flag;
	const char *value; /* "" for a flag that takes none */
};

struct param_use {
	const struct sm_param *param;
	const char *value;
};

struct options {
	const struct command *command;
	struct sm_config cfg; /* the parameters given, over their defaults */
	enum place place;
	enum backend_choice backend;
	enum format format;
	const char *output;
	const char *plot;
	struct flag_use *uses; /* of the command's own flags, in order */
	int nr_uses;
	struct param_use *params; /* in order; @cfg has the last of each */
	int nr_params;
	char **args; /* what is not a flag */
	int nr_args;
	char **argv; /* as typed, from the command's name on */
	const struct records *replayed; /* if --replay repeats a saved plan, its file */
};

struct command {
	const char *name;
	int order; /* in the help */
	const char *summary;
	const char *arguments; /* for the usage line; NULL if it takes none */
	const char *description;
	const char *const *examples; /* ends with NULL */
	const struct flag *flags; /* ends with a NULL name */
	unsigned int takes;
	/*
	 * These three keep the help, the man page and completion to what applies.
	 * They are optional, and do not change what is accepted.
	 */
	const char *workloads; /* "pound,lwlock": only the parameters that these obey */
	const char *hides; /* "impl,hold_ns,place": parameters and common flags to leave out */
	const struct flag *rewords; /* any flag or parameter that means something else here */
	/* Optional: flags that --replay must not take from a file.  Ends with NULL. */
	const char *const *typed_only;
	/* Optional: the words that its arguments complete to, by @index from 0; then NULL. */
	const char *(*completion)(size_t index);
	/* Both return an exit code. */
	int (*main)(struct options *opts);
	/*
	 * Optional: print saved records of one plan of this command, as it did
	 * when it made them.  They are those with the same plan command and id.
	 */
	int (*show)(const struct options *opts, const struct record *const *records, size_t count);
};

#define EXAMPLES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define FLAGS(...) ((const struct flag[]){ __VA_ARGS__, { NULL, NULL, NULL } })

#define COMMAND(id, ...)                                                         \
	static const struct command id##_command = { .name = #id, __VA_ARGS__ }; \
	static const struct command *const id##_entry                            \
		__attribute__((__used__, __section__("spinctl_commands"))) = &id##_command

/* The command called @name, or NULL. */
const struct command *command_find(const char *name);
/* The command after @previous in the help's order; the first for NULL; NULL after the last. */
const struct command *command_next(const struct command *previous);

/* userctl/cli/options.c.  The functions that can fail say why, and return an exit code. */

/* @argv starts at the command's name.  Sets *@help, and stops, at --help. */
int options_parse(struct options *opts, const struct command *command, char **argv, bool *help);
void options_free(struct options *opts);
/* Set a parameter from a value as it was typed. */
int options_set_param(struct sm_config *cfg, const char *key, const char *value);
/* The flags to tell a user of @command about.  It ends with a NULL name; free it. */
struct flag *offered_flags(const struct command *command);
/* Whether to tell them about @param as well, in the words of the parameter table. */
bool offers_param(const struct command *command, const struct sm_param *param);
/* "hold-ns" for hold_ns. */
struct sm_word flag_spelling(const char *name);

/* The last value of the command's own flag @name, or NULL if it was not given. */
const char *flag_value(const struct options *opts, const char *name);
/* These leave *@value alone if the flag was not given. */

/* A flag whose help says SECONDS or MS also takes a time with a unit, such as 5m. */
int flag_number(const struct options *opts, const char *name, double min, double max,
		double *value);
int flag_count(const struct options *opts, const char *name, u64 min, u64 max, u64 *value);
/* The index of its value in @words, which ends with NULL. */
int flag_choice(const struct options *opts, const char *name, const char *const *words, int *value);

#define ROWS_FLAG                                                                      \
	{                                                                              \
		"rows", "N|all", "about how many rows the histogram has (default: 20)" \
	}

/* From --format and ROWS_FLAG. */
int printer_init(struct printer *printer, const struct options *opts);

/* userctl/cli/outputs.c */

/* Refuse an -o or --plot that could not be written.  main() does, before any command runs. */
int check_outputs(struct options *opts);
/* Refuse to write anything else, by @flag, where there are records or might be. */
int check_holds_no_records(const char *flag, const char *path);

/* userctl/cli/help.c */
void help_overview(FILE *out);
/* What @param allows, and its default. */
struct sm_error help_param_values(const struct sm_param *param);
void help_command(const struct command *command, FILE *out);

#endif
