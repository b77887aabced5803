// SPDX-License-Identifier: GPL-2.0-only
/* --replay: takes a run's config, or a plan's command line, from saved records. */
#include "userctl/analysis/facts.h"
#include "userctl/output/origin.h"
#include "userctl/run/replay.h"

/* The flags win over the record, so that it can be replayed on another machine's CPUs. */
static int take_config(struct options *opts, const struct records *records, const char *path)
{
	struct sm_config *cfg = &opts->cfg;
	bool placed = sm_given(cfg, CPUS) || sm_given(cfg, THREADS) || opts->place != PLACE_DEFAULT;
	const struct record *record = records->items;
	u64 given = cfg->given;
	struct sm_error err;

	while (record + 1 < records->items + records->count && plan_flag(record, PLAN_PILOT))
		record++;
	if (records->count > 1)
		note("%s holds %zu records; replaying the first%s", path, records->count,
		     record == records->items ? "" : " after the pilots");
	if (record_config(record, cfg, &err))
		return bad_input("%s: %s", path, err.text);
	if (placed) {
		cfg->given &= given | ~(SM_PARAM_BIT(CPUS) | SM_PARAM_BIT(NODE));
		if (given & SM_PARAM_BIT(CPUS))
			cfg->given &= given | ~SM_PARAM_BIT(THREADS);
	}
	return EXIT_OK;
}

int options_replay(struct options *opts)
{
	const char *path = flag_value(opts, "replay");
	struct records records = { 0 };
	int ret = path ? records_load(&records, path) : EXIT_OK;

	if (path && !ret)
		ret = take_config(opts, &records, path);
	records_free(&records);
	return ret;
}

/* Undo put_shell_word(), in place.  Nothing is expanded.  @words has room, and ends with NULL. */
static void split_words(char *line, char **words)
{
	char *to = line;

	while (*(line += strspn(line, " "))) {
		bool quoted = false;

		for (*words++ = to; *line && (quoted || *line != ' '); line++) {
			if (*line == '\'')
				quoted = !quoted;
			else if (*line == '\\' && !quoted && line[1])
				*to++ = *++line;
			else
				*to++ = *line;
		}
		line += *line == ' ';
		*to++ = '\0';
	}
}

/* Whether @word is the flag --@name, with or without a value. */
static bool is_flag(const char *word, const char *name)
{
	char *typed = xasprintf("%.*s", (int)strcspn(word, "="), word);
	bool is = !strncmp(typed, "--", 2) && sm_same_name(typed + 2, name);

	free(typed);
	return is;
}

static const struct flag *own_flag(const struct command *command, const char *word)
{
	const struct flag *flag;

	for (flag = command ? command->flags : NULL; flag && flag->name; flag++)
		if (is_flag(word, flag->name))
			return flag;
	return NULL;
}

/* Whether any of @words is the same flag as @word. */
static bool has_flag(char *const *words, const char *word)
{
	char *name = xasprintf("%.*s", (int)strcspn(word + 2, "="), word + 2);

	while (*words && !is_flag(*words, name))
		words++;
	free(name);
	return *words;
}

/* @word is a flag, or "" for the arguments. */
static bool is_typed_only(const struct command *command, const char *word)
{
	const char *const *name;

	for (name = command->typed_only; name && *name; name++)
		if (**name ? is_flag(word, *name) : !*word)
			return true;
	return false;
}

/* A file may come from anybody: it chooses no file to write, and no program to run. */
static bool may_replay(const struct command *command, const struct options *typed, const char *word)
{
	if (*word != '-')
		return !typed->nr_args;
	if (word[1] != '-' || !word[2] || is_flag(word, "replay") || is_about_output(word))
		return false;
	/* Each --vary is an axis of its own; any other flag that is typed replaces all its uses. */
	if (has_flag(typed->argv, word) && !is_flag(word, "vary"))
		return false;
	if (is_typed_only(command, word)) {
		note("%.*s is not taken from a file; type it if you want it",
		     (int)strcspn(word, "="), word);
		return false;
	}
	if (is_flag(word, "cpus") || is_flag(word, "place"))
		return !sm_given(&typed->cfg, CPUS) && typed->place == PLACE_DEFAULT;
	return true;
}

/* Append to @argv those of @words that count: all but --replay if they are @typed's own. */
static char **add_words(char **argv, char *const *words, const struct command *command,
			const struct options *typed)
{
	bool saved = words != typed->argv + 1;

	while (*words) {
		const struct flag *own = own_flag(command, *words);
		bool pair = **words == '-' && strcmp(*words, "--") != 0 && !strchr(*words, '=') &&
			    (!own || own->value) && words[1];

		if (saved ? may_replay(command, typed, *words) : !is_flag(*words, "replay"))
			argv = mempcpy(argv, words, (1 + pair) * sizeof(*words));
		words += 1 + pair;
	}
	return argv;
}

/*
 * Before records had think_dist, think times were all equal, and a comparison had none unless
 * it was given one.  Says so after the @saved words, which have room for two more.
 */
static void add_old_defaults(char **saved, const struct records *records)
{
	static char no_think[] = "--think-ns=0", fixed[] = "--think-dist=fixed";
	const struct record *record = records->items;
	char **end = saved;

	if (*sm_fact(&record->res, SM_CONFIG, "think_dist"))
		return;
	while (*end)
		end++;
	if (plan_is(record, PLAN_KIND, "compare") && !has_flag(saved, no_think))
		*end++ = no_think;
	for (; record < records->items + records->count; record++)
		if (measure_of(record_number(record, SM_CONFIG, "think_ns")) > 0)
			*end = fixed;
}

static int refuse_arguments(const struct record *record)
{
	char *line = xasprintf("%s", plan_fact(record, PLAN_LINE));

	make_printable(line);
	note("the saved command was: %s", line);
	free(line);
	return bad_input(
		"--replay: a file may not choose what is built and run; type its arguments too, if you trust them");
}

static int replay_plan(const struct options *typed, const struct command *command,
		       const struct records *records)
{
	char *line = xasprintf("%s", plan_fact(records->items, PLAN_LINE)), **saved, **argv;
	size_t count = strlen(line) + 5, i;
	struct options opts;
	bool help;
	int ret;

	for (i = 0; typed->argv[i]; i++)
		count++;
	saved = xcalloc(count, sizeof(*saved));
	argv = xcalloc(count, sizeof(*argv));
	split_words(line, saved);
	if (saved[0] && saved[1])
		add_old_defaults(saved + 2, records);
	argv[0] = xasprintf("%s", command->name);
	/* The line starts with "spinctl" and the command. */
	add_words(add_words(argv + 1, saved + 2, command, typed), typed->argv + 1, command, typed);
	ret = options_parse(&opts, command, argv, &help);
	if (!ret && (help || flag_value(&opts, "replay")))
		ret = bad_input("the saved command line is not one that measures");
	opts.output = typed->output;
	opts.plot = typed->plot;
	opts.replayed = records;
	if (!ret)
		ret = command->main(&opts);
	options_free(&opts);
	free(argv[0]);
	free(argv);
	free(saved);
	free(line);
	return ret;
}

int replay_main(struct options *opts, int (*main)(struct options *opts))
{
	const char *path = flag_value(opts, "replay");
	bool single = opts->command == command_find("run");
	struct records records = { 0 };
	const struct command *maker;
	int ret;

	if (!path)
		return main(opts);
	ret = records_load(&records, path);
	if (ret)
		goto out;
	maker = command_find(plan_fact(records.items, PLAN_COMMAND));
	if (!own_flag(maker, "--replay") || !*plan_fact(records.items, PLAN_LINE))
		maker = NULL;
	if (maker && (single ? records.count > 1 : maker == opts->command)) {
		ret = !opts->nr_args && is_typed_only(maker, "") ?
			      refuse_arguments(records.items) :
			      replay_plan(opts, maker, &records);
	} else if (!single) {
		ret = bad_input("replay=%s: not made by spinctl %s; try spinctl %s --replay", path,
				opts->command->name, maker ? maker->name : "run");
	} else {
		ret = take_config(opts, &records, path);
		if (!ret)
			ret = main(opts);
	}
out:
	records_free(&records);
	return ret;
}
