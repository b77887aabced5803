// SPDX-License-Identifier: GPL-2.0-only
/*
 * Shares one budget among the series of any number of comparisons.
 *
 * To stop once a verdict looks good would spoil its interval.  So only the clock ends the
 * measuring, a series' share follows the width of its interval and not its verdict, and
 * every share is bounded, as an interval can be narrow by chance or wide for good.
 */
#include "userctl/base/clock.h"
#include "userctl/compare/step.h"

#define LEAST_NEED 0.5
#define MOST_NEED 4.0
/* Contended rounds are noisy, so a large difference is known once its reach is this part of it. */
#define KNOWN_PART 4
/* Lost rounds are made up for, but not for ever. */
#define MOST_TRIES 3
/* An assessment takes time in proportion to the pairs, so it waits until they grow by this part. */
#define GROWTH_PART 8
/* A step makes about this many records of each variant: some rounds are spoilt, or far. */
#define STEP_RECORDS 2
/* A long comparison's records should not outgrow memory. */
#define MOST_RECORDS 20000

static double weight_of(const struct compare_plan *plan, size_t series)
{
	return plan->weights && plan->weights[series] ? plan->weights[series] : 1;
}

void choose_assess(const struct comparison *run, struct progress *series)
{
	const struct compare_plan *plan = &run->plan;
	bool finite = true;
	size_t variant;

	if (series->has_interval &&
	    series->pairs < series->assessed + series->assessed / GROWTH_PART)
		return;
	series->assessed = series->pairs;
	series->need = LEAST_NEED;
	rounds_survey(&series->rounds);
	for (variant = 1; variant < plan->nr_variants; variant++) {
		struct compare_row row = { .variant = variant };
		const struct compare_distance *at;

		if (run->dropped & 1ULL << variant)
			continue;
		rounds_judge(&series->rounds, &row, compare_nr_ratios(plan), plan->margin);
		finite &= !isnan(row.distances[row.commonest].ratio.low);
		for_each_distance(at, &row) {
			/* Within half of the margin, most ratios get a verdict. */
			double enough = plan->margin / 2;

			if (!isnan(at->transfer_ns))
				enough = fmax(enough, fabs(log(at->ratio.value)) / KNOWN_PART);
			series->need = fmax(series->need,
					    fmin(stats_reach(at->ratio) / enough, MOST_NEED));
		}
	}
	series->has_interval |= finite || series->address >= MOST_TRIES * STATS_LEAST;
}

/* Lowest first.  Those without an interval come before all others, by their weight. */
static bool is_before(const struct progress *a, double a_weight, double a_variants,
		      const struct progress *b, double b_weight, double b_variants)
{
	if (a->has_interval != b->has_interval)
		return b->has_interval;
	if (!a->has_interval)
		return a_weight != b_weight ? a_weight > b_weight : a->address < b->address;
	return a->spent_s / (a_variants * a_weight * a->need) <
	       b->spent_s / (b_variants * b_weight * b->need);
}

/* The series that is next, in *@run and *@index.  With @first_only, one without an interval. */
static bool choose_series(struct comparison *const *runs, size_t count, bool first_only,
			  struct comparison **run, size_t *index)
{
	size_t i, j;

	for (*run = NULL, i = 0; i < count; i++) {
		const struct compare_plan *plan = &runs[i]->plan;

		for (j = 0; j < runs[i]->nr_series && !runs[i]->failed; j++) {
			if (first_only && runs[i]->series[j].has_interval)
				continue;
			if (*run && !is_before(&runs[i]->series[j], weight_of(plan, j),
					       (double)plan->nr_variants, &(*run)->series[*index],
					       weight_of(&(*run)->plan, *index),
					       (double)(*run)->plan.nr_variants))
				continue;
			*run = runs[i];
			*index = j;
		}
	}
	return *run;
}

bool compare_has_intervals(struct comparison *const *runs, size_t count, double weight)
{
	struct comparison *run;
	size_t index = 0;

	return !choose_series(runs, count, true, &run, &index) ||
	       weight_of(&run->plan, index) < weight;
}

double compare_least_seconds(const struct compare_plan *plan, u64 cpus, double weight)
{
	/* A short round, and the cost of starting it. */
	const double usual_ms = 6;
	double ms = 0;
	size_t i;

	for (i = 0; i < compare_nr_series(plan); i++) {
		u64 threads = plan->nr_threads ? plan->threads[i % plan->nr_threads] : 2;

		if (weight_of(plan, i) >= weight)
			ms += step_fixed_ms(plan, i) ?:
						       fmax(usual_ms, pace_least_ms(threads, cpus));
	}
	return ms * (double)plan->nr_variants * (STATS_LEAST + 1) / 1000;
}

/* The next series, unless time or room is up. */
static bool choose(struct comparison *const *runs, size_t count,
		   const struct compare_limits *limits, struct comparison **run, size_t *index)
{
	const struct progress *series;

	if (!choose_series(runs, count, false, run, index))
		return false;
	series = &(*run)->series[*index];
	if (limits->records && limits->records < (double)(STEP_RECORDS * (*run)->plan.nr_variants))
		return false;
	/* A step is two pairs at least, and should end as near the deadline as it can. */
	return (limits->overrun && !series->has_interval) ||
	       now_seconds() + series->spent_s / fmax((double)series->pairs, 1) < limits->deadline;
}

/* What each variant of @series would get, if all intervals were equally wide. */
static double share_ms(struct comparison *const *runs, size_t count, const struct comparison *run,
		       size_t series)
{
	double all = 0;
	size_t i, j;

	for (i = 0; i < count; i++)
		for (j = 0; j < runs[i]->nr_series; j++)
			all += weight_of(&runs[i]->plan, j) * (double)runs[i]->plan.nr_variants;
	return 1000 * run->plan.budget_s * weight_of(&run->plan, series) / all;
}

/* A file with less room gets longer steps, and so fewer records, but the same rounds. */
static size_t step_length(const struct comparison *run, const struct progress *series,
			  const struct compare_limits *limits)
{
	double ms = fmax(pace_step_ms(&series->pace),
			 1000 * STEP_RECORDS * run->plan.budget_s / MOST_RECORDS);
	size_t least = series->pairs || pace_holds_address(&series->pace) ? 2 : STATS_LEAST;

	if (limits->records && series->has_interval)
		ms = fmax(ms, 1000 * STEP_RECORDS * (limits->deadline - now_seconds()) /
				      limits->records);
	/* The first steps are short, as the pace is learnt from them. */
	return sm_max(sm_min(2 * (size_t)lround(ms / series->pace.round_ms / 2), series->pairs),
		      least);
}

int compare_next(struct comparison *const *runs, size_t count, const struct compare_limits *limits,
		 bool *done)
{
	struct comparison *run, *next;
	struct progress *series;
	size_t index = 0;
	u64 dropped;
	bool late;
	int ret;

	*done = !choose(runs, count, limits, &run, &index);
	if (*done)
		return EXIT_OK;
	series = &run->series[index];
	dropped = run->dropped;
	ret = step_enter(run, index);
	if (!ret && !series->begun) {
		const struct compare_lock *lock = compare_lock_of(&run->plan, index);

		pace_init(&series->pace, step_fixed_ms(&run->plan, index),
			  share_ms(runs, count, run, index), run->plan.budget_s);
		/* A lock that needs rounds of its own length could do nothing in a pilot's. */
		if (!lock || !lock->round_ms)
			ret = step_pilots(run);
		series->begun = true;
	}
	if (!ret) {
		pace_adjust(&series->pace);
		late = limits->overrun && !series->pairs;
		ret = step_pairs(run, step_length(run, series, limits),
				 late ? INFINITY : limits->deadline);
	}
	run->failed = ret;
	choose_assess(run, series);
	*done = !choose(runs, count, limits, &next, &index);
	step_finish(run, !ret && (run->alone ? *done : compare_has_intervals(&run, 1, 0)));
	return ret ?: run->dropped != dropped ? EXIT_FAILED : EXIT_OK;
}
