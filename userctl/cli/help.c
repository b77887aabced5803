// SPDX-License-Identifier: GPL-2.0-only
/* Prints --help, from the commands' own descriptions and the parameter table. */
#include "userctl/cli/command.h"

#define INDENT "        "
#define PARAM_INDENT "                    "

void help_overview(FILE *out)
{
	const struct command *command = NULL;

	fputs("Usage: spinctl COMMAND [FLAGS]\n\n"
	      "Measures PostgreSQL's locks and others, and judges patches to them.\n"
	      "It runs them in the spinmod kernel module if that is loaded, and\n"
	      "otherwise natively, in user space.\n\nCommands:\n",
	      out);
	while ((command = command_next(command)))
		fprintf(out, "  %-11s %s\n", command->name, command->summary);
	fputs("\nExamples:\n", out);
	while ((command = command_next(command)))
		fprintf(out, "  %s\n", command->examples[0]);
	fputs("\nspinctl COMMAND --help describes a command and its flags.\n"
	      "spinctl --version, --man and --bash-completion print what they name.\n"
	      "Exit status: 0 on success, 1 when a run fails, 2 for bad input.\n",
	      out);
}

struct sm_error help_param_values(const struct sm_param *param)
{
	struct sm_error values = { "" };
	u32 i;

	sm_param_allowed(param, &values);
	for (i = 1; param == &sm_params[SM_PARAM_DELAY] && i < SM_NR_DELAYS; i++)
		sm_fail_more(&values, "%s%s", i == 1 ? ": " : ", ", sm_delays[i].name);
	if (*param->preset)
		sm_fail_more(&values, " (default: %s)", param->preset);
	return values;
}

static void describe_flags(const struct command *command, struct sm_text *text)
{
	struct flag *flags = offered_flags(command), *flag;

	if (flags->name)
		sm_text_puts(text, "\nFlags:\n");
	for (flag = flags; flag->name; flag++) {
		sm_text_printf(text, "  --%s%s%s\n", flag->name, flag->value ? " " : "",
			       flag->value ?: "");
		sm_text_wrap(text, INDENT, INDENT, flag->help);
	}
	free(flags);
}

static void describe_params(const struct command *command, struct sm_text *text)
{
	const char *heading = "\nFlags that set a parameter of the measurement:\n";
	const struct sm_param *param;

	sm_for_each_param(param) {
		char lead[sizeof(PARAM_INDENT) + sizeof(struct sm_word)];

		if (!offers_param(command, param))
			continue;
		sm_text_puts(text, heading);
		heading = "";
		snprintf(lead, sizeof(lead), "  --%-*s ", (int)strlen(PARAM_INDENT) - 5,
			 flag_spelling(param->key).s);
		sm_text_wrap(text, lead, PARAM_INDENT, param->help);
		sm_text_wrap(text, PARAM_INDENT, PARAM_INDENT, help_param_values(param).text);
	}
}

void help_command(const struct command *command, FILE *out)
{
	const char *const *example;
	struct sm_text text = { 0 };

	sm_text_printf(&text, "Usage: spinctl %s [FLAGS]%s%s\n\n", command->name,
		       command->arguments ? " " : "", command->arguments ? command->arguments : "");
	sm_text_wrap(&text, "", "", command->description);
	sm_text_puts(&text, "\nExamples:\n");
	for (example = command->examples; *example; example++)
		sm_text_printf(&text, "  %s\n", *example);
	describe_flags(command, &text);
	describe_params(command, &text);
	print_text(&text, out);
}
