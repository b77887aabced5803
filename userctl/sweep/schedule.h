/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of sweep/ share among themselves. */
#ifndef SPINCTL_SWEEP_SCHEDULE_H
#define SPINCTL_SWEEP_SCHEDULE_H

#include "userctl/sweep/sweep.h"

/* A sweep, laid out for this machine. */
struct schedule {
	struct plan plan;
	struct grid grid;
	char *specs[GRID_MAX_AXES];
	struct sm_config base;
	u64 repeats;
	char **skipped; /* by point: why it cannot run, or NULL */
	bool *failed; /* by point */
	bool *done; /* by point * repeats + repeat */
	double *run_s; /* by point: about how long one run takes */
	ssize_t earlier; /* the index of a record that an earlier attempt made, or -1 */
	struct sm_config scratch;

	/* The run in hand. */
	size_t point;
	u64 repeat;
	bool skips_saved;
	bool foreign; /* the earlier attempt was on another machine */
};

/* Says what is wrong, and returns an exit code.  Free *@made in either case. */
int schedule_make(struct schedule **made, struct session *session, const struct sweep_plan *plan,
		  const struct records *records);
void schedule_free(struct schedule *schedule);
bool schedule_due(const struct schedule *schedule, size_t point, u64 repeat);
/* The runs that are still due, and about how long they take. */
size_t schedule_left(const struct schedule *schedule, double *seconds);

/* print.c */
void print_gaps(const struct grid *grid, const struct sweep_gap *gaps, size_t count,
		const char *lead, enum format format);

/* export.c */
void sweep_print_csv(const struct sweep_result *result);
json_t *sweep_json(const struct sweep_result *result);
json_t *json_gaps(const struct grid *grid, const struct sweep_gap *gaps, size_t count);
json_t *json_axes(const struct grid *grid);

#endif
