// SPDX-License-Identifier: GPL-2.0-only
/* Sorts transfer costs into distances. */
#include <math.h>

#include "userctl/analysis/distance.h"
#include "userctl/analysis/stats.h"

/* The middle of the most of the sorted @ns that are one distance.  *@members: how many. */
static double densest(const double *ns, size_t count, size_t *members)
{
	size_t best = 0, start, end = 0;

	for (*members = 0, start = 0; start < count; start++) {
		while (end < count && !transfers_differ(ns[start], ns[end]))
			end++;
		if (end - start > *members) {
			*members = end - start;
			best = start;
		}
	}
	return count ? ns[best + *members / 2] : NAN;
}

struct distances distances_find(double *ns, size_t count, size_t least)
{
	struct distances found = { 0 };
	size_t members, left, at, i;

	stats_median(ns, count, STATS_ALPHA);
	while (found.count < MAX_DISTANCES) {
		double middle = densest(ns, count, &members);

		if (found.count && members < least)
			break;
		for (at = found.count; at && found.ns[at - 1] > middle; at--)
			found.ns[at] = found.ns[at - 1];
		found.ns[at] = middle;
		found.commonest += found.count++ && at <= found.commonest;
		for (left = 0, i = 0; i < count; i++)
			if (transfers_differ(ns[i], middle))
				ns[left++] = ns[i];
		count = left;
	}
	return found;
}

bool distances_match(const struct distances *distances, double ns, size_t *index)
{
	size_t i;

	for (*index = distances->commonest, i = 0; i < distances->count; i++)
		if (fabs(log(ns / distances->ns[i])) < fabs(log(ns / distances->ns[*index])))
			*index = i;
	return isnan(ns) ? distances->count == 1 : !transfers_differ(ns, distances->ns[*index]);
}
