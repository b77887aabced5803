// SPDX-License-Identifier: GPL-2.0-only
/* An experiment's outcome as tables for people. */
#include "userctl/experiment/answer.h"
#include "userctl/experiment/conclude.h"
#include "userctl/experiment/print.h"
#include "userctl/output/columns.h"
#include "userctl/output/origin.h"

struct page {
	const struct outcome *outcome;
	enum format format;
	FILE *out;
};

#define say(page, ...)                                               \
	do {                                                         \
		print_gap((page)->format, (page)->out);              \
		paragraph((page)->format, (page)->out, __VA_ARGS__); \
	} while (0)

#define HEADING(table, ...) heading_cells(table, (const char *const[]){ __VA_ARGS__, NULL })

static void print_table(const struct page *page, struct table *table, size_t keys)
{
	fputc('\n', page->out);
	table_print(table, page->format, keys, page->out);
}

void print_title(const char *title, int level, enum format format, FILE *out)
{
	size_t width = sm_min(strlen(title), SM_COLUMNS);
	char *line = NULL;
	size_t size;
	FILE *memory = open_memstream(&line, &size);

	if (!memory)
		out_of_memory();
	/* A record's text, so it is escaped as any other. */
	paragraph(format, memory, "%s", title);
	if (fclose(memory))
		out_of_memory();
	if (format == FORMAT_MARKDOWN) {
		fprintf(out, "%.*s %s", level, "##", line + 1);
	} else {
		fputs(line, out);
		while (width--)
			fputc(level == 1 ? '=' : '-', out);
		fputc('\n', out);
	}
	free(line);
}

static void say_and_free(const struct page *page, const char *lead, struct sm_text *text)
{
	if (text->len)
		say(page, "%s: %s", lead, sm_text_str(text));
	sm_text_free(text);
}

static void key_cells(struct table *table, const struct compare_row *row)
{
	table_end_row(table);
	table_cell(table, "%s", row->point.x_text);
	table_cell(table, "%s", row->point.label);
}

/* Whether @row is the first of its thread count, or with @of_variant of its variant. */
static bool is_first(const struct part_result *result, const struct compare_row *row,
		     bool of_variant)
{
	const struct compare_row *earlier;

	for (earlier = result->compared.rows; earlier < row; earlier++)
		if (of_variant ? earlier->variant == row->variant : earlier->series == row->series)
			return false;
	return true;
}

static void headline_row(struct table *table, const struct part_result *result,
			 const struct compare_row *down)
{
	const struct part *part = result->part;
	const struct compare_row *across, *row;

	table_end_row(table);
	table_cell(table, "%s", part->threads_down ? down->point.x_text : down->point.label);
	for_each_row(across, &result->compared) {
		if (!is_first(result, across, part->threads_down))
			continue;
		row = part->threads_down ?
			      part_row(result, across->point.label, down->point.threads) :
			      part_row(result, down->point.label, across->point.threads);
		table_cell(table, "%s",
			   show_metric(part->headline, row ? row->point.value[part->headline] : NAN)
				   .s);
	}
}

/* The original's table: one number for each variant and thread count. */
static void print_headline(const struct page *page, const struct part_result *result)
{
	const struct part *part = result->part;
	struct table table = { 0 };
	const struct compare_row *row;

	table_cell(&table, "%s", part->threads_down ? "threads" : "threads:");
	for_each_row(row, &result->compared)
		if (is_first(result, row, part->threads_down))
			table_cell(&table, "%s",
				   part->threads_down ? row->point.label : row->point.x_text);
	for_each_row(row, &result->compared)
		if (is_first(result, row, !part->threads_down))
			headline_row(&table, result, row);
	say(page, "%s:", metrics[part->headline].title);
	print_table(page, &table, 1);
}

static void print_ratios(const struct page *page, const struct part_result *result)
{
	struct table table = { 0 };
	const struct compare_row *row;

	HEADING(&table, "threads", "variant", "ratio", "low", "high", "verdict");
	for_each_row(row, &result->compared) {
		if (!row->baseline)
			continue;
		key_cells(&table, row);
		table_cell(&table, "%s", show_ratio(row->ratio.value).s);
		table_cell(&table, "%s", show_ratio(row->ratio.low).s);
		table_cell(&table, "%s", show_ratio(row->ratio.high).s);
		table_cell(&table, "%s", compare_verdict(&result->compared, row).s);
	}
	say(page, "Throughput over that of '%s', with its 95%% interval:",
	    result->compared.rows->point.label);
	print_table(page, &table, 2);
}

static void print_details(const struct page *page, const struct part_result *result)
{
	struct table table = { 0 };
	const struct compare_row *row;

	HEADING(&table, "threads", "variant");
	metric_headings(&table, result->part->details, page->format);
	for_each_row(row, &result->compared) {
		key_cells(&table, row);
		metric_cells(&table, result->part->details, &row->point, page->format);
	}
	print_table(page, &table, 2);
}

static void lock_row(struct table *table, const char *name, const struct lock_use *use,
		     const struct lock_use *all)
{
	table_end_row(table);
	table_cell(table, "%s", name);
	table_cell(table, "%s", show_share(use->acquires / all->acquires).s);
	table_cell(table, "%s", show_share(lock_spins(use) / lock_spins(all)).s);
	table_cell(table, "%s", show_count(1000 * use->acquire_spins / use->acquires).s);
	table_cell(table, "%s", show_count(1000 * use->release_spins / use->acquires).s);
	table_cell(table, "%s", show_ns(use->acquire_ns / use->samples).s);
	table_cell(table, "%s", show_ns(use->queued_ns / use->samples).s);
	table_cell(table, "%s", show_ns(use->release_ns / use->samples).s);
}

/* With the most threads: each lock for the first variant, and the hot one against the rest for all. */
static void print_locks(const struct page *page, const struct compare_result *compared)
{
	const struct compare_row *row;
	struct table table = { 0 };
	struct lock_uses *uses;
	size_t i;

	say(page,
	    "By lock: its share of the operations and of the spins; spins in acquire and in release for each 1000 of its operations; and the mean times of both, which include a reading of the clock. Queued is the part of acquire spent waiting to be woken.");
	for_each_row(row, compared) {
		if (row->series != compared->rows[compared->nr_rows - 1].series)
			continue;
		uses = point_lock_uses(&row->point);
		HEADING(&table, "lock", "ops", "spins", "acq spins", "rel spins", "acquire",
			"queued", "release");
		lock_row(&table, "hot", &uses->hot, &uses->all);
		lock_row(&table, "rest", &uses->cold, &uses->all);
		for (i = 0; !row->baseline && i < uses->nr_partitions; i++)
			lock_row(&table, sm_decimal(i, 0).s, &uses->partitions[i], &uses->all);
		free(uses);
		say(page, "'%s', threads=%s:", row->point.label, row->point.x_text);
		print_table(page, &table, 1);
	}
}

static void print_figures(const struct page *page, const struct part_result *result)
{
	const struct figure *figure = result->part->figures;
	bool hardware = *figure->hardware;
	struct table table = { 0 };

	HEADING(&table, hardware ? "hardware" : "operations", "load", "variant", "there", "here",
		"threads");
	for (; figure->variant; figure++) {
		u64 threads;
		double here = part_published(result, figure, &threads);

		table_end_row(&table);
		if (hardware)
			table_cell(&table, "%s", figure->hardware);
		else
			table_cell(&table,
				   figure->per_cpu_second ? "per CPU second" : "per second");
		table_cell(&table, "%s", figure->when);
		table_cell(&table, "%s", figure->variant);
		table_cell(&table, "%.2f", figure->ratio);
		table_cell(&table, "%s", show_ratio(here).s);
		table_cell(&table, "%s", isfinite(here) ? sm_decimal(threads, 0).s : "-");
	}
	print_table(page, &table, 3);
}

/* Those that no earlier part had.  The page itself says if it is emulated or cut short. */
static void print_part_warnings(const struct page *page, const struct part_result *result)
{
	const struct sm_facts *warnings = &result->compared.warnings;
	u32 i;

	for (i = 0; i < warnings->count; i++) {
		const char *key = warnings->items[i].key,
			   *text = sm_text_str(&warnings->items[i].value);
		bool said = sm_listed("emulated,incomplete", key);
		const struct part_result *earlier;

		for (earlier = page->outcome->parts; earlier < result && !said; earlier++) {
			const char *before = sm_facts_get(&earlier->compared.warnings, key);

			said = before && !strcmp(before, text);
		}
		if (!said)
			say(page, "Warning: %s", text);
	}
}

static void print_part(const struct page *page, const struct part_result *result)
{
	const struct part *part = result->part;
	struct sm_text verdict = { 0 };

	fputc('\n', page->out);
	print_title(part_fact(result, PLAN_TITLE), 2, page->format, page->out);
	paragraph(page->format, page->out, "Settings: %s", part_fact(result, PLAN_BASE));
	if (result->compared.nr_rows) {
		if (part->headline)
			print_headline(page, result);
		if (part->details)
			print_details(page, result);
		print_ratios(page, result);
		if (part->by_lock)
			print_locks(page, &result->compared);
	}
	if (part->source) {
		char *credit = source_text(part->source);

		say(page, "Published: %s", credit);
		free(credit);
	}
	if (part->figures)
		print_figures(page, result);
	conclude_part(result, &verdict);
	say_and_free(page, "Verdict", &verdict);
	print_part_warnings(page, result);
}

static void print_head(const struct page *page)
{
	const struct record *first = page->outcome->first;
	struct answer answer = outcome_answer(page->outcome);
	char *machine = machine_line(first);

	paragraph(page->format, page->out, "%s", plan_fact(first, PLAN_QUESTION));
	if (answer.threads)
		paragraph(page->format, page->out, "With %llu thread%s: %s", answer.threads,
			  plural_s(answer.threads), answer.line);
	say(page, "Machine: %s", machine);
	print_replay(first, page->format, page->out);
	if (*plan_fact(first, PLAN_LEFT_OUT))
		paragraph(page->format, page->out, "Left out: %s", plan_fact(first, PLAN_LEFT_OUT));
	if (page->outcome->emulated)
		paragraph(page->format, page->out, "EMULATED: the timings below are meaningless.");
	free(machine);
}

static bool undecided(const struct outcome *outcome)
{
	const struct part_result *result;
	const struct compare_row *row;

	for_each_part(result, outcome)
		for_each_row(row, &result->compared)
			if (row->baseline && row->verdict == VERDICT_INCONCLUSIVE)
				return true;
	return false;
}

void outcome_print(const struct outcome *outcome, enum format format, FILE *out)
{
	struct page page = { .outcome = outcome, .format = format, .out = out };
	struct sm_text conclusion = { 0 };
	const struct part_result *result;

	print_title(plan_fact(outcome->first, PLAN_EXPERIMENT), 1, format, out);
	print_head(&page);
	for_each_part(result, outcome)
		print_part(&page, result);
	if (outcome_cpus(outcome) == 1)
		say(&page,
		    "Warning: On one CPU no cache line ever moves, so this says nothing of contention between cores.");
	if (!outcome->complete)
		say(&page, "Warning: The experiment was cut short; this is what it finished.");
	else if (!outcome->emulated && undecided(outcome))
		say(&page, "An inconclusive interval narrows with a larger --budget.");
	conclude_all(outcome, &conclusion);
	say_and_free(&page, "Conclusion", &conclusion);
}
