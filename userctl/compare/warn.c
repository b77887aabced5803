// SPDX-License-Identifier: GPL-2.0-only
/* The ways in which a true ratio can still mislead, said beside it. */
#include "userctl/compare/pace.h"
#include "userctl/compare/compare.h"

/* A starved thread explains a win only if it got less than this part of the loser's least. */
#define STARVED_OF_LOSER 0.8
/* The winner keeps the lock to itself if it hands over less than this part as often. */
#define STREAKS_OF_LOSER 0.5
/* Loops that differ only in their place in memory have differed by this much. */
#define LAYOUT_EFFECT 0.25
/* A round should last this many sleeps. */
#define ROUND_SLEEPS 10

static const char *config(const struct compare_row *row, const char *key)
{
	return sm_fact(&row->point.record->res, SM_CONFIG, key);
}

static bool is_new(const struct compare_result *result, const char *code)
{
	return !sm_facts_get(&result->warnings, code);
}

/* Only the commands that take compare's flags can act on it. */
static const char *advice(const struct compare_row *row, const char *text)
{
	return *row->lock || !strcmp(plan_fact(row->point.record, PLAN_COMMAND), "compare") ? text :
											      "";
}

/* "With 2 threads", or where a comparison has several locks, "With 2 threads on lwlock". */
static struct sm_word setting(const struct compare_row *row)
{
	struct sm_word word;

	snprintf(word.s, sizeof(word.s), "With %llu threads%s%s", row->point.threads,
		 *row->lock ? " on " : "", row->lock);
	return word;
}

static void warn_of_unfairness(struct compare_result *result, struct compare_row *row,
			       struct compare_distance *at)
{
	const struct point *base = &(row->baseline ?: row)->distances[at - row->distances].point;
	const struct point *winner = at->verdict == VERDICT_FASTER ? &at->point : base;
	const struct point *loser = winner == base ? &at->point : base;
	const double *won = winner->value, *lost = loser->value;
	bool said = row->starved || row->streaks;

	if (!has_winner(at) || winner->threads < 2 || winner->threads == SM_UNKNOWN)
		return;
	at->starved = point_starved(winner) &&
		      won[METRIC_EVENNESS] < STARVED_OF_LOSER * lost[METRIC_EVENNESS];
	at->streaks = won[METRIC_HANDOFFS] < STREAKS_OF_LOSER * lost[METRIC_HANDOFFS];
	row->starved |= at->starved;
	row->streaks |= at->streaks;
	if (at->starved && !said)
		warn_more(
			&result->warnings, "starved",
			"%s, %s beat %s by starving a thread, which got %s of the operations where %s is even.",
			setting(row).s, winner->label, loser->label,
			show_share(won[METRIC_MIN_SHARE]).s,
			show_share(1 / (double)winner->threads).s);
	else if (at->streaks && !said)
		warn_more(
			&result->warnings, "streaks",
			"%s, %s beat %s while starving its waiters for longer stretches: the lock changed owner in %s of acquisitions, against %s.",
			setting(row).s, winner->label, loser->label,
			show_share(won[METRIC_HANDOFFS]).s, show_share(lost[METRIC_HANDOFFS]).s);
}

static void warn_of_machine(struct compare_result *result, const struct compare_row *row,
			    const struct compare_distance *at)
{
	size_t drifted = 0, i;

	if (at->noisy && is_new(result, "noisy"))
		warn_more(
			&result->warnings, "noisy",
			"Other work took the CPUs, or they were moved, in nearly every round of the ratios that have no verdict for that reason. Measure those again on a quieter machine.");
	for (i = 0; i < at->point.nr_records; i++)
		drifted += record_has_warning(at->point.records[i], "speed");
	if (drifted > at->point.nr_records * 3 / 4 && is_new(result, "speed"))
		warn_more(
			&result->warnings, "speed",
			"The CPUs kept changing their speed, so hold and think times are right only on average.");
	if (row->nr_distances > 1)
		warn_of_distances(&result->warnings);
}

static void warn_of_config(struct compare_result *result, const struct compare_row *row,
			   const struct compare_distance *at)
{
	const char *width = config(row, "width"), *base_width;

	if (!record_has_lock(row->point.record) || !has_winner(at))
		return;
	base_width = config(row->baseline, "width");
	if (strcmp(config(row, "impl"), config(row->baseline, "impl")) != 0 && *width &&
	    *base_width && strcmp(width, base_width) != 0 && is_new(result, "width"))
		warn_more(
			&result->warnings, "width",
			"%s and %s differ in the width of the lock word too, which has a cost of its own.",
			row->baseline->point.label, row->point.label);
	if (at->placements < STATS_LEAST && fabs(at->ratio.value - 1) < LAYOUT_EFFECT &&
	    is_new(result, "layout"))
		warn_more(
			&result->warnings, "layout",
			"The code ran at %zu address%s, too few to rule out its address as the cause of a difference under %.0f%%.",
			at->placements, at->placements == 1 ? "" : "es", 100 * LAYOUT_EFFECT);
}

/* One round that checked is enough. */
static void warn_of_checks(struct compare_result *result, const struct compare_row *row)
{
	size_t i;

	for (i = 0; i < row->point.nr_records; i++)
		if (!record_has_warning(row->point.records[i], "unchecked"))
			return;
	if (i && is_new(result, "unchecked"))
		warn_more(&result->warnings, "unchecked",
			  "%s, no round checked that %s keeps two threads apart.", setting(row).s,
			  row->point.label);
}

static void warn_of_sleeps(struct compare_result *result, const struct compare_row *row)
{
	const double *value = row->point.value;

	/* A stray one comes of a thread that lost its CPU for a moment. */
	if (!(value[METRIC_SLEEPS_PER_S] * value[METRIC_SLEEP] >
	      TELLING_SLEEPS * SM_NS_PER_S * row->point.x))
		return;
	if (strcmp(config(row, "context"), "preempt") != 0) {
		if (is_new(result, "sleepless"))
			warn_more(
				&result->warnings, "sleepless",
				"With context=%s, %s spun where PostgreSQL would have slept. This is the hardware's cost%s.",
				config(row, "context"), row->point.label,
				advice(row, "; --context preempt predicts PostgreSQL"));
	} else if (ROUND_SLEEPS * value[METRIC_SLEEP] > row->round_ms * SM_NS_PER_MS &&
		   is_new(result, "short_rounds")) {
		warn_more(
			&result->warnings, "short_rounds",
			"Rounds of %g ms cut short the sleeps of %s, which average %s. Raise --budget%s.",
			row->round_ms, row->point.label, show_ns(value[METRIC_SLEEP]).s,
			advice(row, " or --round-ms"));
	}
}

static void warn_of_failure(struct compare_result *result, const struct record *failure)
{
	const char *lock = plan_fact(failure, PLAN_LOCK);

	warn_more(&result->warnings, "failed", "A round of %s%s%s ended as %s: %s.",
		  plan_fact(failure, PLAN_NAME), *lock ? "'s " : "", lock,
		  sm_status_names[failure->res.status], sm_fact(&failure->res, SM_RUN, "reason"));
}

void compare_warn(struct compare_result *result)
{
	struct compare_distance *at;
	struct compare_row *row;
	size_t i;

	if (result->failure)
		warn_of_failure(result, result->failure);
	else if (result->first && !result->complete)
		warn_more(&result->warnings, "incomplete",
			  "The comparison was cut short; these are the rounds that it finished.");
	for (i = 0; i < COMPARE_MAX_VARIANTS; i++)
		if (result->broken[i] && result->broken[i] != result->failure)
			warn_of_failure(result, result->broken[i]);
	for_each_row(row, result)
		for_each_distance(at, row)
			warn_of_unfairness(result, row, at);
	for_each_row(row, result) {
		warn_as_record(&result->warnings, row->point.record);
		warn_of_checks(result, row);
		/* The rest would explain numbers that mean nothing. */
		if (result->emulated)
			continue;
		warn_of_sleeps(result, row);
		for_each_distance(at, row) {
			warn_of_machine(result, row, at);
			warn_of_config(result, row, at);
		}
	}
}
