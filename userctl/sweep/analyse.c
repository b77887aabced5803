// SPDX-License-Identifier: GPL-2.0-only
/* Sorts a sweep's records into points and series, and finds where each series tips. */
#include "userctl/sweep/sweep.h"

/* Fewer runs than this part at another distance are stray probes. */
#define DISTANCE_PART 10

struct run {
	const struct record *record;
	size_t position;
	u64 point;
	u64 repeat;
	size_t rank; /* of its distance: 0 for the commonest between its two CPUs */
	bool stray; /* it was at none of their distances, or moved from one to another */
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
		struct run run = { .record = record,
				   .position = i,
				   .point = plan_number(record, PLAN_POINT),
				   .repeat = plan_number(record, PLAN_REPEAT) };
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

static int by_site(const void *left, const void *right)
{
	const struct record *a = ((const struct run *)left)->record;
	const struct record *b = ((const struct run *)right)->record;

	if (a->res.transfer.from != b->res.transfer.from)
		return a->res.transfer.from < b->res.transfer.from ? -1 : 1;
	if (a->res.transfer.to != b->res.transfer.to)
		return a->res.transfer.to < b->res.transfer.to ? -1 : 1;
	return strcmp(sm_fact(&a->res, SM_CONFIG, "node"), sm_fact(&b->res, SM_CONFIG, "node"));
}

/* Over the whole sweep, so that the points of a series are at one distance. */
static void rank_distances(struct run *runs, size_t count, struct sweep_result *result)
{
	double *ns = xcalloc(count, sizeof(*ns));
	struct run *first, *end, *run;
	size_t known, at;

	qsort(runs, count, sizeof(*runs), by_site);
	for (first = runs; first < runs + count; first = end) {
		struct distances found;

		for (known = 0, end = first; end < runs + count && !by_site(first, end); end++) {
			ns[known] = record_transfer_ns(end->record);
			known += !isnan(ns[known]) && !record_moved(end->record);
		}
		found = distances_find(ns, known, sm_max(known / DISTANCE_PART, 2));
		result->nr_distances = sm_max(result->nr_distances, found.count);
		for (run = first; run < end; run++) {
			run->stray =
				!distances_match(&found, record_transfer_ns(run->record), &at) ||
				record_moved(run->record);
			run->rank = at == found.commonest ? 0 : at + (at < found.commonest);
		}
	}
	free(ns);
}

/* The first of the runs from @run to @end that failed is the point's fate. */
static bool note_failure(const struct run *run, const struct run *end, struct sweep_result *result)
{
	const char *reason;

	while (run < end && !record_failed(run->record))
		run++;
	if (run == end)
		return false;
	reason = sm_fact(&run->record->res, SM_RUN, "reason");
	result->failures[result->nr_failures++] =
		(struct sweep_gap){ run->point,
				    *reason ? reason : sm_status_names[run->record->res.status] };
	return true;
}

/* Fill @ranked from the runs of one point.  Stray ones count only if there are no others. */
static void measure(const struct run *first, const struct run *end, struct sweep_result *result,
		    struct point *ranked)
{
	const struct axis *axis = &result->grid.axes[result->x_axis];
	size_t position = first->point / grid_stride(&result->grid, result->x_axis) % axis->count,
	       i;
	struct point point = point_of("", first->record);
	u64 repeat = SM_UNKNOWN, millionths;
	const struct run *run;
	bool steady = false;

	point.index = first->point;
	point.x_text = axis->values[position];
	point.x = (double)position;
	if (axis->numeric && !sm_parse_decimal(point.x_text, 6, &millionths))
		point.x = (double)millionths / 1e6;
	for (i = 0; i < MAX_DISTANCES; i++)
		ranked[i] = point;
	for (run = first; run < end; run++)
		steady |= record_counts(run->record) && !run->stray;
	for (run = first; run < end; run++) {
		/* A record that was passed on twice counts once. */
		if (!record_counts(run->record) || run->repeat == repeat)
			continue;
		repeat = run->repeat;
		result->runs++;
		if (steady && run->stray)
			result->moved++;
		else
			point_add(&ranked[run->rank], run->record);
	}
	for (i = 0; i < MAX_DISTANCES; i++)
		point_measure(&ranked[i]);
}

/* Which line of the grid @index lies on, along the x axis. */
static size_t line_of(const struct sweep_result *result, size_t index)
{
	size_t stride = grid_stride(&result->grid, result->x_axis);

	return index / stride / result->grid.axes[result->x_axis].count * stride + index % stride;
}

/* There is room for a series at each distance of each line.  One thread is at all distances. */
static void place(const struct point *ranked, struct sweep_result *result)
{
	struct series *series = &result->series[MAX_DISTANCES * line_of(result, ranked->index)];
	struct sweep_point *point = &result->points[result->nr_points];
	bool anywhere = ranked->nr_records && isnan(ranked->value[METRIC_TRANSFER]);
	size_t rank;

	for (rank = 0; rank < MAX_DISTANCES; rank++) {
		if (ranked[rank].nr_records)
			point->at[point->count++] = ranked[rank];
		if (ranked[rank].nr_records || anywhere)
			series_add(&series[rank], ranked[rank].nr_records ? &ranked[rank] : ranked);
	}
	point->tipping = "";
	result->nr_points += !!point->count;
}

/* Keep the series that have a point of their own, and name them. */
static void finish_series(struct sweep_result *result, size_t count)
{
	struct series *series, *kept;
	struct point *point;
	size_t i;

	for (i = 0; i < count; i++) {
		series = &result->series[i];
		if (!series->count || (i % MAX_DISTANCES && isnan(series_transfer_ns(series)))) {
			series_free(series);
			continue;
		}
		kept = &result->series[result->nr_series++];
		*kept = *series;
		kept->label = grid_label(&result->grid, kept->points->index, (int)result->x_axis);
		for_each_point(point, kept)
			point->label = kept->label;
		if (result->grid.axes[result->x_axis].numeric)
			series_find_peak(kept);
	}
}

static int by_line(const void *left, const void *right, void *result)
{
	const struct point *a = ((const struct sweep_point *)left)->at;
	const struct point *b = ((const struct sweep_point *)right)->at;

	if (line_of(result, a->index) != line_of(result, b->index))
		return line_of(result, a->index) < line_of(result, b->index) ? -1 : 1;
	return (a->x > b->x) - (a->x < b->x);
}

static void mark_tipping(struct sweep_result *result, const struct point *at, const char *how)
{
	struct sweep_point *point;

	if (!at)
		return;
	for_each_sweep_point(point, result) if (point->at->records == at->records &&
						!*point->tipping) point->tipping = how;
}

void sweep_analyse(const struct record *const *records, size_t count, struct sweep_result *result)
{
	struct run *runs = xcalloc(count, sizeof(*runs)), *first, *end;
	struct point ranked[MAX_DISTANCES];
	size_t points, i;

	memset(result, 0, sizeof(*result));
	count = gather(records, count, runs, result);
	points = result->grid.nr_points;
	result->failures = xcalloc(points, sizeof(*result->failures));
	result->points = xcalloc(points, sizeof(*result->points));
	result->series = xcalloc(MAX_DISTANCES * points, sizeof(*result->series));
	result->x_axis = choose_x(&result->grid);
	if (!result->emulated)
		rank_distances(runs, count, result);
	qsort(runs, count, sizeof(*runs), by_run);
	for (first = runs; first < runs + count; first = end) {
		for (end = first; end < runs + count && end->point == first->point; end++)
			;
		if (note_failure(first, end, result))
			continue;
		measure(first, end, result, ranked);
		place(ranked, result);
	}
	finish_series(result, MAX_DISTANCES * points);
	for (i = 0; i < result->nr_series; i++) {
		mark_tipping(result, result->series[i].peak, "peak");
		mark_tipping(result, result->series[i].half, "half");
	}
	qsort_r(result->points, result->nr_points, sizeof(*result->points), by_line, result);
	result->planned_runs = (points - sm_min(points, result->nr_skipped + result->nr_failures)) *
			       result->repeats;
	sweep_warn(result);
	free(runs);
}

void sweep_free(struct sweep_result *result)
{
	struct sweep_point *point;

	for_each_sweep_point(point, result) while (point->count)
		point_free(&point->at[--point->count]);
	while (result->nr_series)
		series_free(&result->series[--result->nr_series]);
	free(result->points);
	grid_free(&result->grid);
	free(result->series);
	free(result->skipped);
	free(result->failures);
	sm_facts_free(&result->warnings);
	memset(result, 0, sizeof(*result));
}
