// SPDX-License-Identifier: GPL-2.0-only
/* Comparisons, and the experiments that are made of them. */
#include "userctl/experiment/answer.h"
#include "userctl/output/origin.h"
#include "userctl/output/words.h"
#include "userctl/report/content.h"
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

/* A line for each distance: the baseline's throughput there, or a variant's ratio to it. */
static void write_distances(struct sm_text *out, const struct compare_result *result,
			    const struct compare_row *row)
{
	const struct compare_distance *at;

	if (row->baseline && result->emulated) {
		html(out, "<small>no verdict</small>");
		return;
	}
	if (row->verdict == VERDICT_DEPENDS)
		html(out,
		     "<span class=\"pill depends\">depends</span> <small>on the distance</small><br>");
	for_each_distance(at, row) {
		html(out, at > row->distances ? "<br>" : "");
		if (row->baseline)
			write_ratio(out, at->ratio, at->verdict);
		else
			write_rate(out, &at->point);
		if (isfinite(at->transfer_ns) && !result->emulated)
			html(out, " <small>while %s apart</small>",
			     show_distance(at->transfer_ns).s);
		if (at->starved || at->streaks)
			html(out, " <small class=\"warn\">the winner %s</small>",
			     at->starved ? "starved a thread" :
					   "passed the lock on far less often");
	}
	if (row->same_code)
		html(out, " <small>same machine code</small>");
}

static struct html_row *add_row(struct points *points, const struct compare_result *result,
				const struct compare_row *row)
{
	struct html_table *table = &points->writer->section->table;
	char *name = name_of(row);
	struct html_row *place;

	table->name_heading = "variant";
	table->x_heading = "threads";
	table->by_x = !*row->lock;
	place = points_add(points, name, &row->point);
	write_distances(writer_entry(points->writer, place), result, row);
	free(name);
	return place;
}

static void add_notes(const struct writer *writer, const struct compare_result *result)
{
	static const enum plan_key sentences[] = { PLAN_ALARM, PLAN_LEFT_OUT, PLAN_NOTE };
	const struct compare_row *row;
	bool several = false;
	size_t i;

	writer_warnings(writer, &result->warnings);
	for_each_row(row, result)
		several |= row->nr_distances > 1;
	if (several)
		html(writer_item(writer, &writer->section->notes),
		     "the plots and the table of waits are of the commonest distance at each thread count");
	for (i = 0; i < ARRAY_SIZE(sentences); i++)
		if (result->first && *plan_fact(result->first, sentences[i]))
			html(writer_item(writer, &writer->section->notes), "%s",
			     plan_fact(result->first, sentences[i]));
	if (result->margin != COMPARE_MARGIN)
		html(writer_item(writer, &writer->section->notes),
		     "a difference of up to %s counts as equivalent", show_share(result->margin).s);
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

/* Nothing unless @row is the first of its variant and lock. */
static void answer_variant(const struct writer *writer, const struct compare_result *result,
			   const struct compare_row *row, const char *settings, const char *load)
{
	char *answer = compare_answer(result, row, NULL), *name, *text, *sentences;
	const struct compare_row *other;
	struct question *question;

	if (!answer)
		return;
	name = name_of(row);
	text = xasprintf("Is %s faster than %s?", name, row->baseline->point.label);
	sentences = xasprintf("%s%s%s", answer, *load ? " " : "", load);
	question = writer_answer(writer, text, settings, sentences);
	free(sentences);
	for_each_row(other, result)
		if (other->variant == row->variant && !strcmp(other->lock, row->lock))
			question_draw(question, writer->dataset->machine, writer->tag.s, "",
				      other->point.x, other);
	free(text);
	free(name);
	free(answer);
}

void add_comparison(struct contents *contents, const struct dataset *dataset)
{
	struct writer writer;
	struct points points = { &writer, .waits = true };
	const struct compare_row *row;
	struct compare_result result;
	char *settings, *source, *load, *key;
	const char *baseline;
	double think_ns = 0;

	compare_analyse(dataset->records, dataset->count, &result);
	baseline = result.nr_rows ? result.rows->point.label : "?";
	source = source_line(result.nr_rows ? result.rows->point.record : dataset->records[0]);
	settings = shared_settings(&result);
	load = compare_load(&result, "thread");
	/* One thread has no think time by default, so that is not among the shared settings. */
	for_each_row(row, &result)
		think_ns =
			fmax(think_ns,
			     measure_of(record_number(row->point.record, SM_CONFIG, "think_ns")));
	key = xasprintf("%s\n%s\n%s\n%g", baseline, source, settings, think_ns);
	if (writer_begin(&writer, contents, dataset, NULL, key)) {
		writer_title(&writer, "Compared with ", baseline, settings);
		for_each_row(row, &result) {
			add_row(&points, &result, row);
			if (row->baseline)
				answer_variant(&writer, &result, row, settings, load);
		}
		points_end(&points);
		add_notes(&writer, &result);
		writer_origin(&writer, dataset->records[0]);
	}
	free(key);
	free(settings);
	free(source);
	free(load);
	compare_free(&result);
}

/* Only a figure for so many threads is of a load like ours.  The others are of whole servers. */
static void add_published(struct section *section, struct html_row *place, const struct part *part,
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
		if (!section->source.len && part->credit)
			html(&section->source, "%s", part->credit);
	}
}

static void add_part(const struct writer *parent, const struct part_result *result)
{
	const char *title =
		result->part->title ? result->part->title : part_fact(result, PLAN_TITLE);
	char *settings = shared_settings(&result->compared);
	char *key = xasprintf("%s\n%s", part_fact(result, PLAN_PART), settings);
	struct writer writer;
	struct points points = { &writer, result->part->details,
				 .waits = part_is_about_tail(result->part) };
	const struct compare_row *row;

	if (writer_begin(&writer, parent->contents, parent->dataset, parent->section, key)) {
		writer_title(&writer, "", title, settings);
		if (writer.first && result->part->about)
			html(&writer.section->intro, "%s", result->part->about);
		for_each_row(row, &result->compared)
			add_published(writer.section, add_row(&points, &result->compared, row),
				      result->part, row);
		points_end(&points);
		add_notes(&writer, &result->compared);
	}
	free(key);
	free(settings);
}

static void answer_experiment(const struct writer *writer, const struct outcome *outcome,
			      const char *text, const char *name)
{
	struct answer answer = outcome_answer(outcome);
	struct question *question = writer_answer(writer, text, name, sm_text_str(&answer.text));
	size_t i;

	for (i = 0; i < answer.nr_ratios; i++)
		question_draw(question, writer->dataset->machine, writer->tag.s,
			      answer.ratios[i].subject.s, 0, answer.ratios[i].row);
	html(writer_item(writer, &writer->section->notes), "%s %s", sm_text_str(&answer.text),
	     sm_text_str(&answer.remarks));
	answer_free(&answer);
}

void add_experiment(struct contents *contents, const struct dataset *dataset)
{
	const char *name = plan_fact(dataset->records[0], PLAN_EXPERIMENT);
	const struct experiment *experiment = experiment_find(name);
	const char *question = experiment ? experiment->question : name;
	const struct part_result *result;
	struct outcome outcome;
	struct writer writer;

	if (!writer_begin(&writer, contents, dataset, NULL, name))
		return;
	if (writer.first)
		writer_title(&writer, "", question, name);
	outcome_analyse(experiment, dataset->records, dataset->count, &outcome);
	answer_experiment(&writer, &outcome, question, name);
	for_each_part(result, &outcome)
		add_part(&writer, result);
	writer_origin(&writer, dataset->records[0]);
	outcome_free(&outcome);
}
