/* SPDX-License-Identifier: GPL-2.0-only */
/* Intervals and verdicts.  Nothing here knows of locks, so it can be tested against a known truth. */
#ifndef SPINCTL_ANALYSIS_STATS_H
#define SPINCTL_ANALYSIS_STATS_H

#include "core/env.h"

/* The chance that an interval misses its truth.  The ratios of one comparison share it. */
#define STATS_ALPHA 0.05
/* The fewest pairs, and the fewest placements, that give a ratio an interval. */
#define STATS_LEAST 6

/* NaN where there is too little to say. */
struct interval {
	double value;
	double low;
	double high;
};

/* The fewest samples that give an interval which misses with a chance of @alpha at most. */
size_t stats_min_samples(double alpha);
/* The median and its interval, for independent samples of any distribution.  Sorts @values. */
struct interval stats_median(double *values, size_t count, double alpha);

/* The value that Student's t exceeds, either way, with a chance of @alpha. */
double stats_student(double alpha, size_t freedom);

/* Two rounds that ran side by side.  Their operations and times are above zero. */
struct round_pair {
	double ops;
	double ns;
	double base_ops;
	double base_ns;
	u64 placement; /* pairs with the same one ran at the same code addresses */
};

/* Into how many blocks of consecutive pairs stats_ratio() pools @count pairs. */
size_t stats_blocks(size_t count);
size_t stats_placements(const struct round_pair *pairs, size_t count);
/*
 * Throughput over the base's: the trimmed mean over blocks of pairs, each block pooled.
 * Pairs are alike if they are close in time, and if they share a placement.  So
 * they are put into blocks in both ways, and the interval covers both results.
 * With fewer than STATS_LEAST placements, it says nothing of the others.
 */
struct interval stats_ratio(const struct round_pair *pairs, size_t count, double alpha);
/* The first side's own throughput, per second: the median of the same blocks. */
struct interval stats_rate(const struct round_pair *pairs, size_t count, double alpha);
/* The same for runs that lie far apart in time, each of which is a block. */
struct interval stats_run_rate(const struct round_pair *runs, size_t count, double alpha);

enum verdict {
	VERDICT_INCONCLUSIVE,
	VERDICT_EQUIVALENT,
	VERDICT_FASTER,
	VERDICT_SLOWER,
	VERDICT_DEPENDS, /* of several ratios whose verdicts differ */
	NR_VERDICTS,
};

extern const char *const verdict_names[NR_VERDICTS];

/* Half of an interval's width, as a fraction of its value. */
double stats_reach(struct interval ratio);
/* @margin is a fraction, such as 0.02.  A winner's estimate lies beyond it. */
enum verdict stats_verdict(struct interval ratio, double margin);
/*
 * About how many times as many pairs would give a verdict, if their ratio held.
 * NaN if unknown; infinite if the placements differ too much for any number to.
 */
double stats_effort(const struct round_pair *pairs, size_t count, double alpha, double margin);

#endif
