// SPDX-License-Identifier: GPL-2.0-only
/* Sums several experiments up: an answer for each, and what to distrust. */
#include "userctl/doctor/doctor.h"
#include "userctl/experiment/catalog.h"
#include "userctl/experiment/print.h"
#include "userctl/experiment/summary.h"
#include "userctl/output/origin.h"
#include "userctl/output/words.h"

/* The notes of the doctor that bend these very experiments. */
#define TELLING_NOTES "mixed_cores"

static bool in_kernel(const struct record *record)
{
	return sm_fact_is(&record->res, SM_MACHINE, "backend", "kernel");
}

void summary_describe(struct summary *summary, const struct record *record)
{
	struct finding *findings, *finding;

	if (summary->machine)
		return;
	summary->machine = machine_line(record);
	summary->in_kernel = in_kernel(record);
	findings = findings_make(&record->res.facts[SM_MACHINE]);
	for (finding = findings; finding->check; finding++)
		if (finding->severity == SEVERITY_WARNING ||
		    (finding->severity == SEVERITY_NOTE &&
		     sm_listed(TELLING_NOTES, finding->check)))
			sm_facts_add(&summary->findings, finding->check, "%s: %s.", finding->check,
				     finding->text);
	findings_free(findings);
}

static void count_row(struct summary *summary, const struct compare_row *row)
{
	const struct point *point = &row->point;

	summary->with_interval += !!isfinite(row->ratio.low);
	summary->noisy += row->noisy && isfinite(row->ratio.low);
	summary->sleepless += point->value[METRIC_SLEEPS_PER_S] > 0 &&
			      !sm_fact_is(&point->record->res, SM_CONFIG, "context", "preempt");
	if (row->nr_distances < 2)
		return;
	summary->near_ns =
		fmin(summary->moved++ ? summary->near_ns : NAN, row->distances[0].transfer_ns);
	summary->far_ns = fmax(summary->far_ns, row->distances[1].transfer_ns);
}

void summary_add(struct summary *summary, const struct outcome *outcome)
{
	const struct part_result *result;
	const struct compare_row *row;

	summary_describe(summary, outcome->first);
	summary->entries =
		room_for_one(summary->entries, summary->count, sizeof(*summary->entries));
	summary->entries[summary->count++] =
		(struct summary_entry){ outcome->experiment, outcome_answer(outcome),
					summary->in_kernel && !in_kernel(outcome->first) };
	if (outcome_cpus(outcome) == 1 && !sm_facts_get(&summary->doubts, "one_cpu"))
		sm_facts_add(
			&summary->doubts, "one_cpu",
			"On one CPU no cache line ever moves, so none of this is about contention between cores.");
	for_each_part(result, outcome) {
		const char *failure = sm_facts_get(&result->compared.warnings, "failed");

		if (failure && !sm_facts_get(&summary->doubts, "failed"))
			sm_facts_add(&summary->doubts, "failed", "%s: %s",
				     part_fact(result, PLAN_EXPERIMENT), failure);
		for_each_row(row, &result->compared)
			count_row(summary, row);
	}
}

void summary_free(struct summary *summary)
{
	sm_facts_free(&summary->skipped);
	sm_facts_free(&summary->doubts);
	sm_facts_free(&summary->findings);
	free(summary->entries);
	free(summary->machine);
}

static const struct summary_entry *find_entry(const struct summary *summary,
					      const struct experiment *experiment)
{
	size_t i;

	for (i = 0; i < summary->count; i++)
		if (summary->entries[i].experiment == experiment)
			return &summary->entries[i];
	return NULL;
}

struct answer summary_answer(const struct summary *summary, const struct experiment *experiment)
{
	const struct summary_entry *entry = find_entry(summary, experiment);
	const char *why = sm_facts_get(&summary->skipped, experiment->name);
	struct answer none = { "No answer: it was not reached.", "-", 0 };

	if (entry)
		return entry->answer;
	if (why)
		snprintf(none.line, sizeof(none.line), "Not run: %s.", why);
	return none;
}

static bool any_answer_has(const struct summary *summary, const char *mark)
{
	size_t i;

	for (i = 0; i < summary->count; i++)
		if (strstr(summary->entries[i].answer.line, mark))
			return true;
	return false;
}

static void copy_facts(struct sm_facts *to, const struct sm_facts *from)
{
	u32 i;

	for (i = 0; i < from->count; i++)
		sm_facts_add(to, from->items[i].key, "%s", sm_text_str(&from->items[i].value));
}

struct sm_facts summary_doubts(const struct summary *summary)
{
	struct sm_facts doubts = { 0 };

	copy_facts(&doubts, &summary->doubts);
	if (summary->noisy)
		sm_facts_add(
			&doubts, "noisy",
			"%zu of %zu ratios include rounds in which a thread lost its CPU, or the CPUs moved: too few others were left.",
			summary->noisy, summary->with_interval);
	if (summary->moved)
		sm_facts_add(
			&doubts, "modes",
			"The CPUs moved between %s and %s a transfer, and %zu ratio%s near and far. Another run can differ.",
			show_ns(summary->near_ns).s, show_ns(summary->far_ns).s, summary->moved,
			summary->moved == 1 ? " mixes" : "s mix");
	if (any_answer_has(summary, "(!)"))
		sm_facts_add(&doubts, "unfair",
			     "(!): the faster lock won by keeping its waiters out.");
	if (any_answer_has(summary, "x?") || any_answer_has(summary, "unclear"))
		sm_facts_add(&doubts, "inconclusive",
			     "\"?\" and \"unclear\": no verdict. A larger --budget may give one.");
	copy_facts(&doubts, &summary->findings);
	if (summary->sleepless)
		sm_facts_add(
			&doubts, "sleepless",
			"In the module a waiter spins where PostgreSQL would sleep; --backend native predicts PostgreSQL.");
	return doubts;
}

/* A record's text stays text, and on its line. */
static void put_wrapped(struct sm_text *out, const char *lead, const char *sentence)
{
	char *copy = xasprintf("%s", sentence), *at;

	for (at = copy; *at; at++)
		if ((u8)*at < ' ' || (u8)*at > '~')
			*at = '?';
	sm_text_wrap(out, lead, "  ", copy);
	free(copy);
}

void summary_print_answer(const struct summary *summary, const struct experiment *experiment,
			  enum format format, FILE *out)
{
	struct answer answer = summary_answer(summary, experiment);
	struct sm_text text = { 0 };

	sm_text_printf(&text, "%s: %s", experiment->name, experiment->short_question);
	if (answer.threads)
		sm_text_printf(&text, " (%llu thread%s%s)", answer.threads,
			       plural_s(answer.threads),
			       find_entry(summary, experiment)->native ? ", native" : "");
	paragraph(format, out, "%s%s%s", sm_text_str(&text), format == FORMAT_TABLE ? "" : " ",
		  format == FORMAT_TABLE ? "" : answer.line);
	sm_text_truncate(&text, 0);
	if (format == FORMAT_TABLE)
		put_wrapped(&text, "  ", answer.line);
	print_text(&text, out);
}

static size_t count_lines(const struct sm_text *text)
{
	const char *at;
	size_t lines = 0;

	for (at = sm_text_str(text); *at; at++)
		lines += *at == '\n';
	return lines;
}

void summary_print_doubts(const struct summary *summary, size_t lines, enum format format,
			  FILE *out)
{
	struct sm_facts doubts = summary_doubts(summary);
	struct sm_text text = { 0 };
	u32 i;

	paragraph(format, out, "What to distrust:%s", doubts.count ? "" : " nothing was noticed.");
	for (i = 0; i < doubts.count; i++) {
		const char *doubt = sm_text_str(&doubts.items[i].value);
		size_t before = text.len;

		if (format != FORMAT_TABLE) {
			paragraph(format, out, "%s", doubt);
			continue;
		}
		put_wrapped(&text, "- ", doubt);
		if (1 + count_lines(&text) + (i + 1 < doubts.count) > lines) {
			sm_text_truncate(&text, before);
			sm_text_printf(&text, "- And %u more, which --format markdown prints.\n",
				       doubts.count - i);
			break;
		}
	}
	print_text(&text, out);
	sm_facts_free(&doubts);
}

void summary_print(const struct summary *summary, enum format format, FILE *out)
{
	const struct experiment *experiment;

	print_title("Summary", 1, format, out);
	paragraph(format, out, "Machine: %s", summary->machine);
	print_gap(format, out);
	paragraph(format, out, SUMMARY_LEGEND);
	for_each_experiment(experiment)
		summary_print_answer(summary, experiment, format, out);
	print_gap(format, out);
	summary_print_doubts(summary, SUMMARY_LINES / 2, format, out);
}
