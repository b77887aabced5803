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
	FILE *out;
	bool locks; /* there is no room for the baseline's lines then */
	bool named; /* without it, there is only one variant to judge */
	bool lettered;
	bool contended;
	bool distances;
	bool moved;
	bool idle; /* some threads left their CPUs, so CPU time says more than throughput does */
};

static struct page page_of(const struct compare_result *result, enum format format,
			   const char *thread, FILE *out)
{
	struct page page = {
		.result = result, .format = format, .thread = thread ?: "thread", .out = out
	};
	const struct compare_row *row;

	for_each_row(row, result) {
		page.locks |= !!*row->lock;
		page.named |= !*row->lock || row->variant > 1;
		page.lettered |=
			format == FORMAT_TABLE && strlen(row->point.label) > MAX_LABEL_COLUMNS;
		page.contended |= row->point.threads > 1;
		page.distances |= !isnan(row->transfer_ns);
		page.moved |= row->nr_distances > 1;
		page.idle |= row->point.threads > 1 &&
			     row->point.value[METRIC_BUSY_CPUS] < 0.9 * row->point.x;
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
			paragraph(page->format, page->out, "%s: %s", letter(row->variant).s,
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
		   !row->baseline	  ? "baseline" :
		   page->result->emulated ? "meaningless" :
					    verdict_names[at->verdict]);
}

static void print_ratio_key(const struct page *page, size_t left_out)
{
	struct sm_word more = { "" };

	if (left_out)
		snprintf(more.s, sizeof(more.s), " --details shows %u more line%s.", (u32)left_out,
			 plural_s(left_out));
	if (!page->locks)
		print_gap(page->format, page->out);
	if (page->named)
		print_letters(page);
	paragraph(page->format, page->out,
		  "The ratio is throughput over that of %s, with its 95%% interval.%s%s",
		  page->result->rows->point.label, page->distances ? " " APART_KEY : "", more.s);
}

/*
 * How much a line tells: by how far its interval clears 1, or less than 0 if it does not.
 * A row without pairs says that something went wrong, and is the last to go.
 */
static double worth(const struct compare_row *row, const struct compare_distance *at)
{
	if (!row->pairs)
		return INFINITY;
	if (at->noisy || isnan(at->ratio.low))
		return -INFINITY;
	return fabs(log(at->ratio.value)) - stats_reach(at->ratio);
}

/* How many lines tell more than that of @own_row at @distance, or as much and come before it. */
static size_t rank_of(const struct compare_result *result, const struct compare_row *own_row,
		      size_t distance)
{
	const struct compare_distance *own = &own_row->distances[distance], *at;
	double own_worth = worth(own_row, own);
	const struct compare_row *row;
	size_t rank = 0;

	for_each_row(row, result)
		for_each_distance(at, row)
			rank += row->baseline && (worth(row, at) > own_worth ||
						  (worth(row, at) == own_worth && at < own));
	return rank;
}

/* With only the @most lines that tell most, unless that is 0. */
static void print_ratios(const struct page *page, size_t most)
{
	const struct compare_result *result = page->result;
	const struct compare_row *first, *row, *end = result->rows + result->nr_rows;
	struct table table = { 0 };
	size_t keys = key_cells(page, &table, NULL) + page->distances, left_out = 0, i;

	if (page->distances)
		table_cell(&table, "apart");
	if (!page->locks)
		table_cell(&table, "ops/s");
	heading_cells(&table, (const char *const[]){ "ratio", "low", "high", "verdict", NULL });
	for_each_row(first, result) {
		for (i = 0; !first->baseline && i < first->nr_distances; i++) {
			for (row = first + page->locks; row < end && row->series == first->series;
			     row++) {
				if (most && row->baseline && rank_of(result, row, i) >= most)
					left_out++;
				else
					ratio_cells(page, &table, row, &row->distances[i]);
			}
		}
	}
	print_gap(page->format, page->out);
	table_print(&table, page->format, keys, page->out);
	print_ratio_key(page, left_out);
}

void compare_print_ratios(const struct compare_result *result, enum format format,
			  const char *thread, size_t most, FILE *out)
{
	struct page page = page_of(result, format, thread, out);

	if (result->nr_rows)
		print_ratios(&page, most);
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
	paragraph(page->format, page->out, "%s", sm_text_str(&text));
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
			   const char *thread, FILE *out)
{
	struct page page = page_of(result, format, thread, out);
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
		print_gap(format, out);
		table_print(&table, format, keys, out);
		print_gap(format, out);
		if (page.locks)
			print_letters(&page);
		print_metric_key(shown, page.moved ? "These are for the commonest distance." : "",
				 format, out);
	}
	print_gap(format, out);
	print_method(&page);
}

void compare_print_advice(const struct compare_result *result, enum format format, FILE *out)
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
	print_gap(format, out);
	paragraph(format, out, "--budget %g would probably decide more.",
		  ceil(budget_s / unit) * unit);
}

void compare_print_warnings(const struct compare_result *result, enum format format,
			    const char *except, FILE *out)
{
	const struct sm_fact *warning;
	u32 i;

	for (i = 0; i < result->warnings.count; i++) {
		warning = &result->warnings.items[i];
		if (!strcmp(warning->key, "failed") || !strcmp(warning->key, except))
			continue;
		print_gap(format, out);
		paragraph(format, out, "Warning: %s", sm_text_str(&warning->value));
	}
}

void compare_print_origin(const struct compare_result *result, enum format format, FILE *out)
{
	const struct compare_row *row;

	if (!result->first)
		return;
	print_gap(format, out);
	print_origin_and_build(result->first, format, out);
	for_each_row(row, result)
		if (is_first_of_variant(result, row))
			print_source(row->point.label, row->point.record, format, out);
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
		compare_print_ratios(result, format, NULL, 0, stdout);
		compare_print_warnings(result, format, "", stdout);
		compare_print_advice(result, format, stdout);
		compare_print_details(result, format, NULL, stdout);
		compare_print_origin(result, format, stdout);
		print_command(result->first, format, stdout);
	}
}
