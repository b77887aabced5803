// SPDX-License-Identifier: GPL-2.0-only
/* Writes spinctl(1). */
#include "core/config/impl.h"
#include "userctl/cli/manual.h"

/* One line of text, in which roff sees no request and no escape. */
static sm_printf(1, 2) void line(const char *fmt, ...)
{
	struct sm_text text = { 0 };
	va_list args;
	const char *c;

	va_start(args, fmt);
	sm_text_vprintf(&text, fmt, args);
	va_end(args);
	fputs("\\&", stdout);
	for (c = sm_text_str(&text); *c; c++) {
		if (*c == '\\')
			fputs("\\e", stdout);
		else if (*c == '-')
			fputs("\\-", stdout);
		else if (*c == '\'')
			fputs("\\(aq", stdout);
		else
			putchar(*c == '\n' ? ' ' : *c);
	}
	putchar('\n');
	sm_text_free(&text);
}

/* The tag of an indented paragraph. */
static void item(const char *prefix, const char *name, const char *value)
{
	puts(".TP\n.B");
	line("%s%s%s%s", prefix, name, value ? " " : "", value ? value : "");
}

static void name_params(const struct command *command)
{
	struct sm_text names = { 0 };
	const struct sm_param *param;

	sm_for_each_param(param)
		if (offers_param(command, param))
			sm_text_printf(&names, "%s--%s", names.len ? ", " : "",
				       flag_spelling(param->key).s);
	if (names.len) {
		puts(".PP");
		line("It also takes these PARAMETERS: %s.", sm_text_str(&names));
	}
	sm_text_free(&names);
}

static void describe_command(const struct command *command)
{
	struct flag *flags = offered_flags(command), *flag;
	const char *const *example;

	puts(".SS");
	line("spinctl %s [FLAGS]%s%s", command->name, command->arguments ? " " : "",
	     command->arguments ? command->arguments : "");
	line("%s", command->description);
	for (flag = flags; flag->name; flag++) {
		item("--", flag->name, flag->value);
		line("%s", flag->help);
	}
	free(flags);
	name_params(command);
	puts(".PP\nExamples:\n.RS");
	for (example = command->examples; *example; example++) {
		line("%s", *example);
		puts(".br");
	}
	puts(".RE");
}

static void describe_params(void)
{
	const struct sm_param *param;

	puts(".SH PARAMETERS");
	line("Each is a flag of the commands that name it above, and also KEY=VALUE for modprobe spinmod. In a flag, - and _ are the same.");
	sm_for_each_param(param) {
		item("--", flag_spelling(param->key).s, "VALUE");
		line("%s", param->help);
		puts(".br");
		line("%s", help_param_values(param).text);
	}
}

static void describe_locks(void)
{
	const struct sm_impl *impl;
	u32 i;

	puts(".SH LOCKS");
	line("The values of --impl. spinctl list says which of them can run here.");
	sm_for_each_impl(impl, i) {
		item("", impl->name, NULL);
		line("%s", impl->description);
	}
	puts(".SH DELAYS");
	line("The values of --delay on " SM_ARCH_NAME ". A CPU may lack some.");
	for (i = 0; i < SM_NR_DELAYS; i++) {
		item("", sm_delays[i].name, NULL);
		line("%s", sm_delays[i].description);
	}
}

static const char opening[] =
	".TH SPINCTL 1 \"\" \"spinmod " SM_VERSION "\" \"User Commands\"\n"
	".nh\n.ad l\n"
	".SH NAME\n"
	"spinctl \\- measure PostgreSQL-style spinlocks and cache-line transfers\n"
	".SH SYNOPSIS\n"
	".B spinctl\n.I COMMAND\n.RI [ FLAGS ]\n.br\n"
	".B spinctl\n.BR \\-\\-help \" | \" \\-\\-version \" | \" \\-\\-man \" | \" \\-\\-bash\\-completion\n"
	".SH DESCRIPTION\n"
	"Measures spinlocks, and the cost of moving a cache line between CPUs.\n"
	"Where the spinmod kernel module is loaded it does so there, with preemption off, and needs root.\n"
	"Otherwise it measures natively, on pinned threads.\n"
	"Results go to standard output, and notes and progress to standard error.\n"
	".SH COMMANDS\n";

static const char closing[] =
	".SH EXIT STATUS\n"
	"0 on success, 1 when a run fails, 2 for bad input.\n"
	".SH ENVIRONMENT\n"
	".TP\n.B NO_COLOR\n"
	"If set, c2c prints its matrix without colour.\n"
	".TP\n.B SPINMOD_MAX_FILE_MIB\n"
	"The size of the largest file of records that is read (default: 1024).\n"
	".SH FILES\n"
	".TP\n.I /sys/kernel/debug/spinmod/\n"
	"The module's files: hist, result, run, impls, params and error.\n"
	".SH SEE ALSO\n"
	".BR modprobe (8),\n.BR dkms (8),\n.BR trace\\-cmd (1),\n.BR gnuplot (1)\n"
	".PP\nThe manual is in\n.I share/doc/spinctl\nunder the same prefix as this page.\n";

void print_man_page(void)
{
	const struct command *command = NULL;

	fputs(opening, stdout);
	while ((command = command_next(command)))
		describe_command(command);
	describe_params();
	describe_locks();
	fputs(closing, stdout);
}
