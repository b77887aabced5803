/* SPDX-License-Identifier: GPL-2.0-only */
/* What an experiment found.  It comes from the records alone, so saved ones give it again. */
#ifndef SPINCTL_EXPERIMENT_OUTCOME_H
#define SPINCTL_EXPERIMENT_OUTCOME_H

#include "userctl/experiment/experiment.h"

struct part_result {
	const struct part *part; /* a plain one, if the records are of a part unknown here */
	enum cores cores;
	struct compare_result compared;
};

/* Points into the records, which must outlive it and stay where they are. */
struct outcome {
	const struct experiment *experiment; /* NULL if it is unknown here */
	const struct record *first;
	u64 cpus; /* that it was fitted to */
	struct part_result parts[EXPERIMENT_MAX_PARTS];
	size_t nr_parts;
	bool emulated;
	bool complete;
};

#define for_each_part(result, outcome)                                                       \
	for ((result) = (outcome)->parts; (result) < (outcome)->parts + (outcome)->nr_parts; \
	     (result)++)

/* From the records of one experiment, of which there is at least one.  @experiment may be NULL. */
void outcome_analyse(const struct experiment *experiment, const struct record *const *records,
		     size_t count, struct outcome *outcome);
void outcome_free(struct outcome *outcome);

/* These three return NULL if there is none, or no @result. */
const struct part_result *outcome_part(const struct outcome *outcome, const char *name,
				       enum cores cores);
const struct compare_row *part_row(const struct part_result *result, const char *variant,
				   u64 threads);
/*
 * The baseline with the most threads, up to @most, at which every variant has
 * a ratio; and an interval, if they have one anywhere.
 */
const struct compare_row *part_busiest(const struct part_result *result, u64 most);

static inline const char *part_fact(const struct part_result *result, enum plan_key key)
{
	return plan_fact(result->compared.first, key);
}

/* Whether it is about waits so rare that only the histograms of all its rounds show them. */
bool part_is_about_tail(const struct part *part);

/* This machine's counterpart of a published figure. */
struct counterpart {
	u64 threads; /* that it needs */
	const struct compare_row *row; /* NULL if they were not measured */
	double ratio; /* at the commonest distance; or NaN */
};

struct counterpart figure_here(const struct outcome *outcome, const struct part_result *result,
			       const struct figure *figure);

/* One lock, or several taken together.  NaN where the records do not say. */
struct lock_use {
	double acquires;
	double acquire_spins;
	double release_spins;
	double samples;
	double acquire_ns; /* these three are sums over the samples */
	double queued_ns;
	double release_ns;
};

struct lock_uses {
	struct lock_use all;
	struct lock_use hot;
	struct lock_use cold; /* every partition */
	size_t nr_partitions;
	struct lock_use partitions[SM_MAX_PARTITIONS];
};

/* Where the spins and waits of @point went.  Free it. */
struct lock_uses *point_lock_uses(const struct point *point);

static inline double lock_spins(const struct lock_use *use)
{
	return use->acquire_spins + use->release_spins;
}

#endif
