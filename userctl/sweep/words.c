// SPDX-License-Identifier: GPL-2.0-only
/* What a sweep shows, and what could mislead in it, as sentences. */
#include "userctl/sweep/sweep.h"

static void put_point(struct sm_text *out, const char *key, const struct point *point)
{
	if (!strcmp(key, "threads"))
		sm_text_printf(out, "%s thread%s", point->x_text, plural_s(point->threads));
	else
		sm_text_printf(out, "%s=%s", key, point->x_text);
}

static void put_extremes(struct sm_text *out, const char *key, const struct series *series)
{
	const struct point *best = series->points, *worst = best, *point;

	for_each_point(point, series) {
		best = point->ops_per_s.value > best->ops_per_s.value ? point : best;
		worst = point->ops_per_s.value <= worst->ops_per_s.value ? point : worst;
	}
	sm_text_printf(out, "is %s operations a second with ", show_rate(best->ops_per_s.value).s);
	put_point(out, key, best);
	if (worst == best)
		return;
	sm_text_printf(out, ", %s %s with ", series->count > 2 ? "at best, and at worst" : "and",
		       show_rate(worst->ops_per_s.value).s);
	put_point(out, key, worst);
}

static void put_peak(struct sm_text *out, const char *key, const struct series *series)
{
	const struct point *last = &series->points[series->count - 1];

	sm_text_printf(out, "%s highest with ", series->peak_clear ? "is" : "seems");
	put_point(out, key, series->peak);
	sm_text_printf(out, ", at %s operations a second",
		       show_rate(series->peak->ops_per_s.value).s);
	if (series->peak == last) {
		sm_text_puts(out, ", which is as far as the sweep went");
		return;
	}
	sm_text_puts(out, series->half ? ", and has fallen to half or less with " :
					 ", and is still over half of that with ");
	put_point(out, key, series->half ?: last);
}

char *sweep_answer(const struct sweep_result *result, const struct series *series)
{
	const char *key = result->grid.axes[result->x_axis].key;
	double ns = series_transfer_ns(series);
	struct sm_text text = { 0 };
	const struct point *point;

	/* An axis such as cpus has a distance for each of its values. */
	for_each_point(point, series)
		if (transfers_differ(point->value[METRIC_TRANSFER], ns))
			ns = NAN;
	if (*series->label)
		sm_text_printf(&text, "With %s, ", series->label);
	if (!isnan(ns) && !result->emulated)
		sm_text_printf(&text, "%s the first two CPUs are %.0f ns apart, ",
			       text.len ? "while" : "While", ns);
	sm_text_puts(&text, text.len ? "throughput " : "Throughput ");
	if (series->peak && series->count > 2)
		put_peak(&text, key, series);
	else
		put_extremes(&text, key, series);
	sm_text_puts(&text, ".");
	return finish_text(&text);
}

void sweep_warn(struct sweep_result *result)
{
	size_t least = stats_min_samples(STATS_ALPHA), starved = 0, few = 0, disturbed = 0, i, j;
	struct sm_facts *warnings = &result->warnings;
	const struct sweep_point *point;

	if (result->runs < result->planned_runs)
		warn_more(warnings, "incomplete", "Only %zu of %zu runs were made.", result->runs,
			  result->planned_runs);
	for_each_sweep_point(point, result)
	{
		warn_as_record(warnings, point->at->record);
		starved += point_starved(point->at);
		few += point->at->nr_records < least;
		for (i = 0; i < point->count; i++)
			for (j = 0; j < point->at[i].nr_records; j++)
				disturbed += record_disturbed(point->at[i].records[j]);
	}
	if (few)
		warn_more(warnings, "few_runs",
			  "An interval needs %zu runs of a combination%s; --repeats gives more.",
			  least, result->nr_distances > 1 ? " at one distance" : "");
	if (result->emulated)
		return;
	if (starved)
		warn_more(
			warnings, "starved",
			"In %zu of %zu combinations a thread was starved (see min share), so the throughput is that of fewer threads.",
			starved, result->nr_points);
	if (disturbed)
		warn_more(warnings, "disturbed",
			  "In %zu of %zu runs a thread lost its CPU for a while.", disturbed,
			  result->runs);
	if (result->nr_distances > 1)
		warn_of_distances(warnings);
	if (result->moved)
		warn_more(warnings, "moved",
			  "%zu of %zu runs are left out, since the CPUs were moved during them.",
			  result->moved, result->runs);
}
