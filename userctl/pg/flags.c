// SPDX-License-Identifier: GPL-2.0-only
/* Reads the flags of spinctl pg, and refuses what cannot work before anything is built. */
#include "core/config/workload.h"
#include "userctl/pg/job.h"

static int unknown_operation(const char *name)
{
	struct sm_error allowed = { "" };
	const struct pg_operation *op;

	for_each_op(op, BUILT_IN_OPS)
		sm_fail_more(&allowed, "%s, ", op->name);
	return bad_input("lock=%s: unknown operation; allowed: %sall", sm_excerpt(name).s,
			 allowed.text);
}

static int add_operations(const char *list, u32 *ops)
{
	char *copy = xasprintf("%s", list), *rest = copy, *word;
	const struct pg_operation *op;
	int ret = EXIT_OK;

	while (!ret && (word = strsep(&rest, ","))) {
		u32 named = sm_same_name(word, "all") ? BUILT_IN_OPS : 0;

		for_each_op(op, ~0U)
			if (sm_same_name(word, op->name))
				named = OP_BIT(op);
		if (!named)
			ret = unknown_operation(word);
		*ops |= named;
	}
	free(copy);
	return ret;
}

static int check_uses(const struct pg_job *job, const char *name, size_t uses)
{
	if (uses <= 1 || uses == job->nr_sides)
		return EXIT_OK;
	return bad_input("%s: given %zu times for %zu sides; allowed: once, or once for each", name,
			 uses, job->nr_sides);
}

/* The flag @name is given once for all sides, or once for each.  Sets *@value to that of @side. */
static int take_side_flag(const struct pg_job *job, const char *name, size_t side,
			  const char **value)
{
	const struct options *opts = job->opts;
	size_t uses = 0;
	int i;

	for (i = 0; i < opts->nr_uses; i++)
		if (!strcmp(opts->uses[i].flag->name, name) && uses++ <= side)
			*value = opts->uses[i].value;
	return check_uses(job, name, uses);
}

static int take_sides(struct pg_job *job)
{
	const struct options *opts = job->opts;
	int ret = EXIT_OK, least = job->check_only ? 1 : 2;
	size_t i;

	if (opts->nr_args < least || opts->nr_args > PG_MAX_SIDES)
		return bad_input("pg needs %d to %d sides, such as ~/postgres my.patch; %d given",
				 least, PG_MAX_SIDES, opts->nr_args);
	job->nr_sides = opts->nr_args;
	for (i = 0; i < job->nr_sides && !ret; i++) {
		struct side *side = &job->sides[i];

		side->argument = opts->args[i];
		sm_config_init(&job->entrants[i].given);
		ret = take_side_flag(job, "cc", i, &side->cc);
		ret = ret ?: take_side_flag(job, "cflags", i, &side->cflags);
		ret = ret ?: take_side_flag(job, "configure", i, &side->configure);
		ret = ret ?: take_side_flag(job, "setting", i, &side->settings);
		ret = ret ?: take_side_flag(job, "driver", i, &side->driver);
	}
	return ret;
}

/* A parameter that is repeated has a value for each side, as a repeated --cc does. */
static int take_param(struct pg_job *job, const struct sm_param *param)
{
	const struct options *opts = job->opts;
	const char *values[PG_MAX_SIDES];
	size_t uses = 0, side;
	int ret, i;

	for (i = 0; i < opts->nr_params; i++)
		if (opts->params[i].param == param && uses++ < PG_MAX_SIDES)
			values[uses - 1] = opts->params[i].value;
	ret = check_uses(job, param->key, uses);
	if (ret || uses <= 1)
		return ret;
	sm_config_unset(&job->base, param);
	for (side = 0; side < uses && !ret; side++)
		ret = options_set_param(&job->entrants[side].given, param->key, values[side]);
	return ret;
}

/* The key of a parameter that @op cannot obey, or NULL. */
static const char *unsuited(const struct pg_job *job, const struct pg_operation *op)
{
	const char *key = pg_operation_unsuited(op, &job->base);
	size_t i;

	for (i = 0; i < job->nr_sides && !key; i++) {
		const struct sm_config *given = &job->entrants[i].given;

		/* A side's own share would win over that of lwlock-shared. */
		if (sm_given(given, SHARED_PCT) && op->kind != PG_OP_MIXED)
			return "shared_pct";
		key = pg_operation_unsuited(op, given);
	}
	return key;
}

u32 job_suited(const struct pg_job *job, u32 ops)
{
	const struct pg_operation *op;

	for_each_op(op, ops)
		if (unsuited(job, op))
			ops &= ~OP_BIT(op);
	return ops;
}

int job_check_suited(const struct pg_job *job, u32 ops)
{
	const struct pg_operation *op;

	for_each_op(op, ops)
		if (unsuited(job, op))
			return bad_input("%s: does not apply to --lock %s", unsuited(job, op),
					 op->name);
	return EXIT_OK;
}

static int check_config(const struct pg_job *job, const struct sm_config *cfg)
{
	const char *workload = sm_workload_names[cfg->workload];

	if (sm_given(cfg, IMPL))
		return bad_input("--impl: pg measures a tree's own code; --lock picks what to run");
	if (strcmp(workload, "pound") != 0 && strcmp(workload, "ring") != 0)
		return bad_input(
			"workload=%s: allowed in pg: pound or ring; --lock lwlock-mixed has readers and writers",
			workload);
	if (sm_given(cfg, SHARED_PCT) && job->asked && !(job->asked & 1U << PG_OP_lwlock_mixed))
		return bad_input("shared_pct: applies only to --lock lwlock-mixed");
	return EXIT_OK;
}

static int take_operations(struct pg_job *job)
{
	const struct options *opts = job->opts;
	int ret = EXIT_OK, i;
	size_t side;

	for (i = 0; i < opts->nr_uses && !ret; i++)
		if (!strcmp(opts->uses[i].flag->name, "lock"))
			ret = add_operations(opts->uses[i].value, &job->asked);
	if (!ret && job->asked & DRIVER_OP && !job->sides[0].driver)
		return bad_input("lock=driver: needs --driver FILE.c");
	/* "all" is all that can obey the parameters; an operation that is named must. */
	if (job->asked == BUILT_IN_OPS)
		job->asked = job_suited(job, job->asked);
	if (job->sides[0].driver)
		job->asked |= DRIVER_OP;
	ret = ret ?: check_config(job, &job->base);
	for (side = 0; side < job->nr_sides && !ret; side++)
		ret = check_config(job, &job->entrants[side].given);
	return ret ?: job_check_suited(job, job->asked);
}

static int take_stages(struct pg_job *job)
{
	const struct options *opts = job->opts;
	u64 seed = CHECK_SEED;
	int ret;

	job->build_only = flag_value(opts, "build-only");
	job->check_only = flag_value(opts, "check-only");
	job->no_check = flag_value(opts, "no-check");
	job->details = flag_value(opts, "details");
	if (job->check_only && (job->no_check || job->build_only))
		return bad_input("--check-only: give it or --%s, not both",
				 job->no_check ? "no-check" : "build-only");
	if (job->request.fail_on_also && job->no_check)
		return bad_input("fail-if=weaker: needs the check, which --no-check skips");
	if ((job->build_only || job->check_only) && (opts->output || opts->plot))
		return bad_input("--%s-only measures nothing, so there is nothing to save or plot",
				 job->build_only ? "build" : "check");
	ret = flag_count(opts, "check-seed", 0, UINT32_MAX, &seed);
	job->check.seed = seed;
	return ret   ?:
		       flag_count(opts, "check-schedules", 1, CHECK_MAX_SCHEDULES,
				  &job->check.schedules);
}

int job_take_flags(struct pg_job *job, const struct options *opts)
{
	const struct sm_param *param;
	int ret;

	job->opts = opts;
	job->base = opts->cfg;
	job->request.also = "weaker";
	if (opts->backend == BACKEND_KERNEL)
		return bad_input(
			"backend=kernel: a PostgreSQL server runs in user space; allowed: native. PG_HEADERS takes an s_lock.h into the module");
	ret = compare_take_flags(opts, &job->request);
	ret = ret ?: take_stages(job);
	ret = ret ?: take_sides(job);
	sm_for_each_param(param)
		ret = ret ?: take_param(job, param);
	ret = ret ?: take_operations(job);
	return ret ?: pgbench_take_flags(opts, &job->request.plan, &job->pgbench);
}
