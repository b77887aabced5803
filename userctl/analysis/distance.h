/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The distances at which two CPUs were found, by what a line's transfer cost.  A hypervisor
 * can keep them near for a second and far for the next, and locks rank differently at the two.
 */
#ifndef SPINCTL_ANALYSIS_DISTANCE_H
#define SPINCTL_ANALYSIS_DISTANCE_H

#include "core/env.h"

#define MAX_DISTANCES 3
/* Two transfer costs further apart than this factor were measured between different CPUs. */
#define MOVED_FACTOR 1.5

/* In any one unit.  False if either is NaN. */
static inline bool transfers_differ(double a, double b)
{
	return a > MOVED_FACTOR * b || b > MOVED_FACTOR * a;
}

/* From near to far.  There is at least one, which is NaN if no transfer was timed. */
struct distances {
	double ns[MAX_DISTANCES];
	size_t count;
	size_t commonest;
};

/* Spoils the costs in @ns.  Fewer than @least of them at another distance are stray probes. */
struct distances distances_find(double *ns, size_t count, size_t least);
/* Sets *@index to the one nearest to @ns.  False if @ns cannot be said to be at it. */
bool distances_match(const struct distances *distances, double ns, size_t *index);

#endif
