// SPDX-License-Identifier: GPL-2.0-only
/* Points along an axis, and where their throughput peaks. */
#include "userctl/analysis/point.h"

void series_add(struct series *series, const struct point *point)
{
	size_t at = series->count;

	series->points = room_for_one(series->points, series->count++, sizeof(*point));
	for (; at && series->points[at - 1].x > point->x; at--)
		series->points[at] = series->points[at - 1];
	series->points[at] = *point;
}

void series_find_peak(struct series *series)
{
	const struct point *peak = series->points, *at;

	if (series->count < 2)
		return;
	for_each_point(at, series)
		if (at->ops_per_s.value > peak->ops_per_s.value)
			peak = at;
	series->peak = peak;
	series->peak_clear = true;
	for_each_point(at, series) {
		if (at != peak && !(at->ops_per_s.high < peak->ops_per_s.low))
			series->peak_clear = false;
		if (at > peak && !series->half && at->ops_per_s.value <= peak->ops_per_s.value / 2)
			series->half = at;
	}
}

double series_transfer_ns(const struct series *series)
{
	const struct point *point;

	for_each_point(point, series)
		if (!isnan(point->value[METRIC_TRANSFER]))
			return point->value[METRIC_TRANSFER];
	return NAN;
}

void series_free(struct series *series)
{
	free(series->label);
	free(series->points);
	memset(series, 0, sizeof(*series));
}
