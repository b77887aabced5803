// SPDX-License-Identifier: GPL-2.0-only
/* An experiment's outcome as tables for people. */
#include "userctl/experiment/print.h"

#define say(format, ...)                                \
	do {                                            \
		print_gap(format, stdout);              \
		paragraph(format, stdout, __VA_ARGS__); \
	} while (0)

#define HEADING(table, ...) heading_cells(table, (const char *const[]){ __VA_ARGS__, NULL })

static void print_table(struct table *table, enum format format, size_t keys)
{
	putchar('\n');
	table_print(table, format, keys, stdout);
}

void print_title(const char *title, int level, enum format format)
{
	size_t width = sm_min(strlen(title), SM_COLUMNS), size;
	char *line = NULL;
	FILE *memory = open_memstream(&line, &size);

	if (!memory)
		out_of_memory();
	/* A record's text, so it is escaped as any other. */
	paragraph(format, memory, "%s", title);
	if (fclose(memory))
		out_of_memory();
	if (format == FORMAT_MARKDOWN) {
		printf("%.*s %s", level, "##", line + 1);
	} else {
		fputs(line, stdout);
		while (width--)
			putchar(level == 1 ? '=' : '-');
		putchar('\n');
	}
	free(line);
}

char *part_verdict(const struct part_result *result, const struct compare_row *row)
{
	const struct compare_result *compared = &result->compared;
	struct compare_names names = { 0 };
	char *sentences;

	if (!row->baseline || compared->emulated || compared->failure)
		return NULL;
	/* A label may be several words. */
	names.variant = xasprintf("'%s'", row->point.label);
	names.baseline = xasprintf("'%s'", row->baseline->point.label);
	sentences = compare_answer(compared, row, &names);
	free((char *)names.variant);
	free((char *)names.baseline);
	return sentences;
}

static void key_cells(struct table *table, const struct compare_row *row, size_t distance)
{
	table_end_row(table);
	table_cell(table, "%s", row->point.x_text);
	table_cell(table, "%s", show_distance(row->distances[distance].transfer_ns).s);
}

/* The original's table: one number for each thread count and variant. */
static void print_headline(const struct part_result *result, enum format format)
{
	const struct compare_result *compared = &result->compared;
	enum metric_id metric = result->part->headline;
	const char *labels[COMPARE_MAX_VARIANTS] = { NULL };
	const struct compare_row *row, *cell;
	struct table table = { 0 };
	size_t at, i;

	for_each_row(row, compared)
		labels[row->variant] = row->point.label;
	HEADING(&table, "threads", "apart");
	for (i = 0; i < ARRAY_SIZE(labels); i++)
		if (labels[i])
			table_cell(&table, "%s", labels[i]);
	for_each_row(row, compared) {
		for (at = 0; !row->baseline && at < row->nr_distances; at++) {
			key_cells(&table, row, at);
			for (cell = row, i = 0; i < ARRAY_SIZE(labels); i++) {
				bool has = cell < compared->rows + compared->nr_rows &&
					   cell->series == row->series && cell->variant == i;
				double value = has ? cell->distances[at].point.value[metric] : NAN;

				if (labels[i])
					table_cell(&table, "%s", show_metric(metric, value).s);
				cell += has;
			}
		}
	}
	say(format, "%s:", metrics[metric].title);
	print_table(&table, format, 2);
}

static void print_details(const struct part_result *result, enum format format)
{
	const enum metric_id *details = result->part->details;
	const struct compare_row *row;
	struct table table = { 0 };
	size_t at;

	HEADING(&table, "threads", "apart", "variant");
	metric_headings(&table, details, format);
	for_each_row(row, &result->compared) {
		for (at = 0; at < row->nr_distances; at++) {
			key_cells(&table, row, at);
			table_cell(&table, "%s", row->point.label);
			metric_cells(&table, details, &row->distances[at].point, format);
		}
	}
	print_table(&table, format, 3);
	print_gap(format, stdout);
	print_metric_key(details, "", format, stdout);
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
static void print_locks(const struct compare_result *compared, enum format format)
{
	const struct compare_row *row;
	struct table table = { 0 };
	struct lock_uses *uses;
	size_t i;

	say(format,
	    "The next tables give each lock's share of the operations (ops) and of the spins; its spins while acquiring (acq) and releasing (rel), for each 1000 of its operations; and the mean times of both, which include a reading of the clock. Queued is the part of acquiring that is spent waiting to be woken.");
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
		say(format, "'%s', with %s:", row->point.label,
		    threads_at(row->point.threads, row->transfer_ns).s);
		print_table(&table, format, 1);
	}
}

static void print_figures(const struct outcome *outcome, const struct part_result *result,
			  enum format format)
{
	const struct figure *figure = result->part->figures;
	bool hardware = *figure->hardware;
	struct table table = { 0 };

	HEADING(&table, hardware ? "hardware" : "operations", "load", "variant", "there", "here",
		"with");
	for (; figure->variant; figure++) {
		struct counterpart here = figure_here(outcome, result, figure);
		const char *unit = figure->per_cpu_second ? "per CPU second" : "per second";

		table_end_row(&table);
		table_cell(&table, "%s", hardware ? figure->hardware : unit);
		table_cell(&table, "%s", figure->when);
		table_cell(&table, "%s", figure->variant);
		table_cell(&table, "%.2f", figure->ratio);
		table_cell(&table, "%s", show_ratio(here.ratio).s);
		table_cell(&table, "%s",
			   here.row ? threads_at(here.threads, here.row->transfer_ns).s : "-");
	}
	say(format, "Throughput over that of '%s', there and on this machine:",
	    result->part->variants->label);
	print_table(&table, format, 3);
}

/* Those that no earlier part had.  The page itself says if it is emulated or cut short. */
static void print_part_warnings(const struct outcome *outcome, const struct part_result *result,
				enum format format)
{
	const struct sm_facts *warnings = &result->compared.warnings;
	u32 i;

	for (i = 0; i < warnings->count; i++) {
		const char *key = warnings->items[i].key,
			   *text = sm_text_str(&warnings->items[i].value);
		bool said = sm_listed("emulated,incomplete", key);
		const struct part_result *earlier;

		for (earlier = outcome->parts; earlier < result && !said; earlier++) {
			const char *before = sm_facts_get(&earlier->compared.warnings, key);

			said = before && !strcmp(before, text);
		}
		if (!said)
			say(format, "Warning: %s", text);
	}
}

static void print_part(const struct outcome *outcome, const struct part_result *result,
		       enum format format)
{
	const struct part *part = result->part;
	const struct compare_row *row;

	putchar('\n');
	print_title(part_fact(result, PLAN_TITLE), 2, format);
	if (result->cores)
		paragraph(format, stdout, "This is with two threads, on the %s cores.",
			  result->cores == CORES_NEAREST ? "nearest" : "farthest");
	else if (part->about)
		paragraph(format, stdout, "%s", part->about);
	paragraph(format, stdout, "Settings: %s", part_fact(result, PLAN_BASE));
	for_each_row(row, &result->compared) {
		char *sentences = part_verdict(result, row);

		if (sentences)
			say(format, "%s", sentences);
		free(sentences);
	}
	if (result->compared.nr_rows) {
		if (part->headline)
			print_headline(result, format);
		compare_print_ratios(&result->compared, format, "thread", 0, stdout);
		if (part->details)
			print_details(result, format);
		if (part->by_lock)
			print_locks(&result->compared, format);
	}
	if (part->credit && !result->cores)
		say(format, "Published: %s", part->credit);
	if (part->figures && !result->cores)
		print_figures(outcome, result, format);
	print_part_warnings(outcome, result, format);
}

static void print_answer(const struct outcome *outcome, enum format format)
{
	struct answer answer = outcome_answer(outcome);
	struct table table = answer_table(&answer);

	paragraph(format, stdout, "%s", outcome_question(outcome));
	say(format, "%s", sm_text_str(&answer.text));
	if (table.count)
		print_table(&table, format, 1);
	if (answer.remarks.len)
		say(format, "%s", sm_text_str(&answer.remarks));
	answer_free(&answer);
}

void outcome_print(const struct outcome *outcome, enum format format)
{
	const struct record *first = outcome->first;
	char *machine = machine_line(first);
	const struct part_result *result;
	struct tally tally = { 0 };

	tally_add(&tally, outcome);
	print_title(plan_fact(first, PLAN_EXPERIMENT), 1, format);
	print_answer(outcome, format);
	if (tally.contended)
		say(format, APART_KEY);
	say(format, "Machine: %s", machine);
	print_replay(first, format, stdout);
	if (*plan_fact(first, PLAN_LEFT_OUT))
		paragraph(format, stdout, "Left out: %s", plan_fact(first, PLAN_LEFT_OUT));
	if (outcome->emulated)
		paragraph(format, stdout, "EMULATED: the timings below are meaningless.");
	for_each_part(result, outcome)
		print_part(outcome, result, format);
	if (outcome->cpus == 1)
		say(format, "Warning: " ONE_CPU_WARNING);
	if (!outcome->complete)
		say(format, "Warning: The experiment was cut short; this is what it finished.");
	else if (tally.undecided)
		say(format, UNDECIDED_ADVICE, tally.undecided, tally.ratios);
	free(machine);
}
