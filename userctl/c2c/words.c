// SPDX-License-Identifier: GPL-2.0-only
/* A matrix in words and small tables, for the terminal, the heat map and the report alike. */
#include "userctl/analysis/facts.h"
#include "userctl/c2c/matrix.h"
#include "userctl/output/words.h"
#include "userctl/record/plan_facts.h"

/* What is left of a line beside the other columns of the clusters' table. */
#define GROUPS_COLUMNS 23

static const char *op_words(const struct c2c_layer *layer)
{
	static const char *const words[C2C_NR_OPS] = {
		[SM_OP_CAS] = "compare-and-swap",
		[SM_OP_XCHG] = "atomic exchange",
		[SM_OP_STORE] = "a plain store",
	};

	return words[layer->pairs->all.op];
}

static void answer_for_pair(const struct c2c_matrix *matrix, const struct c2c_pair *pair,
			    struct sm_text *text)
{
	struct c2c_mode modes[C2C_MAX_MODES];
	size_t count = c2c_modes(matrix, pair, modes), i;

	for (i = 0; i < count; i++)
		sm_text_printf(text, "%s%s", i ? " or " : "", show_ns(modes[i].ns).s);
	sm_text_printf(text, " between CPUs %d and %d.", c2c_cpu_number(matrix, pair->all.from),
		       c2c_cpu_number(matrix, pair->all.to));
	if (pair->moved)
		sm_text_puts(text, " Their distance changed while we measured.");
}

static void answer_for_pairs(const struct c2c_matrix *matrix, const struct c2c_layer *layer,
			     struct sm_text *text)
{
	const struct c2c_stats *all = layer->relations, *near = NULL, *far = NULL, *at;

	for (at = all; at < all + NR_RELATIONS; at++) {
		if (at->pairs && (!near || at->ns < near->ns))
			near = at;
		if (at->pairs && (!far || at->ns > far->ns))
			far = at;
	}
	if (near && far && near != far)
		sm_text_printf(
			text, "%s between the nearest CPUs (%s), and %s between the farthest (%s).",
			show_ns(near->ns).s, relation_label(near - all, matrix->hybrid).s,
			show_ns(far->ns).s, relation_label(far - all, matrix->hybrid).s);
	else if (layer->nr_clusters > 1)
		sm_text_printf(
			text,
			"%s between the nearest CPUs and %s between the farthest, though the topology shows no difference between them.",
			show_ns(layer->clusters->stats.ns).s,
			show_ns(layer->clusters[layer->nr_clusters - 1].stats.ns).s);
	else
		sm_text_printf(text, "%s, the median of %zu pairs of CPUs.",
			       show_ns(layer->clusters->stats.ns).s, layer->nr_pairs);
}

char *c2c_answer(const struct c2c_matrix *matrix, const struct c2c_layer *layer)
{
	struct sm_text text = { 0 };

	sm_text_printf(&text, "Moving a cache line by %s takes ", op_words(layer));
	if (layer->nr_pairs == 1)
		answer_for_pair(matrix, layer->pairs, &text);
	else
		answer_for_pairs(matrix, layer, &text);
	return finish_text(&text);
}

static void add_heading(struct table *table, const char *first)
{
	heading_cells(table, (const char *const[]){ first, "pairs", "median", "min", "max", NULL });
}

static void add_stats(struct table *table, const struct c2c_stats *stats)
{
	table_cell(table, "%zu", stats->pairs);
	table_cell(table, "%.1f", stats->ns);
	table_cell(table, "%.1f", stats->min_ns);
	table_cell(table, "%.1f", stats->max_ns);
}

void c2c_relation_table(const struct c2c_matrix *matrix, const struct c2c_layer *layer,
			struct table *table)
{
	u32 i;

	add_heading(table, "relation");
	table_cell(table, "line spread");
	table_end_row(table);
	for (i = 0; i < NR_RELATIONS; i++) {
		if (!layer->relations[i].pairs)
			continue;
		table_cell(table, "%s", relation_label(i, matrix->hybrid).s);
		add_stats(table, &layer->relations[i]);
		table_cell(table, "%.0f%%", 100 * layer->relations[i].line_spread);
		table_end_row(table);
	}
}

static int by_number(const void *left, const void *right)
{
	return *(const u16 *)left - *(const u16 *)right;
}

static void list_group(const struct c2c_matrix *matrix, const struct c2c_cluster *cluster,
		       size_t first, struct sm_cpu_list *list)
{
	size_t i;

	list->count = 0;
	for (i = first; i < matrix->nr_cpus; i++)
		if (cluster->group[i] == first)
			list->cpu[list->count++] = c2c_cpu_number(matrix, i);
	qsort(list->cpu, list->count, sizeof(*list->cpu), by_number);
}

/* Their number, and "{0-7} {8-15}" with as many of the sets as fit. */
static void add_groups(const struct c2c_matrix *matrix, const struct c2c_cluster *cluster,
		       struct table *table)
{
	struct sm_text text = { 0 };
	struct sm_cpu_list list;
	size_t i;

	table_cell(table, "%zu", cluster->nr_groups);
	for (i = 0; i < matrix->nr_cpus; i++) {
		size_t len = text.len;

		if (cluster->group[i] != i)
			continue;
		list_group(matrix, cluster, i, &list);
		sm_text_puts(&text, "{");
		sm_cpu_list_format(&list, &text);
		sm_text_puts(&text, "} ");
		if (text.len + strlen("...") > GROUPS_COLUMNS) {
			sm_text_truncate(&text, len);
			sm_text_puts(&text, "... ");
			break;
		}
	}
	table_cell(table, "%.*s", (int)text.len - 1, sm_text_str(&text));
	sm_text_free(&text);
}

void c2c_cluster_table(const struct c2c_matrix *matrix, const struct c2c_layer *layer,
		       struct table *table)
{
	size_t i;

	add_heading(table, "cluster");
	if (layer->clusters->group)
		heading_cells(table, (const char *const[]){ "groups", "their CPUs", NULL });
	table_end_row(table);
	for (i = 0; i < layer->nr_clusters; i++) {
		table_cell(table, "%zu", i + 1);
		add_stats(table, &layer->clusters[i].stats);
		if (layer->clusters[i].group)
			add_groups(matrix, &layer->clusters[i], table);
		table_end_row(table);
	}
}

static void add_modes(const struct c2c_matrix *matrix, const struct c2c_pair *pair,
		      struct table *table)
{
	struct c2c_mode modes[C2C_MAX_MODES];
	size_t count = c2c_modes(matrix, pair, modes), i;
	struct sm_text text = { 0 };

	for (i = 0; i < count; i++)
		sm_text_printf(&text, "%s%.1f ns in %u", i ? ", " : "", modes[i].ns,
			       modes[i].rounds);
	table_cell(table, "%s", sm_text_str(&text));
	sm_text_free(&text);
}

void c2c_moved_table(const struct c2c_matrix *matrix, const struct c2c_layer *layer, size_t limit,
		     struct table *table)
{
	const struct c2c_pair *pair;

	table_cell(table, "CPUs");
	table_cell(table, "each time, and in how many rounds");
	table_end_row(table);
	for (pair = layer->pairs; limit && pair < layer->pairs + layer->nr_pairs; pair++) {
		if (!pair->moved)
			continue;
		table_cell(table, "%d,%d", c2c_cpu_number(matrix, pair->all.from),
			   c2c_cpu_number(matrix, pair->all.to));
		add_modes(matrix, pair, table);
		table_end_row(table);
		limit--;
	}
}

void c2c_warnings(const struct c2c_matrix *matrix, struct sm_facts *warnings)
{
	u64 planned = plan_number(&matrix->runs.first, PLAN_MEASUREMENTS);
	size_t moved = 0, i;

	for (i = 0; i < matrix->nr_layers; i++)
		moved = sm_max(moved, matrix->layers[i].nr_moved);
	if (planned != SM_UNKNOWN && matrix->nr_rounds < planned)
		sm_facts_add(warnings, "incomplete",
			     "only %zu of the plan's %llu measurements were made",
			     matrix->nr_rounds, planned);
	if (moved)
		sm_facts_add(
			warnings, "moved",
			"the distance of %zu pair%s of CPUs changed while we measured, as it does when a host moves virtual CPUs; such a pair is given the distance of its median round",
			moved, plural_s(moved));
	if (matrix->parallel)
		sm_facts_add(warnings, "parallel",
			     "pairs ran in parallel, so they may have slowed each other");
	c2c_runs_warn(&matrix->runs, 1, warnings);
}
