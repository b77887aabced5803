/* SPDX-License-Identifier: GPL-2.0-only */
/* A comparison that is being measured.  choose.c says what comes next, and step.c runs it. */
#ifndef SPINCTL_COMPARE_STEP_H
#define SPINCTL_COMPARE_STEP_H

#include "userctl/compare/pace.h"
#include "userctl/compare/rounds.h"

/* How far one series has come. */
struct progress {
	struct pace pace;
	struct rounds rounds;
	size_t pairs;
	size_t address; /* the next pair's place in each side's order of code addresses */
	u64 spins_per_delay[COMPARE_MAX_VARIANTS]; /* what each had adapted to, or 0 */
	double spent_s;
	bool begun;

	/* From choose_assess(). */
	size_t assessed; /* @pairs, then */
	bool has_interval; /* or cannot get one */
	double need; /* its claim on the time that is left, around 1 */
};

struct contender {
	struct sm_config cfg;
	u64 own; /* the keys that the variant sets itself, and that the plan leaves alone */
	bool warms; /* for a part of each round */
	size_t address; /* of its latest round in this step */
};

struct comparison {
	struct compare_plan plan;
	struct plan steps;
	struct progress *series;
	size_t nr_series;
	double began;
	bool alone; /* it is complete only with its last step */
	u64 dropped; /* a bit for each variant that is broken */
	bool failed; /* it cannot go on */

	/* The step in hand. */
	struct contender *contenders;
	struct records held; /* its records so far, which later rounds may join */
	size_t index; /* of its series */
	size_t variant;
	bool pilot;
};

static inline size_t compare_nr_ratios(const struct compare_plan *plan)
{
	return compare_nr_series(plan) * (plan->nr_variants - 1);
}

/* The length that @plan gives the rounds of @series, or 0. */
double step_fixed_ms(const struct compare_plan *plan, size_t series);

/* These say what is wrong, and return an exit code. */

/* Make the contenders' configs for @series. */
int step_enter(struct comparison *run, size_t series);
/* One round of each variant, which does not count: it warms up, and shows the pace. */
int step_pilots(struct comparison *run);
/* @pairs of them, an even number; but none is begun after @deadline, once there are two. */
int step_pairs(struct comparison *run, size_t pairs, double deadline);
/* Save and keep what is held.  @last marks the comparison as complete. */
void step_finish(struct comparison *run, bool last);

/* Work out how wide the intervals of @series are, if it has grown enough since the last time. */
void choose_assess(const struct comparison *run, struct progress *series);

#endif
