// SPDX-License-Identifier: GPL-2.0-only
/* Fills a comparison's budget with paired rounds. */
#include "core/config/impl.h"
#include "core/config/workload.h"
#include "userctl/base/clock.h"
#include "userctl/base/progress.h"
#include "userctl/base/signals.h"
#include "userctl/compare/compare.h"
#include "userctl/compare/pace.h"

/* A new process faults its pages in.  A warm-up of this part of a round takes that. */
#define WARMUP_PART 64

struct contender {
	struct sm_config cfg;
	u64 own; /* the keys that the variant sets itself, and that the plan leaves alone */
};

struct comparison {
	struct compare_plan plan;
	struct plan steps;
	struct contender *contenders;
	size_t nr_series;
	double began;
	struct pace pace;

	/* The round in hand. */
	size_t series; /* that the contenders are prepared for */
	size_t pair;
	size_t variant;
	size_t unusable; /* rounds of this series that measured nothing */
	bool pilot;
	bool last;
};

static size_t nr_comparisons(const struct compare_plan *plan)
{
	return compare_nr_series(plan) * (plan->nr_variants - 1);
}

size_t compare_least_pairs(const struct compare_plan *plan)
{
	size_t pairs = stats_min_samples(STATS_ALPHA / (double)nr_comparisons(plan));

	return pairs + pairs % 2;
}

static void give(struct contender *contender, u64 bit, u64 *field, u64 value)
{
	if (contender->own & bit)
		return;
	*field = value;
	contender->cfg.given |= bit;
}

static int prepare(struct comparison *run, size_t variant, size_t series, struct sm_error *err)
{
	struct contender *contender = &run->contenders[variant];
	struct sm_config *cfg = &contender->cfg;

	if (variant_config(&run->plan, series, variant, cfg, &contender->own, err))
		return -EINVAL;
	if (!sm_given(cfg, WARMUP_MS))
		give(contender, SM_PARAM_BIT(WARMUP_MS), &cfg->warmup_ns, 0);
	return 0;
}

static const char *name_of(const struct variant *variant)
{
	return variant->label ? variant->label : variant->settings;
}

/* Find out before the first round whether the last can run. */
static int check_variants(struct comparison *run, double *warmup_ms)
{
	struct sm_config *effective = xcalloc(1, sizeof(*effective));
	size_t variants = run->plan.nr_variants, i;
	struct sm_error err;
	int ret = EXIT_OK;

	for (i = 0; i < run->nr_series * variants && !ret; i++) {
		const struct sm_config *cfg = &run->contenders[i % variants].cfg;

		if (prepare(run, i % variants, i / variants, &err) ||
		    session_resolve(run->steps.session, cfg, effective, &err))
			ret = bad_input("%s: %s",
					sm_excerpt(name_of(&run->plan.variants[i % variants])).s,
					err.text);
		*warmup_ms = fmax(*warmup_ms, (double)cfg->warmup_ns / SM_NS_PER_MS);
	}
	free(effective);
	return ret;
}

static int check_budget(const struct comparison *run, double warmup_ms)
{
	const struct compare_plan *plan = &run->plan;
	size_t rounds = run->nr_series * plan->nr_variants * compare_least_pairs(&run->plan);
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

static int mark(void *arg, struct record *record, struct sm_error *err)
{
	struct comparison *run = arg;
	const struct compare_plan *plan = &run->plan;
	const struct variant *own = &plan->variants[run->variant];

	plan_set(record, PLAN_VARIANT, "%zu", run->variant);
	plan_set(record, PLAN_NAME, "%s", name_of(own));
	if (own->label && own->settings)
		plan_set(record, PLAN_SETTINGS, "%s", own->settings);
	if (plan->sources)
		plan_set(record, PLAN_SOURCE, "%s", plan->sources[run->variant]);
	if (plan->nr_locks)
		plan_set(record, PLAN_LOCK, "%s",
			 plan->locks[run->series / sm_max(plan->nr_threads, 1)].name);
	if ((run->contenders[run->variant].own | plan->base->given) & SM_PARAM_BIT(PLACEMENT))
		plan_set(record, PLAN_PINNED, "1");
	plan_set(record, PLAN_SERIES, "%zu", run->series);
	if (run->pilot)
		plan_set(record, PLAN_PILOT, "1");
	else
		plan_set(record, PLAN_PAIR, "%zu", run->pair);
	plan_set(record, PLAN_COMPARISONS, "%zu", nr_comparisons(plan));
	plan_set(record, PLAN_MARGIN_PPM, "%.0f", 1e6 * plan->margin);
	plan_set(record, PLAN_BUDGET_MS, "%.0f", 1000 * plan->budget_s);
	plan_set(record, PLAN_AT_US, "%.0f", 1e6 * (now_seconds() - run->began));
	if (run->last)
		plan_set(record, PLAN_LAST, "1");
	run->steps.done = (now_seconds() - run->began) / plan->budget_s;
	return EXIT_OK;
}

/* The next round goes on from where this one's threads had adapted to. */
static void carry_spins(struct contender *contender, const struct sm_result *res)
{
	u64 sum = 0, known = 0;
	u32 i;

	for (i = 0; i < res->threads.count; i++) {
		u64 spins = sm_thread_row(res, i)->spins_per_delay;

		if (spins == SM_UNKNOWN)
			continue;
		sum += spins;
		known++;
	}
	if (known && contender->cfg.impl->knobs & SM_KNOB_BACKOFF)
		give(contender, SM_PARAM_BIT(SPINS_START), &contender->cfg.spins_start,
		     sum / known);
}

/*
 * Each side goes through all of its code addresses before it repeats one, as the
 * steps are primes and the engine takes the result modulo their number.  The sides
 * differ in step and start, or a lock against itself would always meet the same
 * address, and hide the bias that two builds would show.
 */
static u64 placement_of(const struct comparison *run, size_t variant)
{
	u64 step = variant ? 1051 : 1063;

	return (run->plan.base->seed + 37 * variant + step * run->pair) &
	       sm_params[SM_PARAM_PLACEMENT].max;
}

static int run_round(struct comparison *run, size_t variant)
{
	struct contender *contender = &run->contenders[variant];
	struct sm_config *cfg = &contender->cfg;
	double began = now_seconds();
	struct record record;
	const struct sm_result *res = &record.res;
	struct sm_error err;
	int ret;

	if (run->plan.deadline && began > run->plan.deadline)
		return EXIT_OK;
	give(contender, SM_PARAM_BIT(DURATION_MS), &cfg->duration_ns,
	     (u64)llround(run->pace.round_ms * 1000) * SM_NS_PER_US);
	if (cfg->impl->process && !sm_given(run->plan.base, WARMUP_MS))
		give(contender, SM_PARAM_BIT(WARMUP_MS), &cfg->warmup_ns,
		     cfg->duration_ns / WARMUP_PART);
	/* Both sides of a pair use one line, and the next pair another. */
	give(contender, SM_PARAM_BIT(SEED), &cfg->seed,
	     (run->plan.base->seed + run->pair) & sm_params[SM_PARAM_SEED].max);
	if (sm_workload_of(cfg)->locking && !sm_given(run->plan.base, PLACEMENT))
		give(contender, SM_PARAM_BIT(PLACEMENT), &cfg->placement,
		     placement_of(run, variant));
	run->variant = variant;
	ret = plan_step(&run->steps, cfg, &record, &err);
	if (ret) {
		if (interrupted() || run->steps.session->saver.failed)
			note("%s", err.text);
		else
			note("%s: %s", sm_excerpt(name_of(&run->plan.variants[variant])).s,
			     err.text);
		return ret;
	}
	if (record_failed(&record))
		return failed("%s: a round ended as %s: %s",
			      sm_excerpt(plan_fact(&record, PLAN_NAME)).s,
			      sm_status_names[res->status], sm_fact(res, SM_RUN, "reason"));
	run->unusable += !run->pilot && !record_counts(&record);
	carry_spins(contender, res);
	pace_spent(&run->pace, now_seconds() - began);
	if (run->pilot)
		pace_pilot(&run->pace, &record, cfg->impl);
	return EXIT_OK;
}

static int enter_series(struct comparison *run, size_t series)
{
	struct sm_error err;
	size_t i;

	run->series = series;
	run->pair = 0;
	run->unusable = 0;
	for (i = 0; i < run->plan.nr_variants; i++)
		if (prepare(run, i, series, &err))
			return bad_input("%s", err.text);
	return EXIT_OK;
}

/* A random order and then its reverse, so that steady drift cancels and no variant always leads. */
int compare_step(struct comparison *run, size_t series, size_t pair, double round_ms, bool last)
{
	size_t order[COMPARE_MAX_VARIANTS] = { 0 }, count = run->plan.nr_variants, i;
	u64 random = run->plan.base->seed ^ (u64)series << 48 ^ (u64)pair << 24;
	int ret = series == run->series ? EXIT_OK : enter_series(run, series);

	run->pace.round_ms = round_ms;
	plan_shuffle(order, count, &random);
	for (i = 0; i < 2 * count && !ret; i++) {
		run->pair = pair + (i >= count);
		run->last = last && i == 2 * count - 1;
		ret = run_round(run, order[i < count ? i : 2 * count - 1 - i]);
	}
	return ret;
}

struct comparison *compare_start(struct session *session, const struct compare_plan *plan,
				 struct records *records)
{
	struct comparison *run = xcalloc(1, sizeof(*run));

	run->plan = *plan;
	run->plan.budget_s = plan->budget_s ? plan->budget_s : COMPARE_BUDGET_S;
	run->plan.margin = plan->margin ? plan->margin : COMPARE_MARGIN;
	run->steps = (struct plan){ .kind = "compare",
				    .owner = plan->owner,
				    .session = session,
				    .records = records,
				    .mark = mark,
				    .arg = run };
	plan_begin(&run->steps, plan->base);
	run->contenders = xcalloc(plan->nr_variants, sizeof(*run->contenders));
	run->nr_series = compare_nr_series(plan);
	run->series = SIZE_MAX;
	run->began = plan->began ?: now_seconds();
	return run;
}

void compare_end(struct comparison *run)
{
	plan_end(&run->steps);
	free(run->contenders);
	free(run);
}

static int run_series(struct comparison *run, size_t series)
{
	size_t series_left = run->nr_series - series, least = compare_least_pairs(&run->plan), i;
	double now = now_seconds(), step_s = 0;
	double share_s = (run->began + run->plan.budget_s - now) / (double)series_left;
	int ret = enter_series(run, series);
	bool last = false;

	/* One round of each variant does not count: it warms up, and shows how long rounds must be. */
	pace_init(&run->pace, &run->plan, share_s);
	run->pilot = true;
	for (i = 0; i < run->plan.nr_variants && !ret; i++)
		ret = run_round(run, i);
	run->pilot = false;
	pace_begin(&run->pace);

	/* The clock alone ends it: stopping once the verdict looks good would spoil the interval. */
	for (i = 0; !ret && !last; i += 2) {
		double began = now_seconds();

		/* Lost rounds are made up for, but not for ever. */
		last = i + 2 >= least + sm_min(run->unusable, least) &&
		       began + 1.5 * step_s > now + share_s;
		ret = compare_step(run, series, i, run->pace.round_ms, last && series_left == 1);
		step_s = now_seconds() - began;
		pace_adjust(&run->pace);
	}
	return ret;
}

static int run_all(struct comparison *run)
{
	double warmup_ms = 0;
	int ret = check_variants(run, &warmup_ms);
	size_t series;

	if (!ret)
		ret = check_budget(run, warmup_ms);
	if (ret)
		return ret;
	progress_start(run->steps.owner.command, run->plan.budget_s);
	for (series = 0; series < run->nr_series && !ret; series++)
		ret = run_series(run, series);
	progress_stop();
	return ret;
}

static int check_rows(const struct compare_result *result)
{
	size_t i;

	for (i = 0; i < result->nr_rows; i++)
		if (result->rows[i].baseline && !result->rows[i].pairs)
			return failed(
				"%s: no pair of rounds could be measured: the threads were too seldom running at the same time",
				sm_excerpt(result->rows[i].point.label).s);
	return EXIT_OK;
}

int compare_run(struct session *session, const struct compare_plan *plan, struct records *records,
		struct compare_result *result)
{
	struct comparison *run = compare_start(session, plan, records);
	size_t first = records->count, count;
	const struct record **made;
	int ret;

	if (plan->nr_variants < 2 || plan->nr_variants > COMPARE_MAX_VARIANTS)
		ret = bad_input("compare needs 2 to %d variants, such as tas cas; %zu given",
				COMPARE_MAX_VARIANTS, plan->nr_variants);
	else if (run->nr_series > COMPARE_MAX_SERIES)
		ret = bad_input("threads: %zu counts; allowed: up to %d", plan->nr_threads,
				COMPARE_MAX_COUNTS);
	else
		ret = run_all(run);
	compare_end(run);
	if (!result)
		return ret;
	made = plan_pointers(records, first, &count);
	compare_analyse(made, count, result);
	free(made);
	return ret ? ret : check_rows(result);
}
