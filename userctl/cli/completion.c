// SPDX-License-Identifier: GPL-2.0-only
/* Writes the completion script for bash. */
#include "core/config/impl.h"
#include "userctl/cli/manual.h"

/* Stands for the words where a file's name is wanted. */
#define FILES "FILE"

/* The script quotes nothing, so it gets only what needs no quoting. */
static void put_word(const char *word, size_t len)
{
	if (len && strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789_-") >= len)
		printf(" %.*s", (int)len, word);
}

static void put_flag(const char *name)
{
	printf(" --%s", flag_spelling(name).s);
}

static void put_locks(void)
{
	const struct sm_impl *impl;
	u32 i;

	sm_for_each_impl(impl, i)
		put_word(impl->name, strlen(impl->name));
}

/* What the help's word for a value stands for: "FILE", "VARIANT", "N|all". */
static void put_values(const char *syntax)
{
	size_t len;

	if (strstr(syntax, "FILE") || strstr(syntax, "DIR")) {
		fputs(FILES, stdout);
		return;
	}
	if (strstr(syntax, "VARIANT"))
		put_locks();
	for (; *syntax; syntax += len + !!syntax[len]) {
		len = strcspn(syntax, "|");
		put_word(syntax, len);
	}
}

static void begin_case(const char *name)
{
	fputs("\t\t", stdout);
	put_flag(name);
	fputs(") words='", stdout);
}

static void end_case(void)
{
	puts("' ;;");
}

static void flag_case(const struct flag *flag)
{
	if (!flag->value)
		return;
	begin_case(flag->name);
	put_values(flag->value);
	end_case();
}

static void param_case(const struct sm_param *param)
{
	const char *const *word;
	u32 i;

	begin_case(param->key);
	for (word = param->words; word && *word; word++)
		put_word(*word, strlen(*word));
	if (param == &sm_params[SM_PARAM_IMPL])
		put_locks();
	for (i = 0; param == &sm_params[SM_PARAM_DELAY] && i < SM_NR_DELAYS; i++)
		put_word(sm_delays[i].name, strlen(sm_delays[i].name));
	end_case();
}

/* A command's own flags come first, since they hide the parameters. */
static void command_case(const struct command *command)
{
	struct flag *flags = offered_flags(command), *flag;
	const struct sm_param *param;
	const char *word;
	size_t i;

	printf("\t%s)\n\t\tflags='--help", command->name);
	for (flag = flags; flag->name; flag++)
		put_flag(flag->name);
	sm_for_each_param(param)
		if (offers_param(command, param))
			put_flag(param->key);
	puts("'\n\t\tcase $flag in");
	for (flag = flags; flag->name; flag++)
		flag_case(flag);
	free(flags);
	fputs("\t\t*) _spinctl_param || words='", stdout);
	put_values(command->arguments ? command->arguments : "");
	for (i = 0; command->completion && (word = command->completion(i)); i++)
		put_word(word, strlen(word));
	end_case();
	puts("\t\tesac\n\t\t;;");
}

static const char opening[] =
	"_spinctl() {\n"
	"\tlocal cur=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]}\n"
	"\tlocal command=${COMP_WORDS[1]} flags='' words=''\n\n"
	"\t# bash splits --flag=value in three.\n"
	"\t[[ $flag != = ]] || flag=${COMP_WORDS[COMP_CWORD - 2]}\n"
	"\t[[ $cur != = ]] || cur=''\n"
	"\t[[ $flag != -o ]] || flag=--output\n"
	"\tflag=${flag//_/-}\n"
	"\t((COMP_CWORD > 1)) || command=help\n\n"
	"\tcase $command in\n";

static const char closing[] = "\tesac\n\n"
			      "\t[[ $cur != -* ]] || words=$flags\n"
			      "\tif [[ $words == " FILES " ]]; then\n"
			      "\t\tcompopt -o filenames 2>/dev/null\n"
			      "\t\tmapfile -t COMPREPLY < <(compgen -f -- \"$cur\")\n"
			      "\telse\n"
			      "\t\tmapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$cur\")\n"
			      "\tfi\n"
			      "}\n\n"
			      "complete -F _spinctl spinctl\n";

void print_bash_completion(void)
{
	const struct command *command = NULL;
	const struct sm_param *param;

	puts("# bash completion for spinctl " SM_VERSION
	     ", written by spinctl --bash-completion.\n\n"
	     "_spinctl_param() {\n\tcase $flag in");
	sm_for_each_param(param)
		param_case(param);
	puts("\t\t*) return 1 ;;\n\tesac\n}\n");

	fputs(opening, stdout);
	fputs("\thelp) flags='--help --version --man --bash-completion' words='help", stdout);
	while ((command = command_next(command)))
		put_word(command->name, strlen(command->name));
	end_case();
	while ((command = command_next(command)))
		command_case(command);
	fputs(closing, stdout);
}
