// SPDX-License-Identifier: GPL-2.0-only
/* A sweep for people: a page for mail or Markdown, and a plot. */
#include "userctl/sweep/schedule.h"

/* A longer list of what was skipped would bury the result.  JSON has all of it. */
#define MAX_LISTED_REASONS 12
#define MAX_LISTED_POINTS 8

/* The cells of the axes that tell points apart, x last; with no @point, their headings. */
static size_t key_cells(const struct sweep_result *result, const struct point *point,
			struct table *table)
{
	const struct grid *grid = &result->grid;
	size_t count = 1, i;

	for (i = 0; i < grid->nr_axes; i++) {
		if (i == result->x_axis || grid->axes[i].count == 1)
			continue;
		table_cell(table, "%s",
			   point ? grid_value(grid, point->index, i) : grid->axes[i].key);
		count++;
	}
	table_cell(table, "%s", point ? point->x_text : grid->axes[result->x_axis].key);
	return count;
}

/* Of the runs that were made, which in a sweep that was cut short are not those that were planned. */
static void print_key(const enum metric_id *shown, size_t fewest, size_t most, bool distances,
		      enum format format)
{
	struct sm_word range = { "" };

	if (fewest < most)
		snprintf(range.s, sizeof(range.s), "%zu to ", fewest);
	print_gap(format, stdout);
	paragraph(format, stdout, "Each throughput is %s%s%zu run%s%s.%s%s",
		  most > 1 ? "the median of " : "that of ", range.s, most, plural_s(most),
		  most > 1 ? " in shuffled order" : "",
		  most >= stats_min_samples(STATS_ALPHA) ?
			  " With 95% confidence, the true one lies between its low and high." :
			  "",
		  distances ? " " APART_KEY : "");
	print_gap(format, stdout);
	print_metric_key(shown, "", format, stdout);
}

static void print_points(const struct sweep_result *result, enum format format)
{
	const enum metric_id *shown = METRIC_LIST(METRIC_P99, METRIC_MIN_SHARE, METRIC_HANDOFFS);
	bool distances = result->nr_distances > 1, contended = false;
	size_t keys, fewest = SIZE_MAX, most = 0;
	const struct sweep_point *point;
	struct table table = { 0 };
	const struct point *at;

	keys = key_cells(result, NULL, &table) + distances;
	if (distances)
		table_cell(&table, "apart");
	heading_cells(&table, (const char *const[]){ "ops/s", "low", "high", NULL });
	metric_headings(&table, shown, format);
	for_each_sweep_point(point, result)
	{
		for (at = point->at; at < point->at + point->count; at++) {
			table_end_row(&table);
			key_cells(result, at, &table);
			if (distances)
				table_cell(&table, "%s",
					   show_distance(at->value[METRIC_TRANSFER]).s);
			table_cell(&table, "%s", show_rate(at->ops_per_s.value).s);
			table_cell(&table, "%s", show_rate(at->ops_per_s.low).s);
			table_cell(&table, "%s", show_rate(at->ops_per_s.high).s);
			metric_cells(&table, shown, at, format);
			contended |= !isnan(at->value[METRIC_TRANSFER]);
			fewest = sm_min(fewest, at->nr_records);
			most = sm_max(most, at->nr_records);
		}
	}
	print_gap(format, stdout);
	table_print(&table, format, keys, stdout);
	print_key(shown, fewest, most, contended, format);
}

static void print_answers(const struct sweep_result *result, enum format format)
{
	const struct axis *axis = &result->grid.axes[result->x_axis];
	size_t i;

	if (result->emulated)
		paragraph(format, stdout, "This CPU is emulated, so the timings mean nothing.");
	else if (!result->nr_series)
		paragraph(format, stdout, "No combination was measured.");
	for (i = 0; i < result->nr_series && !result->emulated; i++) {
		char *answer = sweep_answer(result, &result->series[i]);

		if (i)
			print_gap(format, stdout);
		paragraph(format, stdout, "%s", answer);
		free(answer);
	}
	if (!strcmp(axis->key, "threads") && axis->count > 1 &&
	    record_number(result->first, SM_MACHINE, "cpus") == 2) {
		print_gap(format, stdout);
		paragraph(format, stdout, "Two CPUs cannot show where a lock stops scaling.");
	}
}

/* The gaps from @first on that share its reason.  Marks them in @listed; returns how many. */
static size_t list_reason(const struct grid *grid, const struct sweep_gap *gaps, size_t count,
			  size_t first, bool *listed, struct sm_text *text)
{
	size_t found = 0, i;

	for (i = first; i < count; i++) {
		char *label;

		if (strcmp(gaps[i].reason, gaps[first].reason) != 0)
			continue;
		listed[i] = true;
		if (++found > MAX_LISTED_POINTS)
			continue;
		label = grid_label(grid, gaps[i].index, -1);
		sm_text_printf(text, "%s%s", found > 1 ? "; " : "", label);
		free(label);
	}
	if (found > MAX_LISTED_POINTS)
		sm_text_printf(text, "; and %zu more", found - MAX_LISTED_POINTS);
	return found;
}

void print_gaps(const struct grid *grid, const struct sweep_gap *gaps, size_t count,
		const char *lead, enum format format)
{
	bool *listed = xcalloc(count, sizeof(*listed));
	size_t reasons = 0, left = count, i;

	for (i = 0; i < count && reasons < MAX_LISTED_REASONS; i++) {
		struct sm_text text = { 0 };

		if (listed[i])
			continue;
		left -= list_reason(grid, gaps, count, i, listed, &text);
		reasons++;
		print_gap(format, stdout);
		paragraph(format, stdout, "%s: %s (%s).", lead, sm_text_str(&text), gaps[i].reason);
		sm_text_free(&text);
	}
	if (left) {
		print_gap(format, stdout);
		paragraph(format, stdout, "%s: %zu more, which --format json lists.", lead, left);
	}
	free(listed);
}

/* Once for each lock that is not one of ours. */
static void print_sources(const struct sweep_result *result, enum format format)
{
	struct sm_facts said = { 0 };
	const struct sweep_point *point;

	for_each_sweep_point(point, result)
	{
		const char *impl = sm_fact(&point->at->record->res, SM_CONFIG, "impl");

		if (!sm_facts_get(&said, impl))
			print_source(impl, point->at->record, format, stdout);
		sm_facts_add(&said, impl, "%s", "");
	}
	sm_facts_free(&said);
}

static void print_page(const struct sweep_result *result, enum format format)
{
	const struct grid *grid = &result->grid;
	size_t i;

	print_answers(result, format);
	print_gaps(grid, result->failures, result->nr_failures, "Failed", format);
	if (result->nr_points)
		print_points(result, format);
	print_gaps(grid, result->skipped, result->nr_skipped, "Skipped", format);
	print_warnings(&result->warnings, format, stdout);
	print_gap(format, stdout);
	print_origin_and_build(result->first, format, stdout);
	for (i = 0; i < grid->nr_axes; i++)
		if (grid->axes[i].count == 1 && i != result->x_axis)
			paragraph(format, stdout, "Throughout: %s=%s", grid->axes[i].key,
				  grid->axes[i].values[0]);
	print_sources(result, format);
	print_command(result->first, format, stdout);
}

void sweep_print(const struct sweep_result *result, enum format format)
{
	if (format == FORMAT_JSON)
		json_print(sweep_json(result));
	else if (format == FORMAT_CSV)
		sweep_print_csv(result);
	else if (result->first)
		print_page(result, format);
}

bool sweep_plot(const struct sweep_result *result, enum metric_id metric, struct plot *plot)
{
	const struct axis *axis = &result->grid.axes[result->x_axis];
	struct chart chart = { .origin = result->first,
			       .x_label = axis->key,
			       .categories = !axis->numeric };
	size_t i;

	for (i = 0; i < result->nr_series; i++) {
		struct series line = result->series[i];
		double ns = result->nr_distances > 1 ? series_transfer_ns(&line) : NAN;

		line.label = isnan(ns) ? xasprintf("%s", line.label) :
					 xasprintf("%s%sCPUs %s apart", line.label,
						   *line.label ? ", " : "", show_distance(ns).s);
		chart_series(&chart, &line, metric, i);
		free(line.label);
	}
	return chart_draw(&chart, plot);
}
