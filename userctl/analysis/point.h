/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one result model.  A point is the pooled runs of one config, and a series
 * is points along an axis:
 *
 *	struct point point = point_of(label, first_record);
 *
 *	point_add(&point, record);	for each run
 *	point_measure(&point);
 *	... point.value[METRIC_P99] ...
 *	point_free(&point);
 */
#ifndef SPINCTL_ANALYSIS_POINT_H
#define SPINCTL_ANALYSIS_POINT_H

#include "userctl/analysis/facts.h"
#include "userctl/analysis/metric.h"
#include "userctl/analysis/stats.h"

/* It owns only the array @records.  The texts and the records must outlive it. */
struct point {
	const char *label;
	double x; /* its place on an axis: the thread count, unless its maker sets another */
	const char *x_text;
	size_t index; /* its number in the plan that made it */
	const struct record *record; /* for the config and the machine */
	u64 threads; /* may be SM_UNKNOWN */
	const struct record **records; /* the runs that count */
	size_t nr_records;
	struct interval ops_per_s;
	double value[NR_METRICS];
};

/* A point with no runs yet, whose config is that of @record. */
struct point point_of(const char *label, const struct record *record);
/* Passes over a record that has no throughput. */
void point_add(struct point *point, const struct record *record);
/* Work out the throughput, as the median over the runs, and every metric. */
void point_measure(struct point *point);
/* The same, for a plan that has a better estimate of the throughput. */
void point_measure_at(struct point *point, struct interval ops_per_s);
void point_free(struct point *point);

/* Whether some thread got too little of its share for the throughput to be that of all. */
bool point_starved(const struct point *point);

/* The histograms of a point's runs, merged and in the order of their bounds.  Free @rows. */
struct waits {
	struct sm_bucket_row *rows;
	size_t count;
	double samples;
	double longest_ns; /* of the samples */
};

struct waits point_waits(const struct point *point);
/* The wait that @fraction of the samples of @kind did not exceed; NaN if there are none. */
double waits_percentile(const struct waits *waits, enum sm_waits kind, double fraction);

/* Starts zeroed.  It holds copies of points, which stay their makers' to free. */
struct series {
	char *label; /* its own */
	struct point *points; /* in the order of x */
	size_t count;

	/* From series_find_peak(). */
	const struct point *peak;
	bool peak_clear; /* its interval is above every other point's */
	const struct point *half; /* the first after the peak with half of it or less; or NULL */
};

#define for_each_point(point, series) \
	for ((point) = (series)->points; (point) < (series)->points + (series)->count; (point)++)

void series_add(struct series *series, const struct point *point);
/* After the last series_add().  Fewer than two points have no peak. */
void series_find_peak(struct series *series);
/* That of the first of its points that has one, or NaN. */
double series_transfer_ns(const struct series *series);
void series_free(struct series *series);

#endif
