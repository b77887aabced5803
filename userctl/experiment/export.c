// SPDX-License-Identifier: GPL-2.0-only
/* An experiment's outcome as JSON and as CSV. */
#include "userctl/experiment/print.h"
#include "userctl/output/columns.h"

#define LISTED(NAME, ...) METRIC_##NAME,
static const enum metric_id all_metrics[] = { METRICS(LISTED) METRIC_NONE };

static json_t *text_or_null(const char *text)
{
	return text && *text ? json_text(text) : json_null();
}

static json_t *json_lock(const struct lock_use *use, size_t id, bool hot)
{
	json_t *object = json_object();

	json_put_count(object, "id", id);
	json_put(object, "hot", json_boolean(hot));
	json_put(object, "acquires", json_measure(use->acquires));
	json_put(object, "acquire_spins", json_measure(use->acquire_spins));
	json_put(object, "release_spins", json_measure(use->release_spins));
	json_put(object, "acquire_ns", json_measure(use->acquire_ns / use->samples));
	json_put(object, "queued_ns", json_measure(use->queued_ns / use->samples));
	json_put(object, "release_ns", json_measure(use->release_ns / use->samples));
	return object;
}

static json_t *json_locks(const struct point *point)
{
	struct lock_uses *uses = point_lock_uses(point);
	json_t *locks = json_array();
	size_t i;

	for (i = 0; i < uses->nr_partitions; i++)
		json_push(locks, json_lock(&uses->partitions[i], i, false));
	json_push(locks, json_lock(&uses->hot, i, true));
	free(uses);
	return locks;
}

static json_t *json_cell(const struct part *part, const struct point *point)
{
	json_t *object = json_object();

	json_put(object, "variant", json_text(point->label));
	json_put_count(object, "threads", point->threads);
	json_put_metrics(object, all_metrics, point);
	if (part->by_lock)
		json_put(object, "locks", json_locks(point));
	return object;
}

static json_t *json_figure(const struct figure *figure, struct counterpart here)
{
	json_t *object = json_object();

	json_put(object, "hardware", text_or_null(figure->hardware));
	json_put(object, "load", json_text(figure->when));
	json_put(object, "variant", json_text(figure->variant));
	json_put(object, "per_cpu_second", json_boolean(figure->per_cpu_second));
	json_put(object, "ratio", json_measure(figure->ratio));
	json_put(object, "ratio_here", json_measure(here.ratio));
	json_put_count(object, "threads_here", here.threads);
	return object;
}

/* What compare would print, and more. */
static json_t *json_part(const struct outcome *outcome, const struct part_result *result)
{
	json_t *object = compare_json(&result->compared), *cells = json_array();
	json_t *published = json_array();
	const struct part *part = result->part;
	struct sm_text verdict = { 0 };
	const struct figure *figure;
	const struct compare_row *row;

	for_each_row(row, &result->compared) {
		char *sentences = part_verdict(result, row);

		json_push(cells, json_cell(part, &row->point));
		if (sentences)
			sm_text_printf(&verdict, "%s%s", verdict.len ? " " : "", sentences);
		free(sentences);
	}
	for (figure = part->figures; figure && figure->variant; figure++)
		json_push(published, json_figure(figure, figure_here(outcome, result, figure)));
	json_put(object, "part", json_text(part_fact(result, PLAN_PART)));
	json_put(object, "title", json_text(part_fact(result, PLAN_TITLE)));
	json_put(object, "cells", cells);
	json_put(object, "credit", text_or_null(part->credit));
	json_put(object, "published", published);
	json_put(object, "verdict", text_or_null(verdict.data));
	sm_text_free(&verdict);
	return object;
}

json_t *outcome_json(const struct outcome *outcome)
{
	json_t *object = json_object(), *parts = json_array();
	const struct record *first = outcome->first;
	struct answer answer = outcome_answer(outcome);
	char *conclusion = xasprintf("%s%s%s", sm_text_str(&answer.text),
				     answer.remarks.len ? " " : "", sm_text_str(&answer.remarks));
	const struct part_result *result;

	for_each_part(result, outcome)
		json_push(parts, json_part(outcome, result));
	json_put(object, "command", json_text("experiment"));
	json_put(object, "experiment", json_text(plan_fact(first, PLAN_EXPERIMENT)));
	json_put(object, "question", json_text(outcome_question(outcome)));
	json_put(object, "machine", json_facts(&first->res, SM_MACHINE));
	json_put_count(object, "cpus", plan_number(first, PLAN_CPUS));
	json_put(object, "emulated", json_boolean(outcome->emulated));
	json_put(object, "complete", json_boolean(outcome->complete));
	json_put(object, "left_out", text_or_null(plan_fact(first, PLAN_LEFT_OUT)));
	json_put(object, "parts", parts);
	json_put(object, "conclusion",
		 text_or_null(answer.threads && outcome->complete ? conclusion : NULL));
	json_put(object, "answer", json_text(sm_text_str(&answer.text)));
	free(conclusion);
	answer_free(&answer);
	return object;
}

void outcome_csv(const struct outcome *outcome, struct table *table)
{
	static const char *const heading[] = { "experiment", "part",	"variant", "verdict",
					       "emulated",   "threads", "ratio",   "low",
					       "high",	     NULL };
	const struct part_result *result;
	const struct compare_row *row;

	if (!table->count) {
		heading_cells(table, heading);
		metric_headings(table, all_metrics, FORMAT_CSV);
		csv_distance_headings(table);
	}
	for_each_part(result, outcome) {
		for_each_row(row, &result->compared) {
			table_end_row(table);
			table_cell(table, "%s", part_fact(result, PLAN_EXPERIMENT));
			table_cell(table, "%s", part_fact(result, PLAN_PART));
			table_cell(table, "%s", row->point.label);
			table_cell(table, "%s",
				   row->baseline ? verdict_names[row->verdict] : "baseline");
			table_cell(table, "%d", result->compared.emulated);
			csv_measure(table, measure_of(row->point.threads));
			csv_measure(table, row->ratio.value);
			csv_measure(table, row->ratio.low);
			csv_measure(table, row->ratio.high);
			metric_cells(table, all_metrics, &row->point, FORMAT_CSV);
			csv_distances(table, row);
		}
	}
}
