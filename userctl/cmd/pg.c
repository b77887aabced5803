// SPDX-License-Identifier: GPL-2.0-only
/* spinctl pg: compares the locks of PostgreSQL trees, as built from their own source. */
#include "userctl/pg/measure.h"
#include "userctl/run/replay.h"

struct job {
	struct compare_request request;
	struct side sides[COMPARE_MAX_VARIANTS];
	size_t nr_sides;
	unsigned int locks; /* of --lock, or 0 */
	bool build_only;
};

static int add_locks(const char *list, unsigned int *locks)
{
	char *copy = xasprintf("%s", list), *rest = copy, *all = lock_names(~0U), *word;
	int ret = EXIT_OK;
	size_t i;

	while (!ret && (word = strsep(&rest, ","))) {
		for (i = 0; i < PG_NR_LOCKS && !sm_same_name(word, pg_locks[i].name); i++)
			;
		if (i < PG_NR_LOCKS)
			*locks |= 1U << i;
		else if (sm_same_name(word, "all"))
			*locks = (1U << PG_NR_LOCKS) - 1;
		else
			ret = bad_input("lock=%s: unknown lock; allowed: %s, all",
					sm_excerpt(word).s, all);
	}
	free(all);
	free(copy);
	return ret;
}

/* The flag @name is given once for all sides, or once for each.  Sets *@value to that of @side. */
static int take_per_side(const struct options *opts, const char *name, int side, const char **value)
{
	int uses = 0, i;

	for (i = 0; i < opts->nr_uses; i++)
		if (!strcmp(opts->uses[i].flag->name, name) && uses++ <= side)
			*value = opts->uses[i].value;
	if (uses <= 1 || uses == opts->nr_args)
		return EXIT_OK;
	return bad_input("--%s: given %d times for %d sides; allowed: once, or once for each", name,
			 uses, opts->nr_args);
}

static int take_sides(const struct options *opts, struct job *job)
{
	int ret = EXIT_OK, i;

	if (opts->nr_args < 2 || opts->nr_args > COMPARE_MAX_VARIANTS)
		return bad_input("pg needs 2 to %d sides, such as ~/postgres my.patch; %d given",
				 COMPARE_MAX_VARIANTS, opts->nr_args);
	for (i = 0; i < opts->nr_args && !ret; i++) {
		struct side *side = &job->sides[job->nr_sides++];

		*side = (struct side){ .argument = opts->args[i], .cc = "gcc", .cflags = "" };
		ret = take_per_side(opts, "cc", i, &side->cc);
		ret = ret ?: take_per_side(opts, "cflags", i, &side->cflags);
		ret = ret ?: take_per_side(opts, "shim", i, &side->shim);
	}
	return ret;
}

static int take_flags(struct options *opts, struct job *job)
{
	int ret = compare_take_flags(opts, &job->request), i;

	for (i = 0; i < opts->nr_uses && !ret; i++) {
		if (strcmp(opts->uses[i].flag->name, "lock") != 0)
			continue;
		/* What is typed replaces what was saved. */
		if (opts->replayed)
			job->locks = 0;
		ret = add_locks(opts->uses[i].value, &job->locks);
	}
	if (!ret && opts->backend == BACKEND_KERNEL)
		ret = bad_input(
			"backend=kernel: a tree's locks need processes; allowed: native. PG_HEADERS takes an s_lock.h into the module");
	opts->backend = BACKEND_NATIVE;
	job->build_only = flag_value(opts, "build-only");
	if (!ret && job->build_only && (opts->output || opts->plot))
		ret = bad_input(
			"--build-only measures nothing, so there is nothing to save or plot");
	ret = ret ?: pg_check_config(&opts->cfg, job->locks);
	return ret ?: take_sides(opts, job);
}

/* Every side is read before any is built: a patch that does not apply is known at once. */
static int build(struct job *job, struct changes *changes, char **store)
{
	struct cache cache;
	int ret = cache_open(&cache);
	size_t i;

	for (i = 0; i < job->nr_sides && !ret; i++)
		ret = side_read(&cache, &job->sides[i], i ? job->sides : NULL);
	if (!ret)
		sides_tell_apart(job->sides, job->nr_sides);
	for (i = 0; i < job->nr_sides && !ret; i++)
		ret = side_build(&cache, &job->sides[i]);
	ret = ret ?: changes_find(&cache, job->sides, job->nr_sides, changes);
	*store = ret ? NULL : xasprintf("%s/store", cache.dir);
	cache_close(&cache);
	return ret;
}

/* A directory or a branch may have moved on, and a compiler is never taken from a file. */
static void check_replayed(const struct records *saved, const struct side *side, size_t variant)
{
	const struct record *record;

	for (record = saved->items; record < saved->items + saved->count; record++) {
		char *source;

		if (strtoul(plan_fact(record, PLAN_VARIANT), NULL, 10) != variant)
			continue;
		source = xasprintf("%s", plan_fact(record, PLAN_SOURCE));
		make_printable(source);
		if (strcmp(source, side->source) != 0)
			note("%s is not as it was saved: %s; now: %s", side->label, source,
			     side->source);
		free(source);
		return;
	}
}

static int measure(const struct options *opts, struct job *job, const struct changes *changes)
{
	unsigned int locks = job->locks ?: pg_suited(&opts->cfg, changes->differs);
	int ret = locks ? EXIT_OK : pg_check_config(&opts->cfg, changes->differs);
	size_t i;

	for (i = 0; i < job->nr_sides && !ret; i++)
		ret = pg_can_run(job->sides[i].label, sm_text_str(&job->sides[i].machine));
	return ret ?: pg_measure(opts, &job->request, job->sides, job->nr_sides, changes, locks);
}

static int run_job(struct options *opts)
{
	struct job *job = xcalloc(1, sizeof(*job));
	struct changes changes = { 0 };
	int ret = take_flags(opts, job);
	char *store = NULL;
	size_t i;

	if (!ret && !job->build_only)
		ret = pg_can_load();
	ret = ret ?: build(job, &changes, &store);
	for (i = 0; !ret && opts->replayed && i < job->nr_sides; i++)
		check_replayed(opts->replayed, &job->sides[i], i);
	if (!ret && (job->build_only || !(job->locks | changes.differs)))
		changes_print(&changes, job->sides, job->nr_sides, store, opts->format);
	else if (!ret)
		ret = measure(opts, job, &changes);
	for (i = 0; i < job->nr_sides; i++)
		side_free(&job->sides[i]);
	changes_free(&changes);
	free(store);
	free(job);
	return ret;
}

static int pg_main(struct options *opts)
{
	return replay_main(opts, run_job);
}

static int pg_show(const struct options *opts, const struct record *const *records, size_t count)
{
	return compare_show_with(opts, records, count, compare_present);
}

COMMAND(pg, .order = 13, .summary = "what a PostgreSQL patch does to its locks",
	.arguments = "BEFORE AFTER...",
	.description =
		"Builds each side's own spinlock, LWLock and atomics, runs them in processes over shared memory, and gives compare's verdict for each lock whose machine code differs. A side is a source directory, DIR@REVISION, or a patch to the first side; a series is a mailbox, a directory of patches, or files joined by commas. It always measures natively: PG_HEADERS takes an s_lock.h into the module.",
	.examples = EXAMPLES("spinctl pg ~/postgres v2-0001-faster-lwlock.patch",
			     "spinctl pg ~/postgres@master ~/postgres@my-branch --threads 1,8,64",
			     "spinctl pg ~/postgres@HEAD ~/postgres --lock spin --think-ns 100",
			     "spinctl pg ~/postgres ~/postgres --cc gcc --cc clang"),
	.flags = FLAGS(
		{ "lock", "NAME,...",
		  "spin, lwlock, lwlock-shared, lwlock-mixed, lwlock-var, atomic-add, atomic-cas, atomic-exchange, or all (default: those that differ)" },
		{ "cc", "COMPILER", "once for all sides, or once for each (default: gcc)" },
		{ "cflags", "FLAGS",
		  "added to the tree's own and -O2; once, or once for each side" },
		{ "shim", "FILE",
		  "C that defines what a patch needs of the server; once, or for each" },
		{ "build-only", NULL, "say which locks differ, and measure nothing" },
		COMPARE_FLAGS, REPLAY_FLAG),
	.typed_only = (const char *const[]){ "cc", "cflags", "shim", NULL },
	.takes = TAKES_RUN | TAKES_PLOT, .main = pg_main, .show = pg_show);
