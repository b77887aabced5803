// SPDX-License-Identifier: GPL-2.0-only
/* Sorts an experiment's records into its parts, and finds rows in their comparisons. */
#include "userctl/experiment/outcome.h"

static const struct part plain_part = { .name = "", .headline = METRIC_OPS_PER_S };

const struct part *experiment_part(const struct experiment *experiment, const char *name)
{
	const struct part *part;

	for (part = experiment ? experiment->parts : NULL; part && part->name; part++)
		if (!strcmp(part->name, name))
			return part;
	return NULL;
}

bool part_is_about_tail(const struct part *part)
{
	const enum metric_id *id = part->details;

	while (id && *id && *id != METRIC_P9999)
		id++;
	return id && *id;
}

/* The ratio leaves disturbed rounds out, but they are what the tail is made of. */
static void measure_tail(struct compare_row *row, const struct record *const *records, size_t count)
{
	static const enum metric_id tail[] = { METRIC_P50,	  METRIC_P99,
					       METRIC_P999,	  METRIC_P9999,
					       METRIC_SLOW_WAITS, METRIC_LONGEST_WAIT,
					       METRIC_IRQS_PER_S, METRIC_PREEMPTIONS_PER_S,
					       METRIC_GAPS_PER_S };
	struct point all = point_of(row->point.label, row->point.record);
	size_t i;

	for (i = 0; i < count; i++)
		if (plan_number(records[i], PLAN_SERIES) == row->series &&
		    plan_number(records[i], PLAN_VARIANT) == row->variant &&
		    *plan_fact(records[i], PLAN_PAIR))
			point_add(&all, records[i]);
	point_measure(&all);
	for (i = 0; i < ARRAY_SIZE(tail); i++)
		row->point.value[tail[i]] = all.value[tail[i]];
	point_free(&all);
}

static void add_part(struct outcome *outcome, const char *name, const struct record *const *records,
		     size_t count)
{
	struct part_result *result = &outcome->parts[outcome->nr_parts++];
	const struct record **own = plan_select(records, count, PLAN_PART, name, &count);
	struct compare_row *row;

	result->part = experiment_part(outcome->experiment, name) ?: &plain_part;
	compare_analyse(own, count, &result->compared);
	result->compared.first = own[0];
	for_each_row(row, &result->compared)
		measure_tail(row, own, count);
	outcome->emulated |= result->compared.emulated;
	outcome->complete &= result->compared.complete;
	free(own);
}

/* A survey measures the parts in any order. */
static bool has_part(const struct record *const *records, size_t count, const char *name)
{
	while (count && strcmp(plan_fact(records[count - 1], PLAN_PART), name) != 0)
		count--;
	return count;
}

void outcome_analyse(const struct experiment *experiment, const struct record *const *records,
		     size_t count, struct outcome *outcome)
{
	const struct part *part;
	size_t i;

	*outcome = (struct outcome){ experiment, records[0], .complete = true };
	for (part = experiment ? experiment->parts : NULL; part && part->name; part++)
		if (has_part(records, count, part->name))
			add_part(outcome, part->name, records, count);
	for (i = 0; i < count && outcome->nr_parts < EXPERIMENT_MAX_PARTS; i++)
		if (!outcome_part(outcome, plan_fact(records[i], PLAN_PART)))
			add_part(outcome, plan_fact(records[i], PLAN_PART), records, count);
	outcome->complete &= outcome->nr_parts == plan_number(records[0], PLAN_PARTS);
}

void outcome_free(struct outcome *outcome)
{
	struct part_result *result;

	for_each_part(result, outcome)
		compare_free(&result->compared);
}

u64 outcome_cpus(const struct outcome *outcome)
{
	return sm_min(plan_number(outcome->first, PLAN_CPUS), SM_MAX_CPUS);
}

const struct part_result *outcome_part(const struct outcome *outcome, const char *name)
{
	const struct part_result *result;

	for_each_part(result, outcome)
		if (!strcmp(part_fact(result, PLAN_PART), name))
			return result;
	return NULL;
}

const struct compare_row *part_row(const struct part_result *result, const char *variant,
				   u64 threads)
{
	const struct compare_row *row;

	if (!result)
		return NULL;
	for_each_row(row, &result->compared)
		if (row->point.threads == threads && !strcmp(row->point.label, variant))
			return row;
	return NULL;
}

/* 2 if every variant beside @baseline has an interval, 1 if each has a ratio, and otherwise 0. */
static int firmness(const struct part_result *result, const struct compare_row *baseline)
{
	const struct compare_row *row;
	int least = -1;

	for_each_row(row, &result->compared) {
		int own = !!isfinite(row->ratio.value) + !!isfinite(row->ratio.low);

		if (row->baseline == baseline && (least < 0 || own < least))
			least = own;
	}
	return least < 0 ? 0 : least;
}

const struct compare_row *part_busiest(const struct part_result *result, u64 most)
{
	const struct compare_row *row, *busiest = NULL;
	int best = 1;

	if (!result)
		return NULL;
	/* The series are in rising order of threads. */
	for_each_row(row, &result->compared) {
		if (row->point.threads > most || firmness(result, row) < best)
			continue;
		best = firmness(result, row);
		busiest = row;
	}
	return busiest;
}

struct series part_curve(const struct part_result *result, const struct compare_row *row)
{
	const struct compare_row *other;
	struct series curve = { 0 };

	for_each_row(other, &result->compared)
		if (other->variant == row->variant && other->point.threads <= row->point.threads &&
		    isfinite(other->point.ops_per_s.low))
			series_add(&curve, &other->point);
	series_find_peak(&curve);
	return curve;
}

char *source_text(const struct source *source)
{
	char *thread = source->thread ? xasprintf(", \"%s\"", source->thread) : NULL;
	char *text = xasprintf("%s, %s%s%s%s: %s", source->author, source->list,
			       thread ? thread : "", source->year ? ", " : "",
			       source->year ? sm_decimal(source->year, 0).s : "", source->what);

	free(thread);
	return text;
}

double part_published(const struct part_result *result, const struct figure *figure, u64 *threads)
{
	u64 cpus = sm_min(plan_number(result->compared.first, PLAN_CPUS), SM_MAX_CPUS);
	const struct compare_row *row;

	*threads = figure->threads;
	if (!*threads)
		*threads =
			sm_clamp((u64)(figure->threads_per_cpu * (double)cpus), 1, SM_MAX_THREADS);
	row = part_row(result, figure->variant, *threads);
	if (!row || !row->baseline)
		return NAN;
	if (!figure->per_cpu_second)
		return row->ratio.value;
	return row->baseline->point.value[METRIC_CPU_PER_OP] / row->point.value[METRIC_CPU_PER_OP];
}

static void add_lock(struct lock_use *use, const struct sm_lock_row *lock)
{
	double samples = measure_of(lock->samples);

	use->acquires += measure_of(lock->acquires);
	use->acquire_spins += measure_of(lock->acquire_spins);
	use->release_spins += measure_of(lock->release_spins);
	if (!(samples > 0))
		return;
	use->samples += samples;
	use->acquire_ns += samples * measure_of(lock->acquire_ps) / 1000;
	use->queued_ns += samples * measure_of(lock->queued_ps) / 1000;
	use->release_ns += samples * measure_of(lock->release_ps) / 1000;
}

struct lock_uses *point_lock_uses(const struct point *point)
{
	struct lock_uses *uses = xcalloc(1, sizeof(*uses));
	size_t i;
	u32 j;

	for (i = 0; i < point->nr_records; i++) {
		for (j = 0; j < point->records[i]->res.locks.count; j++) {
			const struct sm_lock_row *lock = sm_lock_row(&point->records[i]->res, j);

			add_lock(&uses->all, lock);
			add_lock(lock->hot == 1 ? &uses->hot : &uses->cold, lock);
			if (lock->hot == 1 || lock->id >= SM_MAX_PARTITIONS)
				continue;
			add_lock(&uses->partitions[lock->id], lock);
			uses->nr_partitions = sm_max(uses->nr_partitions, lock->id + 1);
		}
	}
	return uses;
}
