// SPDX-License-Identifier: GPL-2.0-only
/* Checks one comparison, and fills its budget. */
#include "userctl/base/progress.h"
#include "userctl/compare/step.h"

/* Find out before the first round whether the last can run. */
static int check_variants(struct comparison *run, double *warmup_ms)
{
	int ret = EXIT_OK;
	size_t series, i;

	for (series = 0; series < run->nr_series && !ret; series++) {
		ret = step_enter(run, series);
		if (run->plan.nr_locks && compare_lock_of(&run->plan, series)->round_ms)
			continue;
		for (i = 0; i < run->plan.nr_variants; i++)
			*warmup_ms = fmax(*warmup_ms,
					  (double)run->contenders[i].cfg.warmup_ns / SM_NS_PER_MS);
	}
	return ret;
}

static int check_budget(const struct comparison *run, double warmup_ms)
{
	const struct compare_plan *plan = &run->plan;
	size_t rounds = run->nr_series * plan->nr_variants * STATS_LEAST;
	double round_ms = (plan->round_ms ? plan->round_ms : LEAST_ROUND_MS) + warmup_ms;
	double least_s = (double)rounds * round_ms / 1000;

	if (plan->budget_s < least_s)
		return bad_input(
			"budget=%g: an interval needs %zu rounds of %g ms; allowed with them: %g or more",
			plan->budget_s, rounds, round_ms, least_s);
	if (plan->round_ms && 1000 * plan->budget_s / round_ms > COMPARE_MAX_ROUNDS)
		return bad_input(
			"round-ms=%g: more than %d rounds; allowed with budget=%g: %g or more",
			plan->round_ms, COMPARE_MAX_ROUNDS, plan->budget_s,
			1000 * plan->budget_s / COMPARE_MAX_ROUNDS);
	return EXIT_OK;
}

static int run_all(struct comparison *run)
{
	const struct compare_limits limits = { .deadline = run->began + run->plan.budget_s,
					       .overrun = true };
	double warmup_ms = 0;
	int ret = check_variants(run, &warmup_ms) ?: check_budget(run, warmup_ms);
	bool done = false;

	if (ret)
		return ret;
	run->alone = true;
	progress_start(run->steps.owner.command, run->plan.budget_s);
	while (!done)
		ret = compare_next(&run, 1, &limits, &done) ?: ret;
	progress_stop();
	return ret;
}

static int check_rows(const struct compare_result *result)
{
	const struct compare_row *row;

	for_each_row(row, result)
		if (row->baseline && !row->pairs)
			return failed(
				"%s: no pair of rounds could be measured: the threads were too seldom running at the same time",
				sm_excerpt(row->point.label).s);
	return EXIT_OK;
}

int compare_run(struct session *session, const struct compare_plan *plan, struct records *records,
		struct compare_result *result)
{
	struct comparison *run = compare_start(session, plan, records);
	size_t first = records->count, count;
	const struct record **made;
	int ret = run_all(run);

	compare_end(run);
	if (!result)
		return ret;
	made = plan_pointers(records, first, &count);
	compare_analyse(made, count, result);
	free(made);
	return ret ? ret : check_rows(result);
}
