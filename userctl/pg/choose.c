// SPDX-License-Identifier: GPL-2.0-only
/* Watches which operations run changed code, and chooses those to measure. */
#include "userctl/base/progress.h"
#include "userctl/base/signals.h"
#include "userctl/pg/job.h"

/* Enough to reach the code that waits. */
#define MAX_WATCHED_BACKENDS 4

static bool same_text(const char *a, const char *b)
{
	return !strcmp(a ?: "", b ?: "");
}

/* Then any operation may differ, though it runs the same code. */
static bool conditions_differ(const struct pg_job *job)
{
	size_t i;

	for (i = 1; i < job->nr_sides; i++)
		if (job->entrants[i].given.given ||
		    !same_text(job->sides[i].settings, job->sides->settings))
			return true;
	return false;
}

static void watched_config(const struct pg_job *job, const struct pg_operation *op,
			   struct sm_config *cfg)
{
	const struct compare_plan *plan = &job->request.plan;
	u64 most = 0;
	size_t i;

	*cfg = job->base;
	/* It will not be timed, but whether it runs changed code must still be said. */
	if (pg_operation_unsuited(op, cfg))
		sm_config_init(cfg);
	sm_config_unset(cfg, &sm_params[SM_PARAM_SHARED_PCT]);
	pg_operation_config(op, job->base.shared_pct, cfg);
	for (i = 0; i < plan->nr_threads; i++)
		most = sm_max(most, plan->threads[i]);
	if (most) {
		cfg->threads = sm_min(most, MAX_WATCHED_BACKENDS);
		cfg->given |= SM_PARAM_BIT(THREADS);
	}
}

/* Run @op on @side, and mark those of @of's functions that it enters. */
static int watch(struct pg_job *job, struct session *session, const struct pg_operation *op,
		 size_t side, struct entrant *of)
{
	struct entrant *entrant = &job->entrants[side];
	struct server_function *seen = xcalloc(of->nr_functions, sizeof(*seen));
	struct record *record = xcalloc(1, sizeof(*record));
	struct sm_config *cfg = xcalloc(1, sizeof(*cfg));
	struct sm_error err;
	size_t i;
	int ret;

	for (i = 0; i < of->nr_functions; i++)
		seen[i] = (struct server_function){ .name = of->functions[i].name,
						    .file = of->functions[i].file };
	watched_config(job, op, cfg);
	cfg->impl = server_impl(entrant->server, op);
	ret = server_observe(entrant->server, session, cfg, seen, of->nr_functions, record, &err);
	if (!ret && interrupted()) {
		record_free(record);
		sm_fail(&err, "interrupted by a signal");
		ret = EXIT_FAILED;
	}
	if (ret) {
		note("%s: %s", job->sides[side].label, err.text);
		goto out;
	}
	for (i = 0; i < of->nr_functions; i++) {
		of->functions[i].ran |= seen[i].ran;
		if (seen[i].ran)
			job->changed |= OP_BIT(op);
	}
	if (record_failed(record) || record->res.status == SM_STATUS_ABORTED) {
		entrant->failure = record;
		record = NULL;
	} else {
		record_free(record);
	}
out:
	free(cfg);
	free(record);
	free(seen);
	return ret;
}

static int watch_all(struct pg_job *job, struct session *session, u32 ops)
{
	const struct pg_operation *op;
	int ret = EXIT_OK;
	size_t i;

	progress_start("looking for changed code", 0.3 * __builtin_popcount(ops));
	for_each_op(op, ops) {
		for (i = 1; i < job->nr_sides && !ret && !side_is_wrong(job, 0); i++) {
			struct entrant *entrant = &job->entrants[i];

			if (!entrant->nr_functions || side_is_wrong(job, i))
				continue;
			ret = watch(job, session, op, i, entrant);
			/* A failure may be the driver's or the machine's, and then both sides have it. */
			if (!ret && (entrant->lost_functions || entrant->failure))
				ret = watch(job, session, op, 0, entrant);
		}
	}
	progress_stop();
	job->watched = ops;
	return ret;
}

/* For servers that cannot run here: an operation on a lock is sure to run its lock's file. */
static void go_by_files(struct pg_job *job, const struct entrant *entrant)
{
	const struct pg_operation *op;
	size_t i;

	for (i = 0; i < entrant->nr_functions; i++) {
		bool spins = same_text(entrant->functions[i].file, "s_lock.c");

		if (!spins && !same_text(entrant->functions[i].file, "lwlock.c"))
			continue;
		for_each_op(op, BUILT_IN_OPS)
			if (op->kind != PG_OP_ATOMIC && op->kind != PG_OP_CALL &&
			    (spins || op->kind != PG_OP_SPINLOCK))
				job->changed |= OP_BIT(op);
	}
}

static int link_servers(struct pg_job *job)
{
	int ret = sides_build(job->sides, job->nr_sides, SIDE_INSTALLED);
	size_t i;

	for (i = 0; i < job->nr_sides && !ret; i++)
		if (!side_is_wrong(job, i))
			ret = server_link(job->entrants[i].server);
	return ret;
}

/* Whether there are two sides to compare. */
static bool any_right(const struct pg_job *job)
{
	size_t i;

	for (i = 1; i < job->nr_sides; i++)
		if (!side_is_wrong(job, i))
			return !side_is_wrong(job, 0);
	return false;
}

int job_choose(struct pg_job *job, struct session *session)
{
	bool by_default = !job->asked && !job->pgbench.script, native = true, any_function = false;
	u32 ops = (by_default ? BUILT_IN_OPS : job->asked) & ~job->left_out;
	bool measures_all = !by_default || conditions_differ(job);
	int ret;
	size_t i;

	for (i = 0; i < job->nr_sides; i++) {
		native &= server_is_native(job->entrants[i].server);
		any_function |= job->entrants[i].nr_functions > 0;
	}
	for (i = 1; i < job->nr_sides && !native; i++)
		go_by_files(job, &job->entrants[i]);
	if (job->check_only || !native || !any_right(job))
		return EXIT_OK;
	if (!any_function && (job->build_only || !(measures_all || job->changed)))
		return EXIT_OK;

	ret = link_servers(job);
	ret = ret ?: watch_all(job, session, ops);
	if (ret || job->build_only || !any_right(job))
		return ret;
	job->measured = job_suited(job, measures_all ? ops : ops & job->changed);
	job->runs_pgbench = job->pgbench.script;
	/* Changed code that these parameters keep from being measured is a mistake in them. */
	if (by_default && !job->measured)
		return job_check_suited(job, job->changed);
	return EXIT_OK;
}
