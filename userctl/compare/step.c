// SPDX-License-Identifier: GPL-2.0-only
/* Runs the paired rounds of one series, and makes their records. */
#include "core/config/impl.h"
#include "core/config/workload.h"
#include "userctl/base/clock.h"
#include "userctl/base/signals.h"
#include "userctl/compare/pool.h"
#include "userctl/compare/step.h"

/* A process of its own faults its pages in.  A warm-up of this part of a round takes that. */
#define WARMUP_PART 64

static void give(struct contender *contender, u64 bit, u64 *field, u64 value)
{
	if (contender->own & bit)
		return;
	*field = value;
	contender->cfg.given |= bit;
}

double step_fixed_ms(const struct compare_plan *plan, size_t series)
{
	const struct compare_lock *lock = compare_lock_of(plan, series);

	return plan->round_ms ?: lock ? lock->round_ms : 0;
}

static void give_think_time(struct contender *contender, u64 think_ns)
{
	struct sm_config *cfg = &contender->cfg;

	if (think_ns && sm_workload_of(cfg)->locking && !sm_given(cfg, THINK_NS))
		give(contender, SM_PARAM_BIT(THINK_NS), &cfg->think_ns, think_ns);
}

int step_enter(struct comparison *run, size_t series)
{
	struct sm_config *effective = xcalloc(1, sizeof(*effective));
	bool contended = false;
	struct sm_error err;
	int ret = EXIT_OK;
	size_t i;

	run->index = series;
	for (i = 0; i < run->plan.nr_variants && !ret; i++) {
		struct contender *contender = &run->contenders[i];
		struct sm_config *cfg = &contender->cfg;

		if (variant_config(&run->plan, series, i, cfg, &contender->own, &err) ||
		    session_resolve(run->steps.session, cfg, effective, &err))
			ret = bad_input("%s: %s", sm_excerpt(run->plan.variants[i].label).s,
					err.text);
		contender->warms = run->plan.nr_locks && !sm_given(cfg, WARMUP_MS);
		if (!sm_given(cfg, WARMUP_MS))
			give(contender, SM_PARAM_BIT(WARMUP_MS), &cfg->warmup_ns, 0);
		contender->address = SIZE_MAX;
		contended |= effective->threads > 1;
	}
	/* To all or none, or they would differ in more than was asked. */
	for (i = 0; i < run->plan.nr_variants && contended && !ret; i++)
		give_think_time(&run->contenders[i], run->plan.think_ns);
	free(effective);
	return ret;
}

static void mark_variant(const struct comparison *run, struct record *record)
{
	const struct compare_plan *plan = &run->plan;
	const struct variant *own = &plan->variants[run->variant];
	const struct contender *contender = &run->contenders[run->variant];
	struct sm_text settings = { 0 };

	plan_set(record, PLAN_VARIANT, "%zu", run->variant);
	plan_set(record, PLAN_NAME, "%s", own->label);
	sm_config_format(&contender->cfg, contender->own, &settings);
	if (settings.len)
		plan_set(record, PLAN_SETTINGS, "%s", sm_text_str(&settings));
	sm_text_free(&settings);
	if (plan->sources)
		plan_set(record, PLAN_SOURCE, "%s", plan->sources[run->variant]);
	if ((contender->own | plan->base->given) & SM_PARAM_BIT(PLACEMENT))
		plan_set(record, PLAN_PINNED, "1");
}

static void mark_time(struct comparison *run, struct record *record)
{
	plan_set(record, PLAN_AT_US, "%.0f", 1e6 * (now_seconds() - run->began));
	run->steps.done = (now_seconds() - run->began) / run->plan.budget_s;
}

static int mark(void *arg, struct record *record, struct sm_error *err)
{
	struct comparison *run = arg;
	const struct compare_plan *plan = &run->plan;

	mark_variant(run, record);
	if (plan->nr_locks)
		plan_set(record, PLAN_LOCK, "%s", compare_lock_of(plan, run->index)->name);
	plan_set(record, PLAN_SERIES, "%zu", run->index);
	if (run->pilot)
		plan_set(record, PLAN_PILOT, "1");
	else
		plan_set(record, PLAN_PAIR, "%zu", run->series[run->index].pairs);
	plan_set(record, PLAN_COMPARISONS, "%zu", compare_nr_ratios(plan));
	plan_set(record, PLAN_MARGIN_PPM, "%.0f", 1e6 * plan->margin);
	plan_set(record, PLAN_BUDGET_MS, "%.0f", 1000 * plan->budget_s);
	mark_time(run, record);
	return EXIT_OK;
}

/* The variant's next round in this series goes on from where these threads had adapted to. */
static void take_round(struct progress *series, size_t variant, const struct record *record)
{
	const struct sm_result *res = &record->res;
	u64 sum = 0, known = 0;
	u32 i;

	for (i = 0; i < res->threads.count; i++) {
		u64 spins = sm_thread_row(res, i)->spins_per_delay;

		if (spins == SM_UNKNOWN)
			continue;
		sum += spins;
		known++;
	}
	if (known)
		series->spins_per_delay[variant] =
			sm_min(sum / known, sm_params[SM_PARAM_SPINS_START].max);
	if (!plan_flag(record, PLAN_PILOT))
		rounds_add(&series->rounds, record, 0);
}

/*
 * Each side goes through all of its code addresses before it repeats one, as the
 * steps are primes and the engine takes the result modulo their number.  The sides
 * differ in step and start, or a lock against itself would always meet the same
 * address, and hide the bias that two builds would show.
 */
static u64 placement_of(const struct comparison *run, size_t variant, size_t address)
{
	u64 step = variant ? 1051 : 1063;

	return (run->plan.base->seed + 37 * variant + step * address) &
	       sm_params[SM_PARAM_PLACEMENT].max;
}

static void configure(struct comparison *run, size_t variant)
{
	const struct progress *series = &run->series[run->index];
	struct contender *contender = &run->contenders[variant];
	const struct sm_config *base = run->plan.base;
	struct sm_config *cfg = &contender->cfg;

	give(contender, SM_PARAM_BIT(DURATION_MS), &cfg->duration_ns,
	     (u64)llround(series->pace.round_ms * 1000) * SM_NS_PER_US);
	if (contender->warms)
		give(contender, SM_PARAM_BIT(WARMUP_MS), &cfg->warmup_ns,
		     cfg->duration_ns / WARMUP_PART);
	/* Both sides of a pair use one line, and the next pair another. */
	give(contender, SM_PARAM_BIT(SEED), &cfg->seed,
	     (base->seed + series->pairs) & sm_params[SM_PARAM_SEED].max);
	if (sm_workload_of(cfg)->locking && !sm_given(base, PLACEMENT))
		give(contender, SM_PARAM_BIT(PLACEMENT), &cfg->placement,
		     placement_of(run, variant, series->address));
	if (series->spins_per_delay[variant] && cfg->impl->knobs & SM_KNOB_BACKOFF)
		give(contender, SM_PARAM_BIT(SPINS_START), &cfg->spins_start,
		     series->spins_per_delay[variant]);
}

void step_finish(struct comparison *run, bool last)
{
	size_t i;

	for (i = 0; i < run->held.count; i++) {
		mark_time(run, &run->held.items[i]);
		if (last && i + 1 == run->held.count)
			plan_set(&run->held.items[i], PLAN_LAST, "1");
		plan_keep(&run->steps, &run->held.items[i]);
	}
	run->held.count = 0;
}

/* Takes over @record. */
static void hold(struct comparison *run, struct record *record)
{
	size_t i;

	for (i = 0; i < run->held.count; i++) {
		if (pool_accepts(&run->held.items[i], record)) {
			pool_add(&run->held.items[i], record);
			record_free(record);
			return;
		}
	}
	records_append(&run->held, record);
}

/* The others go on, if they can still be compared. */
static void drop_variant(struct comparison *run, size_t variant)
{
	run->dropped |= 1ULL << variant;
	run->failed = run->dropped & 1 ||
		      (size_t)__builtin_popcountll(run->dropped) + 2 > run->plan.nr_variants;
}

static int run_round(struct comparison *run, size_t variant)
{
	struct progress *series = &run->series[run->index];
	struct contender *contender = &run->contenders[variant];
	const char *name = run->plan.variants[variant].label;
	double began = now_seconds();
	struct record record;
	struct sm_error err;
	int ret;

	if (run->dropped & 1ULL << variant)
		return EXIT_OK;
	/* Rounds whose length was given keep a record each. */
	if (series->pace.fixed)
		step_finish(run, false);
	configure(run, variant);
	run->variant = variant;
	ret = plan_run(&run->steps, &contender->cfg, &record, &err);
	if (ret) {
		if (interrupted() || run->steps.session->saver.failed)
			note("%s", err.text);
		else
			note("%s: %s", sm_excerpt(name).s, err.text);
		return ret;
	}
	if (record_failed(&record) || record.res.status == SM_STATUS_ABORTED) {
		note("%s: a round ended as %s: %s", sm_excerpt(name).s,
		     sm_status_names[record.res.status], sm_fact(&record.res, SM_RUN, "reason"));
		drop_variant(run, round_is_broken(&record) ? variant : 0);
		plan_keep(&run->steps, &record);
		return run->failed ? EXIT_FAILED : EXIT_OK;
	}
	take_round(series, variant, &record);
	/* The addresses of our own locks are free, however a busy machine makes it look. */
	pace_learn(&series->pace, &contender->cfg, &record, now_seconds() - began,
		   run->plan.nr_locks && contender->address != series->address);
	contender->address = series->address;
	hold(run, &record);
	series->spent_s += now_seconds() - began;
	return EXIT_OK;
}

int step_pilots(struct comparison *run)
{
	int ret = EXIT_OK;
	size_t i;

	run->pilot = true;
	for (i = 0; i < run->plan.nr_variants && !ret; i++) {
		ret = run_round(run, i);
		step_finish(run, false);
	}
	run->pilot = false;
	return ret;
}

/* A random order and then its reverse, so that steady drift cancels and no variant always leads. */
int step_pairs(struct comparison *run, size_t pairs, double deadline)
{
	size_t order[COMPARE_MAX_VARIANTS] = { 0 }, count = run->plan.nr_variants, made, i;
	struct progress *series = &run->series[run->index];
	int ret = EXIT_OK;

	for (made = 0; made < pairs && !ret; made++, series->pairs++) {
		u64 random =
			run->plan.base->seed ^ (u64)run->index << 48 ^ (u64)series->pairs << 24;

		if (made % 2 == 0 && made && now_seconds() > deadline)
			break;
		if (made % 2 == 0)
			plan_shuffle(order, count, &random);
		if (made && !pace_holds_address(&series->pace))
			series->address++;
		for (i = 0; i < count && !ret; i++)
			ret = run_round(run, order[made % 2 ? count - 1 - i : i]);
	}
	series->address++;
	return ret;
}

/* A step that was cut short is not made again, so no pair spans the break. */
static void resume(struct comparison *run, const struct records *records)
{
	const struct record *record;
	const struct round *round;
	struct progress *series;

	for (record = records->items; record < records->items + records->count; record++) {
		u64 index = plan_number(record, PLAN_SERIES);
		u64 variant = plan_number(record, PLAN_VARIANT);

		if (index >= run->nr_series || variant >= run->plan.nr_variants ||
		    !plan_owns(&run->steps, record))
			continue;
		take_round(&run->series[index], variant, record);
		run->series[index].spent_s +=
			fmax(measure_of(record->res.summary.wall_ns), 0) / 1e9;
		if (round_is_broken(record))
			drop_variant(run, variant);
	}
	for (series = run->series; series < run->series + run->nr_series; series++) {
		for_each_round(round, &series->rounds)
			if (round->pair < INT32_MAX)
				series->pairs = sm_max(series->pairs, (round->pair | 1) + 1);
		series->address = series->pairs;
		choose_assess(run, series);
	}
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
	run->series = xcalloc(run->nr_series, sizeof(*run->series));
	run->began = plan->began ?: now_seconds();
	resume(run, records);
	return run;
}

void compare_end(struct comparison *run)
{
	while (run->nr_series)
		free(run->series[--run->nr_series].rounds.items);
	plan_end(&run->steps);
	records_free(&run->held);
	free(run->series);
	free(run->contenders);
	free(run);
}
