// SPDX-License-Identifier: GPL-2.0-only
/* Comparisons, and the experiments that are made of them. */
#include "userctl/experiment/answer.h"
#include "userctl/output/origin.h"
#include "userctl/output/words.h"
#include "userctl/report/parts.h"
#include "userctl/report/points.h"

/* Rows stand side by side only if their code was made from the same.  Free it. */
static char *name_of(const struct compare_row *row)
{
	char *source = source_line(row->point.record);
	char *name = xasprintf("%s%s%s%s%s%s", row->lock, *row->lock ? ": " : "", row->point.label,
			       *source ? " (" : "", source, *source ? ")" : "");

	free(source);
	return name;
}

static void write_verdict(struct sm_text *out, const struct compare_result *result,
			  const struct compare_row *row)
{
	if (result->emulated) {
		html(out, "<small>no verdict</small>");
		return;
	}
	html(out, "<span class=\"pill %s\">%s</span>", verdict_names[row->verdict],
	     compare_verdict(result, row).s);
	if (isfinite(row->ratio.value))
		html(out, " <b>%sx</b>", show_ratio(row->ratio.value).s);
	if (isfinite(row->ratio.low))
		html(out, " <small>%s to %s</small>", show_ratio(row->ratio.low).s,
		     show_ratio(row->ratio.high).s);
	else
		html(out, " <small>%zu pair%s, no interval</small>", row->pairs,
		     plural_s(row->pairs));
	if (row->same_code)
		html(out, " <small>same machine code</small>");
}

static struct sheet_row *add_row(struct points *points, const struct compare_result *result,
				 const struct compare_row *row)
{
	struct sheet *table = &points->visit->section->table;
	char *name = name_of(row);
	struct sheet_row *place;
	struct sm_text *entry;

	table->name_heading = "variant";
	table->x_heading = "threads";
	table->by_x = !*row->lock;
	place = points_add(points, name, &row->point);
	entry = visit_entry(points->visit, place);
	if (row->baseline)
		write_verdict(entry, result, row);
	else
		write_rate(entry, &row->point);
	if (row->baseline && !result->emulated && row->verdict == VERDICT_INCONCLUSIVE &&
	    isfinite(row->needed_s))
		html(entry, " <small>a verdict takes about %s</small>",
		     show_seconds(row->needed_s).s);
	free(name);
	return place;
}

static void add_notes(const struct visit *visit, const struct compare_result *result)
{
	static const enum plan_key sentences[] = { PLAN_LEFT_OUT, PLAN_NOTE };
	size_t i;

	visit_warnings(visit, &result->warnings);
	for (i = 0; i < ARRAY_SIZE(sentences); i++)
		if (result->first && *plan_fact(result->first, sentences[i]))
			html(visit_item(visit, &visit->section->notes), "%s",
			     plan_fact(result->first, sentences[i]));
	if (result->margin != COMPARE_MARGIN)
		html(visit_item(visit, &visit->section->notes), "the margin is %s",
		     show_share(result->margin).s);
}

/* The settings that all of its rows share.  Free them. */
static char *shared_settings(const struct compare_result *result)
{
	const struct record **records = xcalloc(result->nr_rows, sizeof(*records));
	char *settings;
	size_t i;

	for (i = 0; i < result->nr_rows; i++)
		records[i] = result->rows[i].point.record;
	settings = settings_of(records, result->nr_rows);
	free(records);
	return settings;
}

static bool is_same_variant(const struct compare_row *a, const struct compare_row *b)
{
	return a->variant == b->variant && !strcmp(a->lock, b->lock);
}

/* Nothing unless @row is its variant's first.  The verdict shown is that at the most threads. */
static void answer_variant(const struct visit *visit, const struct compare_result *result,
			   const struct compare_row *row, const char *settings)
{
	const struct compare_row *other, *top = row;
	char *name, *question, *trend;
	struct sm_text *entry;

	for_each_row(other, result) {
		if (other < row && is_same_variant(other, row))
			return;
		if (is_same_variant(other, row) && other->baseline && other->point.x > top->point.x)
			top = other;
	}
	name = name_of(row);
	question = xasprintf("%s against %s", name, row->baseline->point.label);
	trend = result->emulated ? NULL : compare_trend(result, row);
	entry = visit_answer(visit, question, settings);
	write_verdict(entry, result, top);
	html(entry, " <small>with %s thread%s%s%s</small>", top->point.x_text,
	     plural_s(top->point.threads), trend ? "; " : "", trend ? trend : "");
	free(trend);
	free(question);
	free(name);
}

void add_comparison(struct contents *contents, const struct batch *batch)
{
	struct visit visit;
	struct points points = { &visit, .waits = true };
	const struct compare_row *row;
	struct compare_result result;
	char *settings, *source, *key;
	const char *baseline;

	compare_analyse(batch->records, batch->count, &result);
	baseline = result.nr_rows ? result.rows->point.label : "?";
	source = source_line(result.nr_rows ? result.rows->point.record : batch->records[0]);
	settings = shared_settings(&result);
	key = xasprintf("%s\n%s\n%s", baseline, source, settings);
	if (visit_begin(&visit, contents, batch, NULL, key)) {
		visit_title(&visit, "Compared with ", baseline, settings);
		for_each_row(row, &result) {
			add_row(&points, &result, row);
			if (row->baseline)
				answer_variant(&visit, &result, row, settings);
		}
		points_end(&points);
		add_notes(&visit, &result);
		visit_origin(&visit, batch->records[0]);
	}
	free(key);
	free(settings);
	free(source);
	compare_free(&result);
}

/* Only a figure for so many threads is of a load like ours.  The others are of whole servers. */
static void add_published(struct section *section, struct sheet_row *place, const struct part *part,
			  const struct compare_row *row)
{
	const struct figure *figure;

	for (figure = part->figures; figure && figure->variant && !place->remark.len; figure++) {
		if (figure->threads != row->point.threads ||
		    strcmp(figure->variant, row->point.label) != 0)
			continue;
		html(&place->remark, "%sx <small>%s, %s</small>", show_ratio(figure->ratio).s,
		     figure->hardware, figure->when);
		section->table.remark_heading = "published";
		if (!section->source.len)
			html(&section->source, "%s", part->credit);
	}
}

static void add_part(const struct visit *parent, const struct part_result *result)
{
	const char *title =
		result->part->title ? result->part->title : part_fact(result, PLAN_TITLE);
	char *settings = shared_settings(&result->compared);
	char *key = xasprintf("%s\n%s", part_fact(result, PLAN_PART), settings);
	struct visit visit;
	struct points points = { &visit, result->part->details,
				 .waits = part_is_about_tail(result->part) };
	const struct compare_row *row;

	if (visit_begin(&visit, parent->contents, parent->batch, parent->section, key)) {
		visit_title(&visit, "", title, settings);
		for_each_row(row, &result->compared)
			add_published(visit.section, add_row(&points, &result->compared, row),
				      result->part, row);
		points_end(&points);
		add_notes(&visit, &result->compared);
	}
	free(key);
	free(settings);
}

void add_experiment(struct contents *contents, const struct batch *batch)
{
	const char *name = plan_fact(batch->records[0], PLAN_EXPERIMENT);
	const struct experiment *experiment = experiment_find(name);
	const char *question = experiment ? experiment->short_question : name;
	const struct part_result *result;
	struct outcome outcome;
	struct answer answer;
	struct sm_text *entry;
	struct visit visit;

	if (!visit_begin(&visit, contents, batch, NULL, name))
		return;
	if (visit.first) {
		visit_title(&visit, "", question, name);
		html(&visit.section->intro, "%s", experiment ? experiment->question : "");
	}
	outcome_analyse(experiment, batch->records, batch->count, &outcome);
	answer = outcome_answer(&outcome);
	entry = visit_answer(&visit, question, name);
	html(entry, "%s", sm_text_str(&answer.text));
	answer_free(&answer);
	for_each_part(result, &outcome)
		add_part(&visit, result);
	visit_origin(&visit, batch->records[0]);
	outcome_free(&outcome);
}
