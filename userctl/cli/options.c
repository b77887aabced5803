// SPDX-License-Identifier: GPL-2.0-only
/*
 * Parses a command's arguments.  Not getopt_long(), which cannot be told to
 * ignore case, and which would take --thread as an abbreviation.
 */
#include <math.h>

#include "core/config/workload.h"
#include "userctl/cli/command.h"
#include "userctl/output/plot.h"

enum common {
	COMMON_PLACE,
	COMMON_BACKEND,
	COMMON_FORMAT,
	COMMON_OUTPUT,
	COMMON_PLOT,
	NR_COMMON,
};

static const struct flag common_flags[NR_COMMON + 1] = {
	{ "place", "spread|pack|smt|sockets",
	  "choose CPUs that are far apart, close together, SMT siblings, or on alternating sockets" },
	{ "backend", "auto|kernel|native",
	  "measure in the kernel module, or natively in user space; auto uses the module if it is loaded" },
	{ "format", "table|markdown|json|csv|record",
	  "how to print the result; record is the form that -o saves" },
	{ "output", "FILE",
	  "save the records of the runs, for show and report (also -o). A name that ends in .gz is compressed, and - is standard output. A file that was there is kept as FILE.old." },
	{ "plot", "FILE.svg|FILE.png", "draw the result, with gnuplot" },
};

static const unsigned int common_bits[NR_COMMON] = { TAKES_PARAMS, TAKES_BACKEND, TAKES_FORMAT,
						     TAKES_OUTPUT, TAKES_PLOT };

static int choose(const char *name, const char *text, const char *const *words, int *value)
{
	struct sm_error allowed = { "" };
	int i;

	for (i = 0; words[i]; i++) {
		if (sm_same_name(text, words[i])) {
			*value = i;
			return EXIT_OK;
		}
		sm_fail_more(&allowed, "%s%s", i ? ", " : "", words[i]);
	}
	return bad_input("%s=%s: unknown value; allowed: %s", name, sm_excerpt(text).s,
			 allowed.text);
}

static int set_common(struct options *opts, enum common which, const char *value)
{
	static const char *const places[] = { "spread", "pack", "smt", "sockets", NULL };
	static const char *const backends[] = { "auto", "kernel", "native", NULL };
	static const char *const formats[] = { "table", "markdown", "json", "csv", "record", NULL };
	const char *name = common_flags[which].name;
	int index = 0, ret = EXIT_OK;

	if (which == COMMON_PLACE) {
		ret = choose(name, value, places, &index);
		opts->place = PLACE_SPREAD + index;
	} else if (which == COMMON_BACKEND) {
		ret = choose(name, value, backends, &index);
		opts->backend = index;
	} else if (which == COMMON_FORMAT) {
		ret = choose(name, value, formats, &index);
		opts->format = index;
	} else if (which == COMMON_OUTPUT) {
		opts->output = value;
	} else if (plot_kind(value) == PLOT_UNKNOWN) {
		ret = bad_input("plot=%s: unknown kind of file; allowed: FILE.svg or FILE.png",
				sm_excerpt(value).s);
	} else {
		opts->plot = value;
	}
	return ret;
}

/* Blanks around a value, such as the CR of a script saved on Windows, are not part of it. */
int options_set_param(struct sm_config *cfg, const char *key, const char *value)
{
	static const char blanks[] = " \t\r\n";
	bool is_list = sm_same_name(key, "cpus") || sm_same_name(key, "counters");
	char *copy = xasprintf("%s", value + strspn(value, blanks)), *in, *out = copy;
	struct sm_error err;
	int ret;

	for (in = copy; *in; in++) {
		char next = in[strspn(in, blanks)];

		if (!strchr(blanks, *in) || (next && !(is_list && (next == ',' || out[-1] == ','))))
			*out++ = *in;
	}
	*out = '\0';
	ret = sm_config_set(cfg, key, copy, &err);
	free(copy);
	return ret ? bad_input("%s", err.text) : EXIT_OK;
}

static const struct flag *find_flag(const struct flag *flag, const char *name)
{
	for (; flag && flag->name; flag++)
		if (sm_same_name(name, flag->name))
			return flag;
	return NULL;
}

static const struct flag *own_flag(const struct command *command, const char *name)
{
	return find_flag(command->flags, name);
}

static const struct flag *common_flag(const struct command *command, const char *name)
{
	const struct flag *flag = find_flag(common_flags, name);

	return flag && command->takes & common_bits[flag - common_flags] ? flag : NULL;
}

/* Whether the usual words for the parameter or common flag @name are true of @command. */
static bool applies_as_usual(const struct command *command, const char *name)
{
	return !own_flag(command, name) && !find_flag(command->rewords, name) &&
	       !sm_listed(command->hides ?: "", name);
}

struct flag *offered_flags(const struct command *command)
{
	const struct flag *const lists[] = { command->flags, command->rewords, common_flags },
				 *flag;
	struct flag *all = NULL;
	size_t count = 0, i;

	for (i = 0; i < ARRAY_SIZE(lists); i++) {
		for (flag = lists[i]; flag && flag->name; flag++) {
			if (lists[i] == command->rewords && own_flag(command, flag->name))
				continue;
			if (lists[i] == common_flags && !(common_flag(command, flag->name) &&
							  applies_as_usual(command, flag->name)))
				continue;
			all = room_for_one(all, count, sizeof(*all));
			all[count++] = *(find_flag(command->rewords, flag->name) ?: flag);
		}
	}
	all = room_for_one(all, count, sizeof(*all));
	all[count] = (struct flag){ 0 };
	return all;
}

bool offers_param(const struct command *command, const struct sm_param *param)
{
	size_t i;

	if (!(command->takes & TAKES_PARAMS) || !applies_as_usual(command, param->key))
		return false;
	if (!command->workloads)
		return true;
	if (param == &sm_params[SM_PARAM_WORKLOAD])
		return strchr(command->workloads, ',');
	for (i = 0; sm_workloads[i]; i++)
		if (sm_listed(command->workloads, sm_workload_names[i]) &&
		    sm_workload_obeys(sm_workloads[i], param))
			return true;
	return false;
}

struct sm_word flag_spelling(const char *name)
{
	struct sm_word word;
	char *underscore;

	snprintf(word.s, sizeof(word.s), "%s", name);
	while ((underscore = strchr(word.s, '_')))
		*underscore = '-';
	return word;
}

struct nearest {
	const char *typed;
	const char *name;
	size_t distance;
};

/* Half a name, as in --think for --think-ns, is as good a guess as one wrong letter. */
static void consider(struct nearest *nearest, const char *name)
{
	size_t typed = strlen(nearest->typed), len = strlen(name);
	size_t distance = name_distance(nearest->typed, name);

	if (sm_min(typed, len) >= 3 && !strncasecmp(nearest->typed, name, sm_min(typed, len)))
		distance = 1;
	if (distance < nearest->distance) {
		nearest->name = name;
		nearest->distance = distance;
	}
}

static int unknown_flag(const struct command *command, const char *name)
{
	struct sm_word typed = sm_excerpt(name);
	struct nearest nearest = { .typed = typed.s, .distance = strlen(typed.s) / 3 + 2 };
	struct flag *flags = offered_flags(command), *flag;
	const struct sm_param *param;

	for (flag = flags; flag->name; flag++)
		consider(&nearest, flag->name);
	free(flags);
	sm_for_each_param(param)
		if (offers_param(command, param))
			consider(&nearest, param->key);
	consider(&nearest, "help");
	if (!nearest.name)
		return bad_input("--%s: unknown flag; see spinctl %s --help", typed.s,
				 command->name);
	return bad_input("--%s: unknown flag of %s; did you mean --%s?", typed.s, command->name,
			 flag_spelling(nearest.name).s);
}

/* The flag @name, whose value is @value or else, if it takes one, the next of *@rest. */
static int take_flag(struct options *opts, const char *name, const char *value, char ***rest)
{
	const struct command *command = opts->command;
	const struct flag *own = own_flag(command, name), *common = common_flag(command, name);

	if (!own && !common && !(command->takes & TAKES_PARAMS && sm_param_find(name)))
		return unknown_flag(command, name);
	if (own && !own->value) {
		if (value)
			return bad_input("--%s=%s: the flag takes no value", own->name,
					 sm_excerpt(value).s);
		value = "";
	} else if (!value) {
		value = **rest;
		if (!value)
			return bad_input("--%s: needs a value", name);
		++*rest;
	}
	if (!own && common)
		return set_common(opts, common - common_flags, value);
	if (!own) {
		opts->params[opts->nr_params++] = (struct param_use){ sm_param_find(name), value };
		return options_set_param(&opts->cfg, name, value);
	}
	opts->uses[opts->nr_uses++] = (struct flag_use){ own, value };
	return EXIT_OK;
}

/* "NAME" or "NAME=VALUE". */
static int take_named(struct options *opts, const char *text, char ***rest)
{
	const char *equals = strchr(text, '=');
	char *name = xasprintf("%.*s", (int)strcspn(text, "="), text);
	int ret = take_flag(opts, name, equals ? equals + 1 : NULL, rest);

	free(name);
	return ret;
}

static int take_argument(struct options *opts, char *arg, char ***rest)
{
	const struct command *command = opts->command;

	if (command->arguments)
		opts->args[opts->nr_args++] = arg;
	else if (command->takes & TAKES_PARAMS && strchr(arg, '='))
		return take_named(opts, arg, rest); /* as insmod would have it */
	else
		return bad_input("%s: %s takes only flags; see spinctl %s --help",
				 sm_excerpt(arg).s, command->name, command->name);
	return EXIT_OK;
}

int options_parse(struct options *opts, const struct command *command, char **argv, bool *help)
{
	char **rest = argv + 1;
	bool flags = true;
	int ret = EXIT_OK;
	size_t count;

	memset(opts, 0, sizeof(*opts));
	for (count = 0; argv[count]; count++)
		;
	opts->command = command;
	opts->argv = argv;
	opts->uses = xcalloc(count, sizeof(*opts->uses));
	opts->params = xcalloc(count, sizeof(*opts->params));
	opts->args = xcalloc(count, sizeof(*opts->args));
	sm_config_init(&opts->cfg);

	for (*help = false; *rest && !ret && !*help;) {
		char *arg = *rest++;

		if (!flags || arg[0] != '-' || !arg[1])
			ret = take_argument(opts, arg, &rest);
		else if (!strcmp(arg, "--"))
			flags = false;
		else if (!strcmp(arg, "-h") || sm_same_name(arg, "--help"))
			*help = true;
		else if (!strcmp(arg, "-o"))
			ret = take_flag(opts, "output", NULL, &rest);
		else if (arg[1] == '-')
			ret = take_named(opts, arg + 2, &rest);
		else
			ret = bad_input("%s: unknown flag; all but -o and -h start with two dashes",
					sm_excerpt(arg).s);
	}
	return ret;
}

void options_free(struct options *opts)
{
	free(opts->uses);
	free(opts->params);
	free(opts->args);
}

const char *flag_value(const struct options *opts, const char *name)
{
	int i;

	for (i = opts->nr_uses - 1; i >= 0; i--)
		if (!strcmp(opts->uses[i].flag->name, name))
			return opts->uses[i].value;
	return NULL;
}

/* The unit in which the help gives the flag @name, or NULL if it is no time. */
static const char *time_unit(const struct command *command, const char *name, double *ns)
{
	const char *value = own_flag(command, name)->value;

	*ns = strcmp(value, "MS") != 0 ? 1e9 : 1e6;
	if (!strcmp(value, "SECONDS"))
		return "seconds";
	return !strcmp(value, "MS") ? "milliseconds" : NULL;
}

int flag_number(const struct options *opts, const char *name, double min, double max, double *value)
{
	const char *text = flag_value(opts, name), *unit;
	double number = NAN, unit_ns;
	u64 parsed;

	if (!text)
		return EXIT_OK;
	unit = time_unit(opts->command, name, &unit_ns);
	if (!sm_parse_decimal(text, 6, &parsed))
		number = (double)parsed / 1e6;
	else if (unit && !sm_parse_time(text, &parsed))
		number = (double)parsed / unit_ns;
	if (!(number >= min && number <= max))
		return bad_input("%s=%s: allowed: a number from %.10g to %.10g%s%s%s", name,
				 sm_excerpt(text).s, min, max, unit ? " " : "", unit ? unit : "",
				 unit ? ", or such a time in " SM_TIME_UNITS : "");
	*value = number;
	return EXIT_OK;
}

int flag_count(const struct options *opts, const char *name, u64 min, u64 max, u64 *value)
{
	const char *text = flag_value(opts, name);

	return text ? parse_count(name, text, min, max, value) : EXIT_OK;
}

int flag_choice(const struct options *opts, const char *name, const char *const *words, int *value)
{
	const char *text = flag_value(opts, name);

	return text ? choose(name, text, words, value) : EXIT_OK;
}

int printer_init(struct printer *printer, const struct options *opts)
{
	const char *rows = flag_value(opts, "rows");
	u64 count = SM_HIST_ROWS;

	if (rows && sm_same_name(rows, "all"))
		count = 0;
	else if (rows && (sm_parse_decimal(rows, 0, &count) || !count || count > 10000))
		return bad_input("rows=%s: allowed: all, or 1 to 10000", sm_excerpt(rows).s);
	*printer = (struct printer){ .format = opts->format, .rows = count };
	return EXIT_OK;
}
