// SPDX-License-Identifier: GPL-2.0-only
/* Sums several experiments up: an answer for each, and what to distrust. */
#include "userctl/doctor/doctor.h"
#include "userctl/experiment/print.h"

/* The notes of the doctor that bend these very experiments. */
#define TELLING_NOTES "mixed_cores"
#define MAX_COLUMNS 8

struct column {
	enum cores cores;
	double transfer_ns;
};

static bool belongs(const struct column *column, enum cores cores, double transfer_ns)
{
	return column->cores == cores && !transfers_differ(column->transfer_ns, transfer_ns);
}

static int near_first(const void *left, const void *right)
{
	const struct column *a = left, *b = right;

	if (a->cores != b->cores)
		return (int)a->cores - (int)b->cores;
	return (a->transfer_ns > b->transfer_ns) - (a->transfer_ns < b->transfer_ns);
}

static size_t find_columns(const struct answer *answer, struct column *columns)
{
	const struct answer_ratio *ratio;
	const struct compare_distance *at;
	size_t count = 0, i;

	for (ratio = answer->ratios; ratio < answer->ratios + answer->nr_ratios; ratio++) {
		for_each_distance(at, ratio->row) {
			for (i = 0; i < count; i++)
				if (belongs(&columns[i], ratio->cores, at->transfer_ns))
					break;
			if (i == count && count < MAX_COLUMNS)
				columns[count++] = (struct column){ ratio->cores, at->transfer_ns };
		}
	}
	qsort(columns, count, sizeof(*columns), near_first);
	return count;
}

static void add_cell(struct table *table, const struct answer *answer, const char *subject,
		     const struct column *column)
{
	const struct answer_ratio *ratio;
	const struct compare_distance *at;

	for (ratio = answer->ratios; ratio < answer->ratios + answer->nr_ratios; ratio++) {
		for_each_distance(at, ratio->row) {
			if (strcmp(ratio->subject.s, subject) != 0 ||
			    !belongs(column, ratio->cores, at->transfer_ns))
				continue;
			table_cell(table, "%s", compare_cell(ratio->compared, at).s);
			return;
		}
	}
	table_cell(table, "not measured");
}

struct table answer_table(const struct answer *answer)
{
	static const char *const before[NR_CORES] = { "", "nearest, ", "farthest, " };
	struct column columns[MAX_COLUMNS];
	size_t count = find_columns(answer, columns), i, j;
	struct table table = { 0 };

	if (!answer->tabled || answer->nr_ratios < 2)
		return table;
	table_cell(&table, "%s", answer->tabled);
	for (j = 0; j < count; j++) {
		if (isnan(columns[j].transfer_ns))
			table_cell(&table, "%sthroughput", before[columns[j].cores]);
		else
			table_cell(&table, "%s%.0f ns%s", before[columns[j].cores],
				   columns[j].transfer_ns, columns[j].cores ? "" : " apart");
	}
	for (i = 0; i < answer->nr_ratios && !answer->ratios[i].cores; i++) {
		table_end_row(&table);
		table_cell(&table, "%s", answer->ratios[i].subject.s);
		for (j = 0; j < count; j++)
			add_cell(&table, answer, answer->ratios[i].subject.s, &columns[j]);
	}
	return table;
}

static void tally_row(struct tally *tally, const struct compare_row *row)
{
	const struct point *point = &row->point;

	tally->sleepless += point->value[METRIC_SLEEPS_PER_S] > 0 &&
			    !sm_fact_is(&point->record->res, SM_CONFIG, "context", "preempt");
	if (!row->baseline)
		return;
	tally->ratios++;
	tally->contended += !isnan(row->transfer_ns);
	tally->moved += row->nr_distances > 1;
	tally->noisy += row->noisy;
	tally->undecided += row->verdict == VERDICT_INCONCLUSIVE && !isinf(row->needed_s) &&
			    !row->noisy && !row->same_code && !record_emulated(point->record);
}

void tally_add(struct tally *tally, const struct outcome *outcome)
{
	const struct part_result *result;
	const struct compare_row *row;

	for_each_part(result, outcome)
		for_each_row(row, &result->compared)
			tally_row(tally, row);
}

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

static void add_entry(struct summary *summary, struct summary_entry entry)
{
	summary->entries = room_for_one(summary->entries, summary->count, sizeof(entry));
	summary->entries[summary->count++] = entry;
}

void summary_add(struct summary *summary, const struct outcome *outcome)
{
	struct answer answer = outcome_answer(outcome);
	const struct part_result *result;

	summary_describe(summary, outcome->first);
	add_entry(summary, (struct summary_entry){
				   outcome->experiment, xasprintf("%s", sm_text_str(&answer.text)),
				   answer_table(&answer), answer.threads,
				   summary->in_kernel && !in_kernel(outcome->first) });
	answer_free(&answer);
	tally_add(&summary->tally, outcome);
	if (outcome->cpus == 1 && !sm_facts_get(&summary->doubts, "one_cpu"))
		sm_facts_add(&summary->doubts, "one_cpu", ONE_CPU_WARNING);
	for_each_part(result, outcome) {
		const char *failure = sm_facts_get(&result->compared.warnings, "failed");
		const char *old = sm_facts_get(&result->compared.warnings, "old_waits");

		if (old && !sm_facts_get(&summary->doubts, "old_waits"))
			sm_facts_add(&summary->doubts, "old_waits", "%s", old);
		if (failure && !sm_facts_get(&summary->doubts, "failed"))
			sm_facts_add(&summary->doubts, "failed", "%s: %s",
				     part_fact(result, PLAN_EXPERIMENT), failure);
	}
}

void summary_skip(struct summary *summary, const struct experiment *experiment, const char *why)
{
	char *answer =
		*why ? xasprintf("Not run: %s.", why) : xasprintf("No answer: it was not reached.");

	add_entry(summary, (struct summary_entry){ experiment, .answer = answer });
}

void summary_finish(struct summary *summary)
{
	const struct tally *tally = &summary->tally;
	struct sm_facts *doubts = &summary->doubts;
	u32 i;

	if (tally->noisy)
		sm_facts_add(
			doubts, "noisy",
			"The machine was busy: %zu of the %zu ratios had too few undisturbed rounds for a verdict.",
			tally->noisy, tally->ratios);
	if (tally->moved && !sm_facts_get(doubts, "moved"))
		sm_facts_add(doubts, "moved", MOVED_WARNING);
	if (tally->undecided)
		sm_facts_add(doubts, "inconclusive", UNDECIDED_ADVICE, tally->undecided,
			     tally->ratios);
	for (i = 0; i < summary->findings.count; i++)
		sm_facts_add(doubts, summary->findings.items[i].key, "%s",
			     sm_text_str(&summary->findings.items[i].value));
	if (tally->sleepless)
		sm_facts_add(
			doubts, "sleepless",
			"In the module a waiter spins where PostgreSQL would sleep; --backend native predicts PostgreSQL.");
}

/* A paragraph whose first line starts with @lead.  A record's text stays text. */
static void print_indented(const char *lead, const char *sentences, enum format format)
{
	char *copy = xasprintf("%s", sentences), *at;
	struct sm_text text = { 0 };

	for (at = copy; *at; at++)
		if ((u8)*at < ' ' || (u8)*at > '~')
			*at = '?';
	if (format == FORMAT_TABLE)
		sm_text_wrap(&text, lead, "  ", copy);
	else
		paragraph(format, stdout, "%s", sentences);
	print_text(&text, stdout);
	free(copy);
}

void summary_print(struct summary *summary, enum format format)
{
	const struct sm_facts *doubts = &summary->doubts;
	struct summary_entry *entry;
	bool gap = true;
	u32 i;

	if (summary->tally.contended) {
		print_gap(format, stdout);
		paragraph(format, stdout, APART_KEY);
	}
	for (entry = summary->entries; entry < summary->entries + summary->count; entry++) {
		if (gap)
			print_gap(format, stdout);
		gap = entry->table.count;
		paragraph(format, stdout, "%s: %s%s", entry->experiment->name,
			  entry->experiment->question, entry->native ? " (in user space)" : "");
		print_indented("  ", entry->answer, format);
		table_print(&entry->table, format, 1, stdout);
	}
	print_gap(format, stdout);
	paragraph(format, stdout, "What to distrust:%s",
		  doubts->count ? "" : " nothing was noticed.");
	for (i = 0; i < doubts->count; i++)
		print_indented("- ", sm_text_str(&doubts->items[i].value), format);
}

void summary_free(struct summary *summary)
{
	while (summary->count) {
		struct summary_entry *entry = &summary->entries[--summary->count];

		table_free(&entry->table);
		free(entry->answer);
	}
	sm_facts_free(&summary->doubts);
	sm_facts_free(&summary->findings);
	free(summary->entries);
	free(summary->machine);
}
