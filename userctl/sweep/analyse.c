// SPDX-License-Identifier: GPL-2.0-only
/* Sorts a sweep's records into points and series, and finds where each series tips. */
#include "userctl/sweep/sweep.h"

struct run {
	const struct record *record;
	size_t position;
	u64 point;
	u64 repeat;
};

static bool read_grid(const struct record *record, struct grid *grid)
{
	struct sm_error err;
	size_t i;

	for (i = 0; i < GRID_MAX_AXES && *grid_spec(record, i); i++) {
		if (grid_add(grid, grid_spec(record, i), &err)) {
			grid_free(grid);
			return false;
		}
	}
	return i;
}

static bool same_grid(const struct record *a, const struct record *b)
{
	size_t i;

	for (i = 0; i < GRID_MAX_AXES; i++)
		if (strcmp(grid_spec(a, i), grid_spec(b, i)) != 0)
			return false;
	return true;
}

static size_t choose_x(const struct grid *grid)
{
	int threads = grid_find(grid, "threads");
	size_t i;

	if (threads >= 0 && grid->axes[threads].count > 1)
		return threads;
	for (i = grid->nr_axes; i--;)
		if (grid->axes[i].count > 1 && grid->axes[i].numeric)
			return i;
	for (i = grid->nr_axes; i--;)
		if (grid->axes[i].count > 1)
			return i;
	return 0;
}

static int by_index(const void *left, const void *right)
{
	const struct sweep_gap *a = left, *b = right;

	return (a->index > b->index) - (a->index < b->index);
}

static void read_skipped(const struct record *record, struct sweep_result *result)
{
	size_t points = result->grid.nr_points, reason;
	bool *seen = xcalloc(points, sizeof(*seen));

	result->skipped = xcalloc(points, sizeof(*result->skipped));
	for (reason = 1; reason <= SWEEP_MAX_SKIP_REASONS; reason++) {
		struct sm_word number = sm_decimal(reason, 0);
		char *list, *rest, *item;
		u64 point;

		rest = list = xasprintf("%s", plan_member(record, PLAN_SKIP, number.s));
		while ((item = strsep(&rest, ","))) {
			if (sm_parse_decimal(item, 0, &point) || point >= points || seen[point])
				continue;
			seen[point] = true;
			result->skipped[result->nr_skipped++] =
				(struct sweep_gap){ point,
						    plan_member(record, PLAN_WHY, number.s) };
		}
		free(list);
	}
	qsort(result->skipped, result->nr_skipped, sizeof(*result->skipped), by_index);
	free(seen);
}

static size_t gather(const struct record *const *records, size_t count, struct run *runs,
		     struct sweep_result *result)
{
	const struct record *skips = NULL;
	size_t found = 0, i;

	for (i = 0; i < count; i++) {
		const struct record *record = records[i];
		struct run run = { record, i, plan_number(record, PLAN_POINT),
				   plan_number(record, PLAN_REPEAT) };
		u64 repeats = plan_number(record, PLAN_REPEATS);

		if (strcmp(plan_kind(record), "sweep") != 0)
			continue;
		if (!result->first && read_grid(record, &result->grid))
			result->first = record;
		if (!result->first || !same_grid(record, result->first) ||
		    run.point >= result->grid.nr_points || run.repeat >= SWEEP_MAX_REPEATS)
			continue;
		if (repeats <= SWEEP_MAX_REPEATS)
			result->repeats = sm_max(result->repeats, repeats);
		if (*plan_member(record, PLAN_SKIP, "1"))
			skips = record;
		result->emulated |= record_emulated(record);
		runs[found++] = run;
	}
	if (skips)
		read_skipped(skips, result);
	return found;
}

static int by_run(const void *left, const void *right)
{
	const struct run *a = left, *b = right;

	if (a->point != b->point)
		return a->point < b->point ? -1 : 1;
	if (a->repeat != b->repeat)
		return a->repeat < b->repeat ? -1 : 1;
	return (a->position > b->position) - (a->position < b->position);
}

/* From the runs of one point.  False if it has no throughput to show. */
static bool measure(const struct run *run, const struct run *end, struct sweep_result *result,
		    struct point *point)
{
	u64 repeat = SM_UNKNOWN;

	*point = point_of("", run->record);
	point->index = run->point;
	for (; run < end && !record_failed(run->record); run++) {
		/* A record that was passed on twice counts once. */
		if (record_counts(run->record) && run->repeat != repeat) {
			point_add(point, run->record);
			repeat = run->repeat;
		}
	}
	if (run < end) {
		const char *reason = sm_fact(&run->record->res, SM_RUN, "reason");

		result->failures[result->nr_failures++] = (struct sweep_gap){
			run->point, *reason ? reason : sm_status_names[run->record->res.status]
		};
		point_free(point);
	}
	point_measure(point);
	result->runs += point->nr_records;
	return point->nr_records;
}

/* Put @point on the x axis, in its series.  There is room for every series of the grid. */
static void place(struct point *point, struct sweep_result *result)
{
	const struct axis *axis = &result->grid.axes[result->x_axis];
	size_t stride = grid_stride(&result->grid, result->x_axis), index = point->index;
	size_t position = index / stride % axis->count;
	struct series *series =
		&result->series[index / stride / axis->count * stride + index % stride];
	u64 millionths;

	if (!series->label)
		series->label = grid_label(&result->grid, index, (int)result->x_axis);
	point->label = series->label;
	point->x_text = axis->values[position];
	point->x = (double)position;
	if (axis->numeric && !sm_parse_decimal(point->x_text, 6, &millionths))
		point->x = (double)millionths / 1e6;
	series_add(series, point);
	result->nr_points++;
}

static void warn(struct sweep_result *result)
{
	size_t starved = 0, few = 0, disturbed = 0, moved = 0, i, j;
	size_t least = stats_min_samples(STATS_ALPHA);
	struct sm_facts *warnings = &result->warnings;
	const struct point *point;

	if (result->runs < result->planned_runs)
		warn_more(warnings, "incomplete", "Only %zu of %zu runs were made.", result->runs,
			  result->planned_runs);
	for (i = 0; i < result->nr_series; i++) {
		for_each_point(point, &result->series[i]) {
			warn_as_record(warnings, point->record);
			starved += point_starved(point);
			few += point->nr_records < least;
			for (j = 0; j < point->nr_records; j++) {
				disturbed += record_has_warning(point->records[j], "disturbed");
				moved += record_has_warning(point->records[j], "moved");
			}
		}
	}
	if (few)
		warn_more(warnings, "few_runs", "An interval needs %zu runs of a combination.",
			  least);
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
	if (moved)
		warn_more(warnings, "moved", "In %zu of %zu runs the CPUs were moved.", moved,
			  result->runs);
}

void sweep_analyse(const struct record *const *records, size_t count, struct sweep_result *result)
{
	struct run *runs = xcalloc(count, sizeof(*runs));
	size_t start, end, points, i;
	struct point point;

	memset(result, 0, sizeof(*result));
	count = gather(records, count, runs, result);
	points = result->grid.nr_points;
	result->failures = xcalloc(points, sizeof(*result->failures));
	result->series = xcalloc(points, sizeof(*result->series));
	result->x_axis = choose_x(&result->grid);
	qsort(runs, count, sizeof(*runs), by_run);
	for (start = 0; start < count; start = end) {
		for (end = start; end < count && runs[end].point == runs[start].point; end++)
			;
		if (measure(&runs[start], &runs[end], result, &point))
			place(&point, result);
	}
	for (i = 0; i < points; i++) {
		if (result->grid.axes[result->x_axis].numeric)
			series_find_peak(&result->series[i]);
		if (result->series[i].count)
			result->series[result->nr_series++] = result->series[i];
	}
	result->planned_runs = (points - sm_min(points, result->nr_skipped + result->nr_failures)) *
			       result->repeats;
	warn(result);
	free(runs);
}

void sweep_free(struct sweep_result *result)
{
	struct point *point;

	while (result->nr_series--) {
		for_each_point(point, &result->series[result->nr_series])
			point_free(point);
		series_free(&result->series[result->nr_series]);
	}
	grid_free(&result->grid);
	free(result->series);
	free(result->skipped);
	free(result->failures);
	sm_facts_free(&result->warnings);
	memset(result, 0, sizeof(*result));
}
