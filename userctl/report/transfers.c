// SPDX-License-Identifier: GPL-2.0-only
/* The cost of a cache line: core-to-core matrices, and the tables of single accesses. */
#include "userctl/c2c/matrix.h"
#include "userctl/line/output.h"
#include "userctl/output/words.h"
#include "userctl/report/content.h"

/* The table says all that a smaller heat map does. */
#define MIN_MAPPED_CPUS 4

static void add_layer(const struct writer *writer, const struct c2c_matrix *matrix,
		      const struct c2c_layer *layer)
{
	u32 relation;

	for (relation = 0; relation < NR_RELATIONS; relation++) {
		const struct c2c_stats *stats = &layer->relations[relation];
		struct sm_text *entry;

		if (!stats->pairs)
			continue;
		entry = writer_entry(writer,
				     html_table_row(&writer->section->table, layer->op,
						    relation_label(relation, matrix->hybrid).s,
						    relation));
		html(entry, "<b>%s</b>", show_ns(stats->ns).s);
		if (stats->pairs > 1)
			html(entry, "<small>%s to %s, over %zu pairs</small>",
			     show_ns(stats->min_ns).s, show_ns(stats->max_ns).s, stats->pairs);
	}
}

static void answer_transfer(const struct writer *writer, const struct c2c_matrix *matrix)
{
	char *answer = c2c_answer(matrix, matrix->layers);

	writer_answer(writer, "How long does a cache line take to move between CPUs?", "c2c",
		      answer);
	free(answer);
}

void add_matrix(struct contents *contents, const struct dataset *dataset)
{
	struct sm_facts warnings = { 0 };
	struct c2c_matrix matrix = { 0 };
	struct plot plot = { 0 };
	struct writer writer;
	size_t i;

	if (!writer_begin(&writer, contents, dataset, NULL, ""))
		return;
	if (writer.first) {
		html(&writer.section->title, "Moving a cache line from one CPU to another");
		html(&writer.section->intro,
		     "Two CPUs force a line back and forth, and this is the time one way. No lock can change owner faster. Each heat map has a scale of its own.");
		writer.section->table.name_heading = "op";
		writer.section->table.x_heading = "the CPUs";
	}
	c2c_matrix_build(&matrix, dataset->records, dataset->count);
	for (i = 0; i < matrix.nr_layers; i++)
		add_layer(&writer, &matrix, &matrix.layers[i]);
	if (matrix.nr_layers)
		answer_transfer(&writer, &matrix);
	if (matrix.nr_layers && matrix.nr_cpus >= MIN_MAPPED_CPUS && !dataset->machine->emulated) {
		c2c_heat_map(&matrix, &plot);
		writer_plot(&writer, &plot, "each pair of CPUs");
	}
	if (matrix.nr_layers)
		c2c_warnings(&matrix, &warnings);
	else
		sm_facts_add(&warnings, "empty", "no pair was measured");
	writer_warnings(&writer, &warnings);
	writer_origin(&writer, dataset->records[0]);
	sm_facts_free(&warnings);
	c2c_matrix_free(&matrix);
}

static void write_cost(struct sm_text *entry, const struct line_cell *cell)
{
	if (!cell->rounds) {
		html(entry, "<small>not measured: %s</small>", cell->why);
		return;
	}
	html(entry, "<b>%s</b>", show_ns(cell->ns.value).s);
	if (isfinite(cell->ns.low))
		html(entry, " <small>%s to %s</small>", show_ns(cell->ns.low).s,
		     show_ns(cell->ns.high).s);
}

static void add_table(const struct writer *parent, const struct line_costs *costs,
		      const struct line_table *table)
{
	struct sm_word label = line_table_label(costs, table);
	const struct line_mode *mode;
	struct writer writer;
	int i;

	if (!writer_begin(&writer, parent->contents, parent->dataset, parent->section, label.s))
		return;
	if (writer.first)
		html(&writer.section->title, "Two CPUs: %s", label.s);
	writer.section->table.name_heading = "the line is";
	writer.section->table.x_heading = "op";
	for (mode = table->modes; mode < table->modes + table->nr_modes; mode++) {
		for (i = 0; i < SM_NR_STATES * SM_NR_OPS; i++) {
			enum sm_state state = i / SM_NR_OPS;
			enum sm_op op = line_ops[i % SM_NR_OPS];
			struct sm_text *entry;

			if (!line_cell_asked(&mode->cells[op][state]))
				continue;
			entry = writer_entry(&writer, html_table_row(&writer.section->table,
								     line_state_name(state),
								     line_op_name(op), i));
			write_cost(entry, &mode->cells[op][state]);
			if (table->nr_modes > 1)
				html(entry, " <small>while %s apart</small>",
				     show_distance(mode->transfer_ns).s);
		}
	}
}

static void answer_access(const struct writer *writer, const struct line_costs *costs)
{
	char *answer = line_answer(costs);

	writer_answer(writer, "What does one access to a cache line cost?", "line", answer);
	free(answer);
}

void add_access(struct contents *contents, const struct dataset *dataset)
{
	struct line_costs costs;
	struct writer writer;
	size_t i;

	if (!writer_begin(&writer, contents, dataset, NULL, ""))
		return;
	if (writer.first) {
		html(&writer.section->title, "One access, by where its line is");
		html(&writer.section->intro,
		     "The median and its 95%% interval. The line was last written by this CPU (own) or by the other (modified), "
		     "read by the other alone (exclusive) or by both (shared), or is in no cache (memory). A store includes a full barrier, cas-fail is a compare-and-swap that fails, and load-cas tests before its compare-and-swap.");
	}
	line_costs_build(&costs, dataset->records, dataset->count);
	for (i = 0; i < costs.count; i++)
		add_table(&writer, &costs, &costs.tables[i]);
	if (costs.count)
		answer_access(&writer, &costs);
	writer_warnings(&writer, &costs.warnings);
	writer_origin(&writer, dataset->records[0]);
	line_costs_free(&costs);
}
