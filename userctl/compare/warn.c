// SPDX-License-Identifier: GPL-2.0-only
/* The ways in which a true ratio can still mislead, said beside it. */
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

static bool both_have(const struct compare_row *row, const char *key, const char *value)
{
	return !strcmp(config(row, key), value) && !strcmp(config(row->baseline, key), value);
}

static bool decided(const struct compare_row *row)
{
	return row->verdict == VERDICT_FASTER || row->verdict == VERDICT_SLOWER;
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

static void warn_of_unfairness(struct compare_result *result, struct compare_row *row)
{
	const struct compare_row *winner = row->verdict == VERDICT_FASTER ? row : row->baseline;
	const struct compare_row *loser = winner == row ? row->baseline : row;
	const double *won = winner->point.value, *lost = loser->point.value;

	if (!decided(row) || winner->point.threads < 2 || winner->point.threads == SM_UNKNOWN)
		return;
	row->starved = point_starved(&winner->point) &&
		       won[METRIC_EVENNESS] < STARVED_OF_LOSER * lost[METRIC_EVENNESS];
	row->streaks = won[METRIC_HANDOFFS] < STREAKS_OF_LOSER * lost[METRIC_HANDOFFS];
	if (row->starved)
		warn_more(
			&result->warnings, "starved",
			"%s, %s beat %s by starving a thread, which got %s of the operations where %s is even.",
			setting(row).s, winner->point.label, loser->point.label,
			show_share(won[METRIC_MIN_SHARE]).s,
			show_share(1 / (double)winner->point.threads).s);
	else if (row->streaks)
		warn_more(
			&result->warnings, "streaks",
			"%s, %s beat %s while starving its waiters for longer stretches: the lock changed owner in %s of acquisitions, against %s.",
			setting(row).s, winner->point.label, loser->point.label,
			show_share(won[METRIC_HANDOFFS]).s, show_share(lost[METRIC_HANDOFFS]).s);
}

static void warn_of_machine(struct compare_result *result, const struct compare_row *row)
{
	if (row->noisy && is_new(result, "noisy"))
		warn_more(
			&result->warnings, "noisy",
			"Too many pairs were disturbed or moved to leave them out, so the ratios describe a busy machine.");
	if (!isnan(row->modes[0].ratio.value))
		warn_more(
			&result->warnings, "modes",
			"%s the CPUs were moved about: %s had a ratio of %.3f while a transfer took %s, and of %.3f while it took %s.",
			setting(row).s, row->point.label, row->modes[0].ratio.value,
			show_ns(row->modes[0].transfer_ns).s, row->modes[1].ratio.value,
			show_ns(row->modes[1].transfer_ns).s);
}

static void warn_of_config(struct compare_result *result, const struct compare_row *row)
{
	const char *width = config(row, "width"), *base_width = config(row->baseline, "width");
	bool same_lock = both_have(row, "impl", config(row, "impl"));

	if (!record_has_lock(row->point.record) || !decided(row))
		return;
	if (row->point.threads > 1 && both_have(row, "think_ns", "0") && is_new(result, "think"))
		warn_more(
			&result->warnings, "think",
			"The threads did nothing between acquisitions, which favours a lock that stays with its owner.%s",
			advice(row, " The verdict can reverse with --think-ns 100."));
	if (!same_lock && *width && *base_width && strcmp(width, base_width) != 0 &&
	    is_new(result, "width"))
		warn_more(
			&result->warnings, "width",
			"%s and %s differ in the width of the lock word too, which has a cost of its own.",
			row->baseline->point.label, row->point.label);
	if (row->placements < stats_min_samples(STATS_ALPHA) &&
	    fabs(row->ratio.value - 1) < LAYOUT_EFFECT && is_new(result, "layout"))
		warn_more(
			&result->warnings, "layout",
			"The code ran at %zu address%s, too few to rule out its address as the cause of a difference under %.0f%%.",
			row->placements, row->placements == 1 ? "" : "es", 100 * LAYOUT_EFFECT);
}

static void warn_of_sleeps(struct compare_result *result, const struct compare_row *row)
{
	const double *value = row->point.value;

	if (!(value[METRIC_SLEEPS_PER_S] > 0))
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

void compare_warn(struct compare_result *result)
{
	const struct record *failure = result->failure;
	struct compare_row *row;

	if (failure)
		warn_more(&result->warnings, "failed", "A round of %s%s%s ended as %s: %s.",
			  plan_fact(failure, PLAN_NAME),
			  *plan_fact(failure, PLAN_LOCK) ? "'s " : "",
			  plan_fact(failure, PLAN_LOCK), sm_status_names[failure->res.status],
			  sm_fact(&failure->res, SM_RUN, "reason"));
	else if (result->first && !result->complete)
		warn_more(&result->warnings, "incomplete",
			  "The comparison was cut short; these are the rounds that it finished.");
	for_each_row(row, result)
		if (row->baseline)
			warn_of_unfairness(result, row);
	for_each_row(row, result) {
		warn_as_record(&result->warnings, row->point.record);
		/* The rest would explain numbers that mean nothing. */
		if (result->emulated)
			continue;
		warn_of_sleeps(result, row);
		if (!row->baseline)
			continue;
		warn_of_machine(result, row);
		warn_of_config(result, row);
	}
}
