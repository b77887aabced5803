// SPDX-License-Identifier: GPL-2.0-only
/* Names the sides, and has the scripts of pg/build/ read and build them. */
#include <libgen.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "userctl/base/memory.h"
#include "userctl/base/message.h"
#include "userctl/base/progress.h"
#include "userctl/base/words.h"
#include "userctl/pg/side.h"

#define READ "spinmod/pg/build/read"
#define BUILD "spinmod/pg/build/build"
/* A patch may remove any one header, but not this. */
#define LANDMARK "src/include/postgres.h"

#define CONFIGURED_AT_ONCE 4

/* For the progress bar, until it has compilations to count. */
#define READ_S 3
#define CONFIGURE_S 15
#define FIRST_BUILD_S 180
#define LATER_BUILD_S 20

static bool is_directory(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

static bool holds(const char *dir, const char *name)
{
	char *path = xasprintf("%s/%s", dir, name);
	bool there = !access(path, F_OK);

	free(path);
	return there;
}

/* The directory of DIR@REVISION, to free, or NULL.  Either part may hold an '@' itself. */
static char *repository_of(const char *argument)
{
	const char *at = argument;

	while (*at && (at = strchr(at + 1, '@'))) {
		char *dir = xasprintf("%.*s", (int)(at - argument), argument);

		if (is_directory(dir))
			return dir;
		free(dir);
	}
	return NULL;
}

/* The last part of @path, by its real name if that is "." or "..", and then @rest. */
static char *label_of(const char *path, const char *rest)
{
	char *copy = xasprintf("%s", path), *real = NULL, *label;
	const char *last = basename(copy);

	if (!last[strspn(last, ".")] && (real = realpath(path, NULL)))
		last = basename(real);
	label = xasprintf("%s%s", last, rest);
	make_printable(label);
	free(real);
	free(copy);
	return label;
}

/* What sets @side apart from @other, which has the same label, or "". */
static const char *difference(const struct side *side, const struct side *other)
{
	const char *const pairs[][2] = {
		{ side->cc, other->cc },
		{ side->cflags, other->cflags },
		{ side->configure, other->configure },
		{ side->settings, other->settings },
		{ side->driver, other->driver },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(pairs); i++)
		if (strcmp(pairs[i][0] ?: "", pairs[i][1] ?: "") != 0)
			return pairs[i][0] ?: "";
	return "";
}

static void relabel(struct side *side, char *label)
{
	free(side->label);
	side->label = label;
	make_printable(label);
}

static void tell_apart(struct side *sides, size_t count)
{
	char **better = xcalloc(count, sizeof(*better));
	size_t i, j;

	for (i = 0; i < count; i++)
		for (j = 0; j < count && !better[i]; j++) {
			const struct side *side = &sides[i];

			if (strcmp(side->label, sides[j].label) != 0)
				continue;
			if (strcmp(side->argument, sides[j].argument) != 0)
				better[i] = xasprintf("%s", side->argument);
			else if (*difference(side, &sides[j]))
				better[i] = xasprintf("%s %s", side->label,
						      difference(side, &sides[j]));
		}
	for (i = 0; i < count; i++) {
		if (better[i])
			relabel(&sides[i], better[i]);
		for (j = 0; j < i; j++)
			if (!strcmp(sides[i].label, sides[j].label))
				relabel(&sides[i], xasprintf("%s (%zu)", sides[i].label, i + 1));
	}
	free(better);
}

/* The repository of a side that is DIR@REVISION, to free, or NULL. */
static char *repository_named(const struct side *side)
{
	return access(side->argument, F_OK) ? repository_of(side->argument) : NULL;
}

static int begin_side(const struct workspace *workspace, struct side *side, size_t number)
{
	char *repository = repository_named(side), *carried;
	int ret = EXIT_OK;

	side->workspace = workspace;
	side->cc = side->cc ?: "gcc";
	side->cflags = side->cflags ?: "";
	side->configure = side->configure ?: "";
	side->label = repository ? label_of(repository, side->argument + strlen(repository)) :
				   label_of(side->argument, "");
	free(repository);
	side->dir = xasprintf("%s/%zu", workspace->dir, number);
	carried = xasprintf("%s/spinmod", side->dir);
	if (mkdir(side->dir, 0755) || chmod(side->dir, 0755) || symlink("../spinmod", carried))
		ret = failed("cannot make %s: %s", side->dir, strerror(errno));
	free(carried);
	return ret;
}

/* @facts is what pg/build/read printed. */
static void take_facts(struct side *side, char *facts)
{
	const char *origin = "", *compiler = "";
	char *value;

	while ((value = strsep(&facts, "\n")) && *value) {
		const char *key;

		make_printable(value);
		key = strsep(&value, " ");
		if (!value)
			continue;
		if (!strcmp(key, "origin"))
			origin = value;
		else if (!strcmp(key, "compiler"))
			compiler = value;
		else if (!strcmp(key, "tree"))
			side->tree_hash = xasprintf("%s", value);
		else if (!strcmp(key, "src"))
			side->src_hash = xasprintf("%s", value);
		else if (!strcmp(key, "release"))
			side->release = xasprintf("%s", value);
		else if (!strcmp(key, "target"))
			side->target = xasprintf("%s", value);
		else if (!strcmp(key, "changed"))
			sm_text_printf(&side->changed, "%s\n", value);
		else if (!strcmp(key, "unknown"))
			sm_text_printf(&side->unknown, "%s%s", side->unknown.len ? "," : "", value);
	}
	side->source = xasprintf("PostgreSQL %s %s; %s, -O2%s%s%s%s", side->release, origin,
				 compiler, *side->cflags ? " " : "", side->cflags,
				 *side->configure ? "; configure " : "", side->configure);
	make_printable(side->source);
}

static int read_side(struct side *side, bool first)
{
	const char *argument = side->argument, *argv[] = { READ, "patches", argument, NULL, NULL };
	char *repository = repository_named(side);
	struct sm_text facts = { 0 };
	int ret;

	if (repository) {
		argv[1] = "revision";
		argv[2] = repository;
		argv[3] = argument + strlen(repository) + 1;
	} else if (holds(argument, LANDMARK)) {
		argv[1] = "directory";
	} else if (first) {
		return bad_input(
			"%s: %s; allowed as the first side: PostgreSQL's source directory, or DIR@REVISION",
			sm_excerpt(argument).s,
			access(argument, F_OK) ? strerror(errno) : "it has no " LANDMARK);
	}
	ret = side_run(side, &(struct side_step){ .argv = argv,
						  .doing = "read",
						  .seconds = READ_S,
						  .fault = "cannot be read",
						  .out = &facts });
	if (!ret)
		take_facts(side, facts.data);
	sm_text_free(&facts);
	free(repository);
	return ret;
}

/* An option that a patch adds is unknown to the first side.  One that is misspelt is unknown to all. */
static int check_options(const struct side *side, const struct side *sides, size_t count)
{
	char *copy = xasprintf("%s", sm_text_str(&side->unknown)), *rest = copy, *option;
	int ret = EXIT_OK;
	size_t i;

	while (!ret && (option = strsep(&rest, ",")) && *option) {
		for (i = 0; i < count; i++)
			if (!strcmp(sides[i].configure, side->configure) &&
			    !sm_listed(sm_text_str(&sides[i].unknown), option))
				break;
		if (i < count)
			note("%s is built without %s, which its configure does not have",
			     side->label, option);
		else
			ret = bad_input(
				"configure=%s: the configure of %s has no such option; its --help lists those allowed",
				option, side->label);
	}
	free(copy);
	return ret;
}

int sides_read(const struct workspace *workspace, struct side *sides, size_t count)
{
	int ret = EXIT_OK;
	size_t i;

	for (i = 0; i < count && !ret; i++)
		ret = begin_side(workspace, &sides[i], i);
	if (!ret)
		tell_apart(sides, count);
	for (i = 0; i < count && !ret; i++)
		ret = read_side(&sides[i], !i);
	for (i = 0; i < count && !ret; i++)
		ret = check_options(&sides[i], sides, count);
	return ret;
}

/* The folder of an earlier side that is built from the same contents in the same way, or NULL. */
static const char *twin_of(const struct side *side, const struct side *sides)
{
	const struct side *other;

	for (other = sides; other < side; other++)
		if (!strcmp(other->tree_hash, side->tree_hash) && !strcmp(other->cc, side->cc) &&
		    !strcmp(other->cflags, side->cflags) &&
		    !strcmp(other->configure, side->configure))
			return other->dir;
	return NULL;
}

/* configure keeps only one CPU busy, so several sides go through it at once. */
static int configure_some(struct side *some, size_t count, const struct side *sides)
{
	struct side_step step = { .argv = ARGV(BUILD, "headers"), .fault = "cannot be built" };
	struct child children[CONFIGURED_AT_ONCE] = { 0 };
	int ret = EXIT_OK, status;
	size_t i;

	for (i = 0; i < count && !ret; i++) {
		if (twin_of(&some[i], sides) || holds(some[i].dir, "build"))
			continue;
		note("building %s", some[i].label);
		ret = side_start(&some[i], &step, &children[i]);
	}
	progress_start("configure", CONFIGURE_S);
	for (i = 0; i < count; i++) {
		/* The first failure is enough: the others are often the same. */
		step.fault = ret ? NULL : step.fault;
		status = children[i].pid ? side_finish(&some[i], &step, &children[i]) : EXIT_OK;
		ret = ret ?: status;
	}
	progress_stop();
	return ret;
}

int sides_build(struct side *sides, size_t count, enum side_goal goal)
{
	static const char *const goals[] = {
		[SIDE_HEADERS] = "headers",
		[SIDE_SERVER] = "server",
		[SIDE_INSTALLED] = "installed",
	};
	int ret = EXIT_OK;
	size_t i;

	for (i = 0; i < count && !ret; i += CONFIGURED_AT_ONCE)
		ret = configure_some(&sides[i], MIN(count - i, CONFIGURED_AT_ONCE), sides);
	for (i = 0; i < count && !ret; i++) {
		const char *twin = twin_of(&sides[i], sides);
		char *doing = xasprintf("build side %zu of %zu", i + 1, count);

		ret = side_run(&sides[i],
			       &(struct side_step){ .argv = ARGV(BUILD, goals[goal], twin),
						    .doing = doing,
						    .seconds = i ? LATER_BUILD_S : FIRST_BUILD_S,
						    .fault = "cannot be built" });
		free(doing);
	}
	return ret;
}

void side_free(struct side *side)
{
	free(side->label);
	free(side->dir);
	free(side->release);
	free(side->tree_hash);
	free(side->src_hash);
	free(side->target);
	free(side->source);
	sm_text_free(&side->changed);
	sm_text_free(&side->unknown);
}
