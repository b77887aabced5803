// SPDX-License-Identifier: GPL-2.0-only
/* Puts an experiment's verdicts into words. */
#include "userctl/experiment/answer.h"
#include "userctl/experiment/conclude.h"
#include "userctl/output/words.h"

/* CPU time has no interval, so a smaller saving is not claimed. */
#define CLEAR_SAVING 0.1

static void start_sentence(struct sm_text *out)
{
	if (out->len)
		sm_text_puts(out, " ");
}

/* Whether @row is the first of its variant, and that has a verdict somewhere. */
static bool worth_saying(const struct compare_result *compared, const struct compare_row *row)
{
	const struct compare_row *other;
	bool decided = false;

	for_each_row(other, compared) {
		if (other->variant == row->variant && other < row)
			return false;
		decided |= other->variant == row->variant && other->verdict != VERDICT_INCONCLUSIVE;
	}
	return decided;
}

void conclude_part(const struct part_result *result, struct sm_text *out)
{
	const struct compare_result *compared = &result->compared;
	const struct compare_row *row;
	bool open = false;

	for_each_row(row, compared) {
		char *trend;

		if (!row->baseline || compared->emulated || compared->failure)
			continue;
		open |= row->verdict == VERDICT_INCONCLUSIVE;
		if (!worth_saying(compared, row))
			continue;
		if (!out->len)
			sm_text_printf(out, "Against '%s',", row->baseline->point.label);
		trend = compare_trend(compared, row);
		sm_text_printf(out, " '%s' is %s.", row->point.label,
			       trend ? trend : compare_verdict(compared, row).s);
		free(trend);
	}
	if (open)
		sm_text_puts(out, out->len ? " The rest is inconclusive." : "Inconclusive.");
}

void conclude_all(const struct outcome *outcome, struct sm_text *out)
{
	if (outcome->experiment && outcome->experiment->conclude && outcome->complete &&
	    !outcome->emulated)
		outcome->experiment->conclude(outcome, out);
}

void conclude_think_time(const struct outcome *outcome, struct sm_text *out)
{
	const struct part_result *without = outcome_part(outcome, "no-think");
	const struct part_result *with = outcome_part(outcome, "think");
	const struct compare_row *row;
	bool open = false;

	if (!without || !with)
		return;
	for_each_row(row, &without->compared) {
		const struct compare_row *other =
			part_row(with, row->point.label, row->point.threads);

		if (!row->baseline || !other)
			continue;
		if (row->verdict == VERDICT_INCONCLUSIVE ||
		    other->verdict == VERDICT_INCONCLUSIVE) {
			open = true;
		} else if (row->verdict != other->verdict) {
			bool tie = row->verdict == VERDICT_EQUIVALENT ||
				   other->verdict == VERDICT_EQUIVALENT;

			start_sentence(out);
			sm_text_printf(
				out,
				"With %llu thread%s, think time %s the verdict on %s: from %s to %s.",
				row->point.threads, plural_s(row->point.threads),
				tie ? "changes" : "reverses", row->point.label,
				verdict_names[row->verdict], verdict_names[other->verdict]);
		}
	}
	if (!out->len)
		sm_text_puts(out, open ? "Whether think time changes the verdict is still open." :
					 "Think time does not change the verdict.");
}

static const struct compare_row *thriftiest(const struct part_result *result,
					    const struct compare_row *baseline)
{
	const struct compare_row *row, *least = baseline;

	for_each_row(row, &result->compared)
		if (row->series == baseline->series &&
		    row->point.value[METRIC_CPU_PER_OP] < least->point.value[METRIC_CPU_PER_OP])
			least = row;
	return least;
}

void conclude_cpu_time(const struct outcome *outcome, struct sm_text *out)
{
	const struct compare_row *baseline;

	for_each_row(baseline, &outcome->parts->compared) {
		const struct compare_row *least = thriftiest(&outcome->parts[0], baseline);
		double saving = 1 - least->point.value[METRIC_CPU_PER_OP] /
					    baseline->point.value[METRIC_CPU_PER_OP];

		if (baseline->baseline || baseline->point.threads < 2 || isnan(saving))
			continue;
		start_sentence(out);
		sm_text_printf(out, "With %llu threads, ", baseline->point.threads);
		if (saving < CLEAR_SAVING)
			sm_text_printf(out, "nothing saved %.0f%%", 100 * CLEAR_SAVING);
		else
			sm_text_printf(out, "'%s' saved most: %.0f%%", least->point.label,
				       100 * saving);
		sm_text_printf(out, " of the CPU time that an operation took with '%s'.",
			       baseline->point.label);
	}
}

static void say_peak(const struct part_result *result, const struct compare_row *row,
		     struct sm_text *out)
{
	struct series curve = part_curve(result, row);

	if (curve.peak_clear ||
	    (curve.peak && curve.peak->ops_per_s.low > row->point.ops_per_s.high)) {
		start_sentence(out);
		sm_text_printf(out, "'%s' was fastest with %llu thread%s", row->point.label,
			       curve.peak->threads, plural_s(curve.peak->threads));
		if (curve.peak->threads < row->point.threads)
			sm_text_printf(
				out, ", and kept %s of that with %llu",
				show_share(row->point.ops_per_s.value / curve.peak->ops_per_s.value)
					.s,
				row->point.threads);
		sm_text_puts(out, ".");
	}
	series_free(&curve);
}

void conclude_tipping_point(const struct outcome *outcome, struct sm_text *out)
{
	const struct part_result *result = outcome->parts;
	const struct compare_row *top = part_busiest(result, SM_MAX_THREADS), *row;
	struct lock_uses *uses;

	if (!top || top->point.threads < 2)
		return;
	for_each_row(row, &result->compared)
		if (row->series == top->series)
			say_peak(result, row, out);
	uses = point_lock_uses(&top->point);
	if (lock_spins(&uses->all) > 0) {
		start_sentence(out);
		sm_text_printf(
			out,
			"With '%s' and %llu threads, the hot lock had %s of the acquisitions and %s of the spins. The ratio of spins in acquire to spins in release was %s.",
			top->point.label, top->point.threads,
			show_share(uses->hot.acquires / uses->all.acquires).s,
			show_share(lock_spins(&uses->hot) / lock_spins(&uses->all)).s,
			show_ratio(uses->all.acquire_spins / uses->all.release_spins).s);
	}
	free(uses);
}

void conclude_stalls(const struct outcome *outcome, struct sm_text *out)
{
	const struct part_result *result;
	const struct compare_row *stall;

	for_each_row(stall, &outcome->parts->compared) {
		const char *comma = "";

		if (!stall->baseline)
			continue;
		start_sentence(out);
		sm_text_printf(out, "The throughput left with a stall of %s:", stall->point.label);
		for_each_part(result, outcome) {
			const struct compare_row *row =
				part_row(result, stall->point.label, stall->point.threads);

			if (!row)
				continue;
			sm_text_printf(out, "%s %s %s%s", comma, part_fact(result, PLAN_PART),
				       show_ratio(row->ratio.value).s,
				       row->verdict == VERDICT_INCONCLUSIVE ? " (inconclusive)" :
									      "");
			comma = ",";
		}
		sm_text_puts(out, ".");
	}
}

void conclude_tail(const struct outcome *outcome, struct sm_text *out)
{
	const struct part_result *result = &outcome->parts[0];
	const struct compare_row *row;

	for_each_row(row, &result->compared) {
		if (row == result->compared.rows)
			sm_text_puts(out, "Of a million sampled waits, this many took over 10 us:");
		sm_text_printf(out, "%s %s with %s", row == result->compared.rows ? "" : ",",
			       show_count(row->point.value[METRIC_SLOW_WAITS]).s, row->point.label);
	}
	if (out->len)
		sm_text_puts(
			out,
			". What is left with noirq is beyond the kernel's reach: the lock itself, firmware, or a host that takes the CPU away.");
}

void conclude_atomics(const struct outcome *outcome, struct sm_text *out)
{
	const struct part_result *result = outcome_part(outcome, "think");
	const struct compare_row *lock = part_busiest(result, outcome_cpus(outcome));
	u64 threads = lock ? lock->point.threads : 0;

	if (!lock)
		return;
	sm_text_printf(
		out,
		"Against a spinlock, with %llu thread%s and think time, a fetch-and-add is %s, a CAS loop %s, a bit lock %s, and a counter for each thread %s.",
		threads, plural_s(threads),
		answer_verdict(part_row(result, "fetch-add", threads)).s,
		answer_verdict(part_row(result, "cas-loop", threads)).s,
		answer_verdict(part_row(result, "bit-lock", threads)).s,
		answer_verdict(part_row(result, "per-thread", threads)).s);
}

void conclude_padding(const struct outcome *outcome, struct sm_text *out)
{
	sm_text_puts(out, outcome_answer(outcome).line);
}
