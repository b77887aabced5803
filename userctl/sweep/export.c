// SPDX-License-Identifier: GPL-2.0-only
/* A sweep for programs: CSV and JSON. */
#include "userctl/sweep/schedule.h"

static void csv_row(struct table *table, const struct sweep_result *result,
		    const struct sweep_point *point)
{
	size_t i;

	for (i = 0; i < result->grid.nr_axes; i++)
		table_cell(table, "%s", grid_value(&result->grid, point->at->index, i));
	csv_interval(table, point->at->ops_per_s);
	table_cell(table, "%zu", point->at->nr_records);
	table_cell(table, "%s", point->tipping);
	table_cell(table, "%d", result->emulated);
	metric_cells(table, exported_metrics, point->at, FORMAT_CSV);
	for (i = 1; i < point->count; i++) {
		csv_measure(table, point->at[i].value[METRIC_TRANSFER]);
		csv_interval(table, point->at[i].ops_per_s);
	}
	table_end_row(table);
}

void sweep_print_csv(const struct sweep_result *result)
{
	static const char *const names[] = { "ops_per_s", "low",      "high", "runs",
					     "tipping",	  "emulated", NULL };
	static const char *const others[] = { "ns", "ops_per_s", "low", "high" };
	const struct sweep_point *point;
	struct table table = { 0 };
	size_t i, j;

	for (i = 0; i < result->grid.nr_axes; i++)
		table_cell(&table, "%s", result->grid.axes[i].key);
	heading_cells(&table, names);
	metric_headings(&table, exported_metrics, FORMAT_CSV);
	for (i = 1; i < MAX_DISTANCES; i++)
		for (j = 0; j < ARRAY_SIZE(others); j++)
			table_cell(&table, "distance%zu_%s", i + 1, others[j]);
	table_end_row(&table);
	for_each_sweep_point(point, result) csv_row(&table, result, point);
	table_print(&table, FORMAT_CSV, result->grid.nr_axes, stdout);
}

static json_t *json_value(const struct axis *axis, const char *value)
{
	u64 number;

	if (!axis->numeric)
		return json_text(value);
	if (!sm_parse_decimal(value, 0, &number))
		return json_integer((json_int_t)number);
	return json_measure(strtod(value, NULL));
}

json_t *json_axes(const struct grid *grid)
{
	json_t *axes = json_object();
	const struct axis *axis;
	size_t i;

	for (axis = grid->axes; axis < grid->axes + grid->nr_axes; axis++) {
		json_t *values = json_array();

		for (i = 0; i < axis->count; i++)
			json_push(values, json_value(axis, axis->values[i]));
		json_put(axes, axis->key, values);
	}
	return axes;
}

/* An object whose "at" is the point's value on each axis but @except (or -1). */
static json_t *json_at(const struct grid *grid, size_t index, int except)
{
	json_t *object = json_object(), *at = json_object();
	size_t i;

	for (i = 0; i < grid->nr_axes; i++)
		if ((int)i != except)
			json_put(at, grid->axes[i].key,
				 json_value(&grid->axes[i], grid_value(grid, index, i)));
	json_put(object, "at", at);
	return object;
}

json_t *json_gaps(const struct grid *grid, const struct sweep_gap *gaps, size_t count)
{
	json_t *array = json_array();
	size_t i;

	for (i = 0; i < count; i++) {
		json_t *gap = json_at(grid, gaps[i].index, -1);

		json_put(gap, "reason", json_text(gaps[i].reason));
		json_push(array, gap);
	}
	return array;
}

static json_t *json_point(const struct sweep_result *result, const struct sweep_point *point)
{
	json_t *object = json_at(&result->grid, point->at->index, -1), *modes = json_array();
	const struct point *at;

	json_put_interval(object, "ops_per_s", point->at->ops_per_s);
	json_put_count(object, "runs", point->at->nr_records);
	json_put_metrics(object, exported_metrics, point->at);
	for (at = point->at; at < point->at + point->count; at++) {
		json_t *mode;

		if (isnan(at->value[METRIC_TRANSFER]))
			continue;
		mode = json_object();
		json_put(mode, "transfer_ns", json_measure(at->value[METRIC_TRANSFER]));
		json_put_interval(mode, "ops_per_s", at->ops_per_s);
		json_put_count(mode, "runs", at->nr_records);
		json_push(modes, mode);
	}
	json_put(object, "modes", modes);
	return object;
}

static json_t *json_tipping(const struct sweep_result *result, const struct series *series)
{
	const struct axis *axis = &result->grid.axes[result->x_axis];
	json_t *object = json_at(&result->grid, series->peak->index, (int)result->x_axis);

	json_put(object, "axis", json_text(axis->key));
	json_put(object, "transfer_ns", json_measure(series_transfer_ns(series)));
	json_put(object, "peak", json_value(axis, series->peak->x_text));
	json_put(object, "peak_ops_per_s", json_measure(series->peak->ops_per_s.value));
	json_put(object, "peak_clear", json_boolean(series->peak_clear));
	json_put(object, "half",
		 series->half ? json_value(axis, series->half->x_text) : json_null());
	return object;
}

json_t *sweep_json(const struct sweep_result *result)
{
	json_t *object = json_plan("sweep", result->first, &result->warnings);
	json_t *points = json_array(), *tipping = json_array();
	const struct grid *grid = &result->grid;
	const struct sweep_point *point;
	size_t i;

	for_each_sweep_point(point, result) json_push(points, json_point(result, point));
	for (i = 0; i < result->nr_series; i++)
		if (result->series[i].peak)
			json_push(tipping, json_tipping(result, &result->series[i]));
	json_put(object, "emulated", json_boolean(result->emulated));
	json_put(object, "confidence", json_measure(1 - STATS_ALPHA));
	json_put(object, "axes", json_axes(grid));
	json_put_count(object, "repeats", result->repeats);
	json_put_count(object, "runs", result->runs);
	json_put_count(object, "planned_runs", result->planned_runs);
	json_put(object, "points", points);
	json_put(object, "tipping", tipping);
	json_put(object, "skipped", json_gaps(grid, result->skipped, result->nr_skipped));
	json_put(object, "failed", json_gaps(grid, result->failures, result->nr_failures));
	return object;
}
