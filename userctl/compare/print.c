// SPDX-License-Identifier: GPL-2.0-only
/* A comparison for people: tables for mail or Markdown, and what goes with them. */
#include "userctl/compare/compare.h"

/* A longer label would push a column off the line, so the variants get letters instead. */
#define MAX_LABEL_COLUMNS 13

struct page {
	const struct compare_result *result;
	enum format format;
	bool lettered;
};

static struct sm_word letter(size_t variant)
{
	struct sm_word word;

	snprintf(word.s, sizeof(word.s), "%s%c", variant < 26 ? "" : "A",
		 (int)('A' + variant % 26));
	return word;
}

/* "cas", "B's lwlock", or where there is only one side to judge, "lwlock".  Free it. */
static char *name_of(const struct page *page, const struct compare_row *row)
{
	const struct compare_row *other;
	bool several = !*row->lock;

	for_each_row(other, page->result)
		several |= other->variant > 1;
	if (!several)
		return xasprintf("%s", row->lock);
	return xasprintf("%s%s%s", page->lettered ? letter(row->variant).s : row->point.label,
			 *row->lock ? "'s " : "", row->lock);
}

/* Whether @row is the first of its variant, or with @of_lock the first of that for its lock. */
static bool is_first(const struct page *page, const struct compare_row *row, bool of_lock)
{
	const struct compare_row *other = page->result->rows;

	while (other->variant != row->variant || (of_lock && strcmp(other->lock, row->lock) != 0))
		other++;
	return other == row;
}

static void print_legend(struct page *page)
{
	const struct compare_row *row;

	for_each_row(row, page->result)
		page->lettered |= page->format == FORMAT_TABLE &&
				  strlen(row->point.label) > MAX_LABEL_COLUMNS;
	for_each_row(row, page->result)
		if (page->lettered && is_first(page, row, false))
			paragraph(page->format, stdout, "%s: %s", letter(row->variant).s,
				  row->point.label);
}

struct sm_word compare_verdict(const struct compare_result *result, const struct compare_row *row)
{
	struct sm_word word = { "baseline" };

	if (row->baseline && result->emulated)
		snprintf(word.s, sizeof(word.s), "meaningless");
	else if (row->baseline)
		snprintf(word.s, sizeof(word.s), "%s%s", verdict_names[row->verdict],
			 row->starved || row->streaks ? " (!)" : "");
	return word;
}

static void key_cells(const struct page *page, struct table *table, const struct compare_row *row)
{
	table_end_row(table);
	table_cell(table, "%s", row->point.x_text);
	table_cell(table, "%s", page->lettered ? letter(row->variant).s : row->point.label);
}

static bool any_spins(const struct compare_result *result)
{
	const struct compare_row *row;

	for_each_row(row, result)
		if (row->point.threads > 1 && !isnan(row->point.value[METRIC_SPIN_FRACTION]))
			return true;
	return false;
}

/* The tables of the lock of @row, which is its first.  Returns the row after its last. */
static const struct compare_row *print_lock(const struct page *page, const struct compare_row *row)
{
	static const char *const keys[] = { "threads", "variant", NULL };
	static const char *const names[] = { "ops/s", "ratio", "low", "high", "verdict", NULL };
	const enum metric_id *shown = METRIC_LIST(METRIC_P99, METRIC_LONGEST_WAIT, METRIC_MIN_SHARE,
						  METRIC_HANDOFFS, METRIC_CPU_PER_OP);
	const struct compare_row *end = page->result->rows + page->result->nr_rows;
	const enum metric_id *spin =
		METRIC_LIST(any_spins(page->result) ? METRIC_SPIN_FRACTION : METRIC_NONE);
	struct table verdicts = { 0 }, costs = { 0 };
	const char *lock = row->lock;

	heading_cells(&verdicts, keys);
	metric_headings(&verdicts, spin, page->format);
	heading_cells(&verdicts, names);
	heading_cells(&costs, keys);
	metric_headings(&costs, shown, page->format);
	for (; row < end && !strcmp(row->lock, lock); row++) {
		key_cells(page, &verdicts, row);
		metric_cells(&verdicts, spin, &row->point, page->format);
		table_cell(&verdicts, "%s", show_rate(row->point.ops_per_s.value).s);
		table_cell(&verdicts, "%s", row->baseline ? show_ratio(row->ratio.value).s : "");
		table_cell(&verdicts, "%s", row->baseline ? show_ratio(row->ratio.low).s : "");
		table_cell(&verdicts, "%s", row->baseline ? show_ratio(row->ratio.high).s : "");
		table_cell(&verdicts, "%s", compare_verdict(page->result, row).s);
		key_cells(page, &costs, row);
		metric_cells(&costs, shown, &row->point, page->format);
	}
	print_gap(page->format, stdout);
	if (*lock)
		paragraph(page->format, stdout, "Lock: %s", lock);
	table_print(&verdicts, page->format, 2, stdout);
	putchar('\n');
	table_print(&costs, page->format, 2, stdout);
	return row;
}

/* Up to two digits: the estimate is no better than that. */
static double round_up(double value)
{
	double unit = pow(10, floor(log10(value)) - 1);

	return ceil(value / unit) * unit;
}

static void print_notes(const struct page *page, const struct compare_row *row)
{
	char *name = name_of(page, row);
	char *what = xasprintf("%s with %s thread%s", name, row->point.x_text,
			       plural_s(row->point.threads));
	double budget_s = round_up(row->needed_s);

	if (row->same_code && is_first(page, row, true)) {
		print_gap(page->format, stdout);
		paragraph(
			page->format, stdout,
			"Note: %s is the same machine code as the baseline, with the same settings.",
			name);
	}
	if (row->verdict == VERDICT_INCONCLUSIVE && !page->result->emulated &&
	    !page->result->failure) {
		print_gap(page->format, stdout);
		if (isinf(row->needed_s))
			paragraph(
				page->format, stdout,
				"%s is inconclusive, and would stay so: its speed depends too much on the code's address. A wider --margin may decide it.",
				what);
		else if (budget_s > COMPARE_MAX_BUDGET_S)
			paragraph(
				page->format, stdout,
				"%s is inconclusive, and would stay so for over a day. Another --margin may decide it.",
				what);
		else if (row->needed_s > 0)
			paragraph(
				page->format, stdout,
				"%s is inconclusive. A verdict would take about %s (--budget %g).",
				what, show_seconds(budget_s).s, budget_s);
		else
			paragraph(page->format, stdout, "%s has too few pairs for an interval.",
				  what);
	}
	free(what);
	free(name);
}

static void print_method(const struct page *page)
{
	const struct compare_result *result = page->result;
	double shortest_ms = NAN, longest_ms = NAN;
	size_t placements = SIZE_MAX, pairs = 0, moved = 0, disturbed = 0;
	struct sm_text text = { 0 };
	const struct compare_row *row;

	for_each_row(row, result) {
		if (row->baseline)
			placements = sm_min(placements, row->placements);
		pairs += row->pairs;
		moved += row->moved;
		disturbed += row->disturbed;
		shortest_ms = fmin(shortest_ms, row->round_ms);
		longest_ms = fmax(longest_ms, row->round_ms);
	}
	sm_text_printf(&text, "Ratio: throughput over the baseline's, with its 95%% interval");
	if (result->nr_comparisons > 1)
		sm_text_printf(&text, " (corrected for %zu comparisons)", result->nr_comparisons);
	sm_text_printf(&text, "; equivalent means within %g%%. From %zu pairs of %g",
		       100 * result->margin, pairs, shortest_ms);
	if (longest_ms > shortest_ms)
		sm_text_printf(&text, " to %g", longest_ms);
	sm_text_printf(&text, " ms rounds in %s", show_seconds(result->wall_s).s);
	if (placements > 1 && placements != SIZE_MAX)
		sm_text_printf(&text, ", with the code at %zu addresses", placements);
	sm_text_puts(&text, ".");
	if (moved || disturbed)
		sm_text_printf(&text, " Dropped: %zu where the CPUs moved, %zu disturbed.", moved,
			       disturbed);
	paragraph(page->format, stdout, "%s", sm_text_str(&text));
	sm_text_free(&text);
}

static void print_trends(const struct page *page)
{
	const struct compare_row *row;
	size_t printed = 0;

	for_each_row(row, page->result) {
		char *name = name_of(page, row), *trend = compare_trend(page->result, row);

		if (trend && !printed++)
			print_gap(page->format, stdout);
		if (trend)
			paragraph(page->format, stdout, "%s: %s.", name, trend);
		free(trend);
		free(name);
	}
}

static void print_page(struct page *page)
{
	const struct compare_result *result = page->result;
	const struct compare_row *row = result->rows;

	print_origin(result->first, page->format, stdout);
	print_legend(page);
	while (row < result->rows + result->nr_rows)
		row = print_lock(page, row);
	if (result->nr_rows) {
		print_gap(page->format, stdout);
		print_method(page);
	}
	if (*plan_fact(result->first, PLAN_NOTE)) {
		print_gap(page->format, stdout);
		paragraph(page->format, stdout, "%s", plan_fact(result->first, PLAN_NOTE));
	}
	for_each_row(row, result)
		if (row->baseline)
			print_notes(page, row);
	print_warnings(&result->warnings, page->format, stdout);
	print_gap(page->format, stdout);
	for_each_row(row, result)
		if (is_first(page, row, false))
			print_source(row->point.label, row->point.record, page->format, stdout);
	print_replay(result->first, page->format, stdout);
	print_trends(page);
}

void compare_print(const struct compare_result *result, enum format format)
{
	if (format == FORMAT_JSON)
		json_print(compare_json(result));
	else if (format == FORMAT_CSV)
		compare_print_csv(result);
	else if (result->first)
		print_page(&(struct page){ .result = result, .format = format });
}
