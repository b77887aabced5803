// SPDX-License-Identifier: GPL-2.0-only
/* Sorts an experiment's records into its parts, and finds rows in their comparisons. */
#include "userctl/experiment/outcome.h"

/* A step that might not fit is not begun. */
#define LAST_STEP_S 2

static const struct part plain_part = { .name = "", .headline = METRIC_OPS_PER_S };

bool part_is_about_tail(const struct part *part)
{
	const enum metric_id *id = part->details;

	while (id && *id && *id != METRIC_P9999)
		id++;
	return id && *id;
}

static const struct part_result *find_part(const struct outcome *outcome, const char *name)
{
	const struct part_result *result;

	for_each_part(result, outcome)
		if (plan_is(result->compared.first, PLAN_PART, name))
			return result;
	return NULL;
}

static void add_part(struct outcome *outcome, const struct part *part, enum cores cores,
		     const char *name, const struct record *const *records, size_t count)
{
	const struct record **own = plan_select(records, count, PLAN_PART, name, &count);

	if (count) {
		struct part_result *result = &outcome->parts[outcome->nr_parts++];

		result->part = part;
		result->cores = cores;
		compare_analyse(own, count, &result->compared);
		result->compared.first = own[0];
		outcome->emulated |= result->compared.emulated;
		outcome->complete &= result->compared.complete;
	}
	free(own);
}

/* Parts share the time, so each is complete from its first intervals on, even if Ctrl-C follows. */
static bool had_its_time(const struct outcome *outcome)
{
	const struct part_result *result;

	for_each_part(result, outcome)
		if (!(result->compared.wall_s < 0.9 * result->compared.budget_s - LAST_STEP_S))
			return true;
	return *plan_fact(outcome->first, PLAN_SURVEY);
}

void outcome_analyse(const struct experiment *experiment, const struct record *const *records,
		     size_t count, struct outcome *outcome)
{
	const struct part *part;
	enum cores cores;
	size_t i;

	*outcome = (struct outcome){ experiment, records[0], .complete = true };
	outcome->cpus = sm_min(plan_number(records[0], PLAN_CPUS), SM_MAX_CPUS);
	/* The records of the parts are mingled, so the order is the catalog's. */
	for (part = experiment ? experiment->parts : NULL; part && part->name; part++)
		for (cores = CORES_ANY; cores < NR_CORES; cores++)
			add_part(outcome, part, cores, part_name(part->name, cores).s, records,
				 count);
	for (i = 0; i < count && outcome->nr_parts < EXPERIMENT_MAX_PARTS; i++) {
		const char *name = plan_fact(records[i], PLAN_PART);

		if (!find_part(outcome, name))
			add_part(outcome, &plain_part, CORES_ANY, name, records, count);
	}
	outcome->complete &= outcome->nr_parts == plan_number(records[0], PLAN_PARTS);
	outcome->complete &= had_its_time(outcome);
}

void outcome_free(struct outcome *outcome)
{
	struct part_result *result;

	for_each_part(result, outcome)
		compare_free(&result->compared);
}

const struct part_result *outcome_part(const struct outcome *outcome, const char *name,
				       enum cores cores)
{
	return find_part(outcome, part_name(name, cores).s);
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
		/* However firm, one thread is no answer to a question about contention. */
		best = row->point.threads > 1 ? firmness(result, row) : 1;
		busiest = row;
	}
	return busiest;
}

struct counterpart figure_here(const struct outcome *outcome, const struct part_result *result,
			       const struct figure *figure)
{
	u64 scaled = (u64)(figure->threads_per_cpu * (double)outcome->cpus);
	u64 threads = figure->threads ?: sm_clamp(scaled, 1, SM_MAX_THREADS);
	const struct compare_row *row = part_row(result, figure->variant, threads);

	if (!row || !row->baseline)
		return (struct counterpart){ threads, NULL, NAN };
	if (!figure->per_cpu_second)
		return (struct counterpart){ threads, row, row->ratio.value };
	return (struct counterpart){ threads, row,
				     row->baseline->point.value[METRIC_CPU_PER_OP] /
					     row->point.value[METRIC_CPU_PER_OP] };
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
