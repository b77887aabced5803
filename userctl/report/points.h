/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts points into a section's tables and charts, whatever plan made them. */
#ifndef SPINCTL_REPORT_POINTS_H
#define SPINCTL_REPORT_POINTS_H

#include "userctl/report/section.h"

/* One writer's points.  Starts zeroed, but for the first group. */
struct points {
	const struct writer *writer;
	const enum metric_id *details; /* NULL: the usual ones */
	bool categories; /* the x axis is not numeric */
	bool waits; /* draw the distribution of the waits */

	struct series series[CHART_MAX_LINES]; /* by their place in the table, for their colours */
	size_t left_out;
};

/*
 * Give @point a row in both tables, and return its row in the first, for the
 * caller to fill.  Its records must last until points_end().
 */
struct html_row *points_add(struct points *points, const char *name, const struct point *point);
/* Add the charts that say more than the tables do, and free @points. */
void points_end(struct points *points);

/* Its throughput, with the interval in small print. */
void write_rate(struct sm_text *out, const struct point *point);
/* "impl=cas think_ns=100": the settings that all of @records share.  Free it. */
char *settings_of(const struct record *const *records, size_t count);

#endif
