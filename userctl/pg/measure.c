// SPDX-License-Identifier: GPL-2.0-only
/* Makes a comparison of the sides that are right, and has it measured. */
#include "userctl/pg/print.h"

/* Each row needs many link orders, and a server's start for each. */
#define SECONDS_PER_ROW 3.0
#define MAX_LOCKS (PG_NR_OPERATIONS + 1)

_Static_assert(MAX_LOCKS <= COMPARE_MAX_LOCKS, "one comparison must hold every operation");

/* All that the plan points to. */
struct lineup {
	struct sm_config base;
	size_t sides[PG_MAX_SIDES]; /* by variant */
	struct variant variants[PG_MAX_SIDES];
	const char *sources[PG_MAX_SIDES];
	struct pgbench *pgbenches[PG_MAX_SIDES];
	struct compare_lock locks[MAX_LOCKS];
	struct sm_config given[MAX_LOCKS];
	const struct sm_impl *impls[MAX_LOCKS][PG_MAX_SIDES];
};

static void add_sides(const struct pg_job *job, struct compare_plan *plan, struct lineup *lineup)
{
	size_t i;

	for (i = 0; i < job->nr_sides; i++) {
		size_t variant = plan->nr_variants;

		if (side_is_wrong(job, i))
			continue;
		lineup->sides[variant] = i;
		lineup->variants[variant].label = job->sides[i].label;
		lineup->variants[variant].given = &job->entrants[i].given;
		lineup->sources[variant] = pg_findings_source(job, i);
		plan->nr_variants++;
	}
	plan->variants = lineup->variants;
	plan->sources = lineup->sources;
}

/* Returns its index. */
static size_t add_lock(struct compare_plan *plan, struct lineup *lineup, const char *name)
{
	size_t at = plan->nr_locks++;

	sm_config_init(&lineup->given[at]);
	lineup->locks[at] = (struct compare_lock){ .name = name,
						   .given = &lineup->given[at],
						   .impls = lineup->impls[at] };
	plan->locks = lineup->locks;
	return at;
}

static void add_operation(const struct pg_job *job, struct compare_plan *plan,
			  struct lineup *lineup, const struct pg_operation *op)
{
	size_t at = add_lock(plan, lineup, op->name), i;

	pg_operation_config(op, job->base.shared_pct, &lineup->given[at]);
	for (i = 0; i < plan->nr_variants; i++)
		lineup->impls[at][i] = server_impl(job->entrants[lineup->sides[i]].server, op);
}

static void add_pgbench(const struct pg_job *job, struct compare_plan *plan, struct lineup *lineup)
{
	size_t at = add_lock(plan, lineup, "pgbench"), i;

	lineup->locks[at].round_ms = PGBENCH_ROUND_MS;
	lineup->given[at].warmup_ns = PGBENCH_ROUND_MS * SM_NS_PER_MS;
	lineup->given[at].given = SM_PARAM_BIT(WARMUP_MS) | SM_PARAM_BIT(THINK_NS);
	for (i = 0; i < plan->nr_variants; i++) {
		size_t side = lineup->sides[i];

		lineup->pgbenches[i] = pgbench_new(&job->pgbench, job->sides, &job->sides[side],
						   job->entrants[side].server);
		lineup->impls[at][i] = pgbench_impl(lineup->pgbenches[i]);
	}
}

static double default_budget(const struct pg_job *job, const struct compare_plan *plan)
{
	double each_s = SECONDS_PER_ROW * __builtin_popcount(job->measured) +
			(job->runs_pgbench ? PGBENCH_BUDGET_S : 0);

	return fmax(COMPARE_BUDGET_S,
		    each_s * (double)(sm_max(plan->nr_threads, 1) * plan->nr_variants) / 2);
}

static int compare_sides(struct pg_job *job, struct session *session, const struct plan_value *once)
{
	struct lineup *lineup = xcalloc(1, sizeof(*lineup));
	struct compare_plan *plan = &job->request.plan;
	const struct pg_operation *op;
	size_t i;
	int ret;

	/* shared_pct is lwlock-mixed's alone. */
	lineup->base = job->base;
	sm_config_unset(&lineup->base, &sm_params[SM_PARAM_SHARED_PCT]);
	plan->base = &lineup->base;
	plan->owner = (struct plan_owner){ .command = "pg", .once = once };
	add_sides(job, plan, lineup);
	for_each_op(op, job->measured)
		add_operation(job, plan, lineup, op);
	if (job->runs_pgbench)
		add_pgbench(job, plan, lineup);
	plan->budget_s = plan->budget_s ?: default_budget(job, plan);

	ret = compare_perform_in(session, &job->request, pg_present);
	for (i = 0; i < plan->nr_variants; i++) {
		pgbench_free(lineup->pgbenches[i]);
		free((void *)lineup->sources[i]);
	}
	free(lineup);
	return ret;
}

/* With nothing to time, the record of a run that failed is still the evidence. */
static void save_failure(struct pg_job *job, struct session *session, const struct plan_value *once)
{
	struct record *record;
	char *source;
	size_t i;

	for (i = 0; i < job->nr_sides && !job->entrants[i].failure; i++)
		;
	if (i == job->nr_sides) {
		if (job->opts->output)
			note("nothing was saved to %s, since nothing was measured",
			     job->opts->output);
		return;
	}
	record = job->entrants[i].failure;
	source = pg_findings_source(job, i);
	record_set_plan(record, "pg", plan_new_id().s);
	plan_set(record, PLAN_KIND, "compare");
	plan_set(record, PLAN_NAME, "%s", job->sides[i].label);
	plan_set(record, PLAN_SOURCE, "%s", source);
	for (; once->value; once++)
		plan_set(record, once->key, "%s", once->value);
	saver_add(&session->saver, record);
	free(source);
}

/* The exit code that the findings call for. */
static int judge(const struct pg_job *job)
{
	size_t i;

	for (i = 0; i < job->nr_sides; i++) {
		if (side_is_wrong(job, i) ||
		    (job->check_only && job->checks[i].status == CHECK_IMPOSSIBLE))
			return EXIT_FAILED;
		if (job->request.fail_on_also && job->entrants[i].ordering.weaker)
			return failed("--fail-if: %s has weaker ordering", job->sides[i].label);
	}
	return EXIT_OK;
}

int job_measure(struct pg_job *job, struct session *session)
{
	struct pg_findings findings = pg_findings_make(job);
	char *data = json_dump(json_incref(findings.data));
	const struct plan_value once[] = { { PLAN_FINDINGS, data },
					   { PLAN_NOTE, findings.note },
					   { PLAN_ALARM, *findings.alarm ? findings.alarm : NULL },
					   { 0 } };
	int ret = EXIT_OK;

	if (job->measured || job->runs_pgbench) {
		ret = compare_sides(job, session, once);
	} else {
		pg_print_findings(job, &findings);
		save_failure(job, session, once);
	}
	free(data);
	pg_findings_free(&findings);
	return ret ?: judge(job);
}
