// SPDX-License-Identifier: GPL-2.0-only
/* An experiment's outcome as JSON and as CSV. */
#include "userctl/experiment/answer.h"
#include "userctl/experiment/conclude.h"
#include "userctl/experiment/print.h"
#include "userctl/output/columns.h"

static const enum metric_id cell_metrics[] = {
	METRIC_OPS_PER_S,     METRIC_CPU_PER_OP,   METRIC_USER_PER_OP,
	METRIC_SYSTEM_PER_OP, METRIC_SPINS_PER_OP, METRIC_SLEEPS_PER_S,
	METRIC_HANDOFFS,      METRIC_MIN_SHARE,	   METRIC_P50,
	METRIC_P99,	      METRIC_P9999,	   METRIC_LONGEST_WAIT,
	METRIC_SLOW_WAITS,    METRIC_IRQS_PER_S,   METRIC_PREEMPTIONS_PER_S,
	METRIC_GAPS_PER_S,    METRIC_NONE,
};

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
	json_put_metrics(object, cell_metrics, point);
	if (part->by_lock)
		json_put(object, "locks", json_locks(point));
	return object;
}

static json_t *json_figure(const struct part_result *result, const struct figure *figure)
{
	json_t *object = json_object();
	u64 threads;
	double here = part_published(result, figure, &threads);

	json_put(object, "hardware", *figure->hardware ? json_text(figure->hardware) : json_null());
	json_put(object, "load", json_text(figure->when));
	json_put(object, "variant", json_text(figure->variant));
	json_put(object, "per_cpu_second", json_boolean(figure->per_cpu_second));
	json_put(object, "ratio", json_measure(figure->ratio));
	json_put(object, "ratio_here", json_measure(here));
	json_put_count(object, "threads_here", threads);
	return object;
}

static void put_sentences(json_t *object, const char *key, struct sm_text *text)
{
	json_put(object, key, text->len ? json_text(sm_text_str(text)) : json_null());
	sm_text_free(text);
}

/* What compare would print, and more. */
static json_t *json_part(const struct part_result *result)
{
	json_t *object = compare_json(&result->compared), *cells = json_array();
	json_t *published = json_array();
	const struct part *part = result->part;
	char *credit = part->source ? source_text(part->source) : NULL;
	struct sm_text verdict = { 0 };
	const struct figure *figure;
	const struct compare_row *row;

	for_each_row(row, &result->compared)
		json_push(cells, json_cell(part, &row->point));
	for (figure = part->figures; figure && figure->variant; figure++)
		json_push(published, json_figure(result, figure));
	conclude_part(result, &verdict);
	json_put(object, "part", json_text(part_fact(result, PLAN_PART)));
	json_put(object, "title", json_text(part_fact(result, PLAN_TITLE)));
	json_put(object, "cells", cells);
	json_put(object, "credit", credit ? json_text(credit) : json_null());
	free(credit);
	json_put(object, "published", published);
	put_sentences(object, "verdict", &verdict);
	return object;
}

json_t *outcome_json(const struct outcome *outcome)
{
	json_t *object = json_object(), *parts = json_array();
	const struct record *first = outcome->first;
	const char *left_out = plan_fact(first, PLAN_LEFT_OUT);
	struct sm_text conclusion = { 0 };
	const struct part_result *result;

	for_each_part(result, outcome)
		json_push(parts, json_part(result));
	conclude_all(outcome, &conclusion);
	json_put(object, "command", json_text("experiment"));
	json_put(object, "experiment", json_text(plan_fact(first, PLAN_EXPERIMENT)));
	json_put(object, "question", json_text(plan_fact(first, PLAN_QUESTION)));
	json_put(object, "machine", json_facts(&first->res, SM_MACHINE));
	json_put_count(object, "cpus", plan_number(first, PLAN_CPUS));
	json_put(object, "emulated", json_boolean(outcome->emulated));
	json_put(object, "complete", json_boolean(outcome->complete));
	json_put(object, "left_out", *left_out ? json_text(left_out) : json_null());
	json_put(object, "parts", parts);
	put_sentences(object, "conclusion", &conclusion);
	json_put(object, "answer", json_text(outcome_answer(outcome).line));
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
		metric_headings(table, cell_metrics, FORMAT_CSV);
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
			metric_cells(table, cell_metrics, &row->point, FORMAT_CSV);
		}
	}
}
