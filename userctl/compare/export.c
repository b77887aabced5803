// SPDX-License-Identifier: GPL-2.0-only
/* A comparison for programs: CSV and JSON. */
#include "userctl/compare/compare.h"

void csv_distance_headings(struct table *table)
{
	static const char *const names[] = { "ns", "ratio", "low", "high", "verdict" };
	size_t i, j;

	for (i = 0; i < COMPARE_MAX_DISTANCES; i++)
		for (j = 0; j < ARRAY_SIZE(names); j++)
			table_cell(table, "distance%zu_%s", i + 1, names[j]);
}

void csv_distances(struct table *table, const struct compare_row *row)
{
	const struct compare_distance *at;

	for_each_distance(at, row) {
		if (isnan(at->transfer_ns))
			break;
		csv_measure(table, at->transfer_ns);
		csv_interval(table, at->ratio);
		table_cell(table, "%s", row->baseline ? verdict_names[at->verdict] : "baseline");
	}
}

static void csv_row(struct table *table, const struct compare_result *result,
		    const struct compare_row *row)
{
	csv_measure(table, measure_of(row->point.threads));
	table_cell(table, "%s", row->point.label);
	csv_interval(table, row->ratio);
	table_cell(table, "%s", row->baseline ? verdict_names[row->verdict] : "baseline");
	table_cell(table, "%d", result->emulated);
	table_cell(table, "%d", row->starved);
	table_cell(table, "%d", row->streaks);
	csv_measure(table, row->needed_s);
	csv_measure(table, row->baseline ? (double)row->pairs : NAN);
	csv_measure(table, row->baseline ? (double)row->moved : NAN);
	csv_measure(table, row->baseline ? (double)row->disturbed : NAN);
	csv_measure(table, row->point.ops_per_s.value);
	metric_cells(table, exported_metrics, &row->point, FORMAT_CSV);
	csv_measure(table, row->baseline ? (double)row->placements : NAN);
	table_cell(table, "%d", row->same_code);
	table_cell(table, "%s", row->lock);
	csv_distances(table, row);
	table_end_row(table);
}

void compare_print_csv(const struct compare_result *result)
{
	static const char *const names[] = { "threads",	  "variant",   "ratio",	   "low",
					     "high",	  "verdict",   "emulated", "starved",
					     "streaks",	  "needed_s",  "pairs",	   "moved",
					     "disturbed", "ops_per_s", NULL };
	const struct compare_row *row;
	struct table table = { 0 };

	heading_cells(&table, names);
	metric_headings(&table, exported_metrics, FORMAT_CSV);
	heading_cells(&table, (const char *const[]){ "placements", "same_code", "lock", NULL });
	csv_distance_headings(&table);
	table_end_row(&table);
	for_each_row(row, result)
		csv_row(&table, result, row);
	table_print(&table, FORMAT_CSV, 2, stdout);
}

static json_t *json_modes(const struct compare_row *row)
{
	const struct compare_distance *at;
	json_t *modes = json_array();

	for_each_distance(at, row) {
		json_t *mode;

		if (isnan(at->transfer_ns))
			break;
		mode = json_object();
		json_put(mode, "transfer_ns", json_measure(at->transfer_ns));
		json_put(mode, "ops_per_s", json_measure(at->point.ops_per_s.value));
		if (row->baseline) {
			json_put_interval(mode, "ratio", at->ratio);
			json_put(mode, "verdict", json_text(verdict_names[at->verdict]));
			json_put_count(mode, "pairs", at->pairs);
		}
		json_push(modes, mode);
	}
	return modes;
}

static json_t *json_row(const struct compare_row *row)
{
	char *source = source_line(row->point.record);
	json_t *object = json_object();

	if (*row->lock)
		json_put(object, "lock", json_text(row->lock));
	json_put(object, "variant", json_text(row->point.label));
	json_put_count(object, "index", row->variant);
	json_put_count(object, "threads", row->point.threads);
	if (row->baseline) {
		json_put(object, "baseline", json_text(row->baseline->point.label));
		json_put_interval(object, "ratio", row->ratio);
		json_put(object, "verdict", json_text(verdict_names[row->verdict]));
		json_put(object, "needed_s", json_measure(row->needed_s));
		json_put(object, "starved", json_boolean(row->starved));
		json_put(object, "streaks", json_boolean(row->streaks));
		json_put_count(object, "pairs", row->pairs);
		json_put_count(object, "blocks", row->blocks);
		json_put_count(object, "placements", row->placements);
		json_put(object, "same_code", json_boolean(row->same_code));
		json_put_count(object, "moved", row->moved);
		json_put_count(object, "disturbed", row->disturbed);
	}
	json_put(object, "modes", json_modes(row));
	json_put(object, "round_ms", json_measure(row->round_ms));
	json_put(object, "ops_per_s", json_measure(row->point.ops_per_s.value));
	json_put_metrics(object, exported_metrics, &row->point);
	json_put(object, "source", json_text(source));
	free(source);
	json_put(object, "config", json_facts(&row->point.record->res, SM_CONFIG));
	return object;
}

static enum sm_status status_of(const struct compare_result *result)
{
	const struct compare_row *row;

	if (result->failure)
		return result->failure->res.status;
	if (!result->complete)
		return SM_STATUS_ABORTED;
	for_each_row(row, result)
		if (row->baseline && !row->pairs)
			return SM_STATUS_NO_OVERLAP;
	return SM_STATUS_OK;
}

json_t *compare_json(const struct compare_result *result)
{
	json_t *object = json_plan("compare", result->first, &result->warnings);
	json_t *baselines = json_array(), *comparisons = json_array();
	const struct compare_row *row;

	for_each_row(row, result)
		json_push(row->baseline ? comparisons : baselines, json_row(row));
	if (result->first && *plan_fact(result->first, PLAN_NOTE))
		json_put(object, "note", json_text(plan_fact(result->first, PLAN_NOTE)));
	json_put(object, "status", json_text(sm_status_names[status_of(result)]));
	json_put(object, "emulated", json_boolean(result->emulated));
	json_put(object, "confidence", json_measure(1 - STATS_ALPHA));
	json_put(object, "margin", json_measure(result->margin));
	json_put(object, "budget_s", json_measure(result->budget_s));
	json_put(object, "wall_s", json_measure(result->wall_s));
	json_put(object, "measuring_s", json_measure(result->measuring_s));
	json_put(object, "baselines", baselines);
	json_put(object, "comparisons", comparisons);
	return object;
}
