// SPDX-License-Identifier: GPL-2.0-only
/* A comparison for people, in mail or Markdown: the answers, and then what they rest on. */
#include "userctl/compare/compare.h"

/* A longer label would push a column off the line, so the variants get letters instead. */
#define MAX_LABEL_COLUMNS 11
/* Nobody waits for an answer that takes longer than this. */
#define LONGEST_ADVISED_S 600

/* Which columns and keys a result needs. */
struct page {
	const struct compare_result *result;
	enum format format;
	const char *thread;
	bool locks; /* there is no room for the baseline's lines then */
	bool named; /* without it, there is only one variant to judge */
	bool lettered;
	bool contended;
	bool distances;
	bool moved;
	bool idle; /* some threads left their CPUs, so CPU time says more than throughput does */
};

static struct page page_of(const struct compare_result *result, enum format format,
			   const char *thread)
{
	struct page page = { .result = result, .format = format, .thread = thread ?: "thread" };
	const struct compare_row *row;

	for_each_row(row, result) {
		page.locks |= !!*row->lock;
		page.named |= !*row->lock || row->variant > 1;
		page.lettered |=
			format == FORMAT_TABLE && strlen(row->point.label) > MAX_LABEL_COLUMNS;
		page.contended |= row->point.threads > 1;
		page.distances |= !isnan(row->transfer_ns);
		page.moved |= row->nr_distances > 1;
		page.idle |= row->point.value[METRIC_BUSY_CPUS] < 0.9 * row->point.x;
	}
	return page;
}

static struct sm_word letter(size_t variant)
{
	struct sm_word word;

	snprintf(word.s, sizeof(word.s), "%s%c", variant < 26 ? "" : "A",
		 (int)('A' + variant % 26));
	return word;
}

static bool is_first_of_variant(const struct compare_result *result, const struct compare_row *row)
{
	const struct compare_row *other = result->rows;

	while (other->variant != row->variant)
		other++;
	return other == row;
}

static void print_letters(const struct page *page)
{
	const struct compare_row *row;

	for_each_row(row, page->result)
		if (page->lettered && is_first_of_variant(page->result, row))
			paragraph(page->format, stdout, "%s: %s", letter(row->variant).s,
				  row->point.label);
}

/* The cells that tell a line from the others; with no @row, their headings.  Returns how many. */
static size_t key_cells(const struct page *page, struct table *table, const struct compare_row *row)
{
	if (row)
		table_end_row(table);
	if (page->locks)
		table_cell(table, "%s", row ? row->lock : "operation");
	table_cell(table, "%s%s", row ? row->point.x_text : page->thread, row ? "" : "s");
	if (page->named && !row)
		table_cell(table, page->locks ? "side" : "variant");
	else if (page->named)
		table_cell(table, "%s", page->lettered ? letter(row->variant).s : row->point.label);
	return 1 + page->locks + page->named;
}

static void ratio_cells(const struct page *page, struct table *table, const struct compare_row *row,
			const struct compare_distance *at)
{
	key_cells(page, table, row);
	if (page->distances)
		table_cell(table, "%s", show_distance(at->transfer_ns).s);
	if (!page->locks)
		table_cell(table, "%s", show_rate(at->point.ops_per_s.value).s);
	table_cell(table, "%s", row->baseline ? show_ratio(at->ratio.value).s : "");
	table_cell(table, "%s", row->baseline ? show_ratio(at->ratio.low).s : "");
	table_cell(table, "%s", row->baseline ? show_ratio(at->ratio.high).s : "");
	table_cell(table, "%s",
		   row->baseline && !page->result->emulated ? verdict_names[at->verdict] :
							      compare_verdict(page->result, row).s);
}

static void print_ratio_key(const struct page *page)
{
	const struct compare_result *result = page->result;

	print_gap(page->format, stdout);
	if (page->named)
		print_letters(page);
	paragraph(
		page->format, stdout,
		"The ratio is throughput over that of %s. With 95%% confidence, every true ratio lies between its low and high.%s",
		result->rows->point.label, page->distances ? " " APART_KEY : "");
}

void compare_print_ratios(const struct compare_result *result, enum format format,
			  const char *thread)
{
	const struct compare_row *first, *row, *end = result->rows + result->nr_rows;
	struct page page = page_of(result, format, thread);
	struct table table = { 0 };
	size_t keys, i;

	if (!result->nr_rows)
		return;
	keys = key_cells(&page, &table, NULL) + page.distances;
	if (page.distances)
		table_cell(&table, "apart");
	if (!page.locks)
		table_cell(&table, "ops/s");
	heading_cells(&table, (const char *const[]){ "ratio", "low", "high", "verdict", NULL });
	for_each_row(first, result)
		for (i = 0; !first->baseline && i < first->nr_distances; i++)
			for (row = first + page.locks; row < end && row->series == first->series;
			     row++)
				ratio_cells(&page, &table, row, &row->distances[i]);
	print_gap(format, stdout);
	table_print(&table, format, keys, stdout);
	print_ratio_key(&page);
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
	sm_text_printf(&text, "The %s took turns for %s, in %zu pairs of rounds of %g",
		       page->locks ? "sides" : "variants", show_seconds(result->wall_s).s, pairs,
		       shortest_ms);
	if (longest_ms > shortest_ms)
		sm_text_printf(&text, " to %g", longest_ms);
	sm_text_puts(&text, " ms");
	if (placements > 1 && placements != SIZE_MAX)
		sm_text_printf(&text, ", with their code at %zu addresses", placements);
	sm_text_puts(&text, ".");
	if (moved + disturbed)
		sm_text_printf(&text, " Left out: %zu more in which %s%s%s.", moved + disturbed,
			       disturbed ? "other work took a CPU" : "",
			       moved && disturbed ? " or " : "", moved ? "the CPUs moved" : "");
	paragraph(page->format, stdout, "%s", sm_text_str(&text));
	sm_text_free(&text);
}

/* Those that some row has, and that say something at its number of threads. */
static void choose_metrics(const struct page *page, enum metric_id *shown)
{
	const enum metric_id contended[] = { METRIC_SPIN_FRACTION, METRIC_P99, METRIC_LONGEST_WAIT,
					     METRIC_MIN_SHARE, METRIC_HANDOFFS };
	const struct compare_row *row;
	size_t i;

	if (page->locks)
		*shown++ = METRIC_OPS_PER_S;
	for (i = 0; i < ARRAY_SIZE(contended); i++) {
		bool known = false;

		for_each_row(row, page->result)
			known |= row->point.threads > 1 && !isnan(row->point.value[contended[i]]);
		if (known)
			*shown++ = contended[i];
	}
	if (page->idle)
		*shown++ = METRIC_CPU_PER_OP;
	*shown = METRIC_NONE;
}

void compare_print_details(const struct compare_result *result, enum format format,
			   const char *thread)
{
	struct page page = page_of(result, format, thread);
	enum metric_id shown[NR_METRICS];
	const struct compare_row *row;
	struct table table = { 0 };
	size_t keys;

	if (!result->nr_rows)
		return;
	choose_metrics(&page, shown);
	page.named = true;
	if (*shown) {
		keys = key_cells(&page, &table, NULL);
		metric_headings(&table, shown, format);
		for_each_row(row, result) {
			if (row->point.threads < 2 && page.contended && !page.locks)
				continue;
			key_cells(&page, &table, row);
			metric_cells(&table, shown, &row->point, format);
		}
		print_gap(format, stdout);
		table_print(&table, format, keys, stdout);
		print_gap(format, stdout);
		if (page.locks)
			print_letters(&page);
		print_metric_key(shown, page.moved ? "These are for the commonest distance." : "",
				 format, stdout);
	}
	print_gap(format, stdout);
	print_method(&page);
}

/* One line, for the budget that would decide all that one can. */
static void print_advice(const struct compare_result *result, enum format format)
{
	const struct compare_row *row;
	double budget_s = 0, unit;

	for_each_row(row, result)
		if (row->baseline && !row->same_code && row->needed_s <= LONGEST_ADVISED_S)
			budget_s = fmax(budget_s, row->needed_s);
	if (!budget_s || result->emulated || result->failure)
		return;
	/* One digit: the estimate is no better than that. */
	unit = pow(10, floor(log10(budget_s)));
	print_gap(format, stdout);
	paragraph(format, stdout, "--budget %g would probably decide more.",
		  ceil(budget_s / unit) * unit);
}

void compare_print_warnings(const struct compare_result *result, enum format format)
{
	const struct sm_fact *warning;
	u32 i;

	for (i = 0; i < result->warnings.count; i++) {
		warning = &result->warnings.items[i];
		if (!strcmp(warning->key, "failed"))
			continue;
		print_gap(format, stdout);
		paragraph(format, stdout, "Warning: %s", sm_text_str(&warning->value));
	}
	print_advice(result, format);
}

void compare_print_origin(const struct compare_result *result, enum format format)
{
	const struct compare_row *row;

	if (!result->first)
		return;
	print_gap(format, stdout);
	print_origin(result->first, format, stdout);
	for_each_row(row, result)
		if (is_first_of_variant(result, row))
			print_source(row->point.label, row->point.record, format, stdout);
	print_replay(result->first, format, stdout);
}

static void print_answers(const struct compare_result *result, enum format format)
{
	char *load = compare_load(result, NULL);
	const struct compare_row *row;
	size_t printed = !!result->failure;

	if (result->failure)
		paragraph(format, stdout, "%s", sm_facts_get(&result->warnings, "failed"));
	for_each_row(row, result) {
		char *answer = compare_answer(result, row, NULL);

		if (answer && printed++)
			print_gap(format, stdout);
		if (answer)
			paragraph(
				format, stdout, "%s%s%s%s", row->lock, *row->lock ? ": " : "",
				answer,
				row->same_code ?
					" The two are the same machine code, with the same settings." :
					"");
		free(answer);
	}
	if (!printed)
		paragraph(format, stdout,
			  "No pair of rounds was finished, so there is no verdict.");
	if (*load) {
		print_gap(format, stdout);
		paragraph(format, stdout, "%s", load);
	}
	free(load);
}

void compare_print(const struct compare_result *result, enum format format)
{
	if (format == FORMAT_JSON) {
		json_print(compare_json(result));
	} else if (format == FORMAT_CSV) {
		compare_print_csv(result);
	} else if (result->first) {
		print_answers(result, format);
		compare_print_ratios(result, format, NULL);
		compare_print_warnings(result, format);
		compare_print_details(result, format, NULL);
		compare_print_origin(result, format);
	}
}
