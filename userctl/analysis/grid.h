/* SPDX-License-Identifier: GPL-2.0-only */
/* Parameters with lists of values, and the points of their cross product. */
#ifndef SPINCTL_ANALYSIS_GRID_H
#define SPINCTL_ANALYSIS_GRID_H

#include "userctl/record/plan_facts.h"

#define GRID_MAX_AXES 8
#define GRID_MAX_POINTS 10000

struct axis {
	char *key;
	char **values;
	size_t count;
	bool numeric; /* every value is a number */
};

/* The cross product of its axes.  Starts zeroed.  A point's index counts through the last axis fastest. */
struct grid {
	struct axis axes[GRID_MAX_AXES];
	size_t nr_axes;
	size_t nr_points;
};

/* Add the axis "KEY=V1,V2...".  Checks the form and the limits, but not what the values mean. */
int grid_add(struct grid *grid, const char *spec, struct sm_error *err);
/* Refuse values that no machine could run, and repeated ones. */
int grid_check(const struct grid *grid, struct sm_error *err);
void grid_free(struct grid *grid);
/* The value of axis number @axis at the point @index. */
const char *grid_value(const struct grid *grid, size_t index, size_t axis);
/* The index of the axis @key, or -1. */
int grid_find(const struct grid *grid, const char *key);
/* How far apart two points are that are neighbours on @axis. */
size_t grid_stride(const struct grid *grid, size_t axis);
/* "impl=cas threads=2", from the axes that vary but @except (or -1).  Free it. */
char *grid_label(const struct grid *grid, size_t index, int except);
/* Set the point's values in @cfg.  0, or -EINVAL with the reason in @err. */
int grid_apply(const struct grid *grid, size_t index, struct sm_config *cfg, struct sm_error *err);
/* Axis number @axis of the sweep that made @record, as grid_add() takes it; or "". */
const char *grid_spec(const struct record *record, size_t axis);

/* Without blanks at either end, in place. */
char *trim_blanks(char *text);

#endif
