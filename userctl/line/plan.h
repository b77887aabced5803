/* SPDX-License-Identifier: GPL-2.0-only */
/* The plan of spinctl line: c2c's, with a run for each cell.  Each function returns an exit code. */
#ifndef SPINCTL_LINE_PLAN_H
#define SPINCTL_LINE_PLAN_H

#include "userctl/c2c/plan.h"

struct line_plan {
	struct c2c_plan runs; /* its seconds and rounds are 0 unless they were asked for */
	u32 asked_states; /* a bit for each */
	const char *refused[SM_NR_STATES]; /* why this machine cannot make a state, or NULL */
};

/* Every cell, with the parameters that are given in @cfg. */
void line_plan_init(struct line_plan *plan, const struct sm_config *cfg);
/* The same, by line's flags. */
int line_plan_request(struct line_plan *plan, const struct options *opts);
/* Choose pairs among the session's CPUs, drop what they cannot do, and fit the rest to the time. */
int line_plan_settle(struct line_plan *plan, const struct session *session);

/*
 * Measure every cell for one pair of each relation, for at most about @seconds
 * and in at most @most_runs, printing nothing, and append the records to @out.
 */
int line_within(struct session *session, double seconds, size_t most_runs, u64 seed,
		struct records *out);

#endif
