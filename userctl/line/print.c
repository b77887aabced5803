// SPDX-License-Identifier: GPL-2.0-only
/* The costs for people: tables, and a plot. */
#include "userctl/analysis/facts.h"
#include "userctl/line/output.h"
#include "userctl/output/chart.h"
#include "userctl/output/origin.h"
#include "userctl/output/words.h"

static const char *const op_words[SM_NR_OPS] = {
	[SM_OP_CAS] = "a compare-and-swap (CAS)",
	[SM_OP_XCHG] = "an atomic exchange",
	[SM_OP_STORE] = "a store with its barrier",
	[SM_OP_LOAD] = "a load",
	[SM_OP_ADD] = "an atomic add",
	[SM_OP_CAS_FAIL] = "a failed compare-and-swap (CAS)",
	[SM_OP_LOAD_CAS] = "a test with its compare-and-swap (CAS)",
};

static const char *const state_words[SM_NR_STATES] = {
	[SM_STATE_OWN] = "this CPU wrote it last",
	[SM_STATE_MODIFIED] = "the other CPU wrote it last",
	[SM_STATE_EXCLUSIVE] = "only the other CPU has read it",
	[SM_STATE_SHARED] = "both CPUs have read it",
	[SM_STATE_MEMORY] = "no cache has it",
};

struct sm_word line_table_label(const struct line_costs *costs, const struct line_table *table)
{
	struct sm_word label;

	snprintf(label.s, sizeof(label.s), "%.36s%s",
		 table->to < 0 ? "one CPU" : relation_label(table->relation, costs->hybrid).s,
		 !*table->atomics		? "" :
		 !strcmp(table->atomics, "lse") ? ", LSE" :
						  ", LL/SC");
	return label;
}

static void add_cell(const struct line_cell *cell, struct table *out)
{
	double ns = cell->ns.value, error = fmax(cell->ns.high - ns, ns - cell->ns.low) / ns;
	struct sm_word margin = { "" };

	if (!isnan(error))
		snprintf(margin.s, sizeof(margin.s), "+-%.0f%%", ceil(100 * error));
	if (cell->rounds)
		table_cell(out, "%.*f %5s", (ns < 99.95) + (ns < 9.995), ns, margin.s);
	else
		table_cell(out, "- %5s", "");
}

/* A row for each op and a column for each state that was asked for. */
static void mode_table(const struct line_mode *mode, struct table *out)
{
	bool rows[SM_NR_OPS] = { false }, columns[SM_NR_STATES] = { false };
	int row, state;

	for (row = 0; row < SM_NR_OPS; row++)
		for (state = 0; state < SM_NR_STATES; state++)
			if (line_cell_asked(&mode->cells[line_ops[row]][state]))
				rows[row] = columns[state] = true;
	table_cell(out, "op");
	for (state = 0; state < SM_NR_STATES; state++)
		if (columns[state])
			table_cell(out, "%s", line_state_name(state));
	table_end_row(out);
	for (row = 0; row < SM_NR_OPS; row++) {
		if (!rows[row])
			continue;
		table_cell(out, "%s", line_op_name(line_ops[row]));
		for (state = 0; state < SM_NR_STATES; state++)
			if (columns[state])
				add_cell(&mode->cells[line_ops[row]][state], out);
		table_end_row(out);
	}
}

static bool empty_for(const struct line_mode *mode, int op, int state, const char *why)
{
	return mode->cells[op][state].why && !strcmp(mode->cells[op][state].why, why);
}

/* Name the cells that are empty for the reason @why, a whole column by its state alone. */
static void name_empty_cells(const struct line_mode *mode, const char *why, struct sm_text *names)
{
	int row, state;

	for (state = 0; state < SM_NR_STATES; state++) {
		struct sm_error ops = { "" };
		bool whole = true;

		for (row = 0; row < SM_NR_OPS; row++) {
			if (empty_for(mode, line_ops[row], state, why))
				sm_fail_more(&ops, "%s %s", *ops.text ? "," : "for",
					     line_op_name(line_ops[row]));
			else if (line_cell_asked(&mode->cells[line_ops[row]][state]))
				whole = false;
		}
		if (*ops.text)
			sm_text_printf(names, "%s%s%s%s", names->len ? "; " : "",
				       line_state_name(state), whole ? "" : " ",
				       whole ? "" : ops.text);
	}
}

/* Each reason once. */
static void print_reasons(const struct line_mode *mode, enum format format)
{
	int cell, earlier;

	for (cell = 0; cell < SM_NR_OPS * SM_NR_STATES; cell++) {
		const char *why = mode->cells[cell % SM_NR_OPS][cell / SM_NR_OPS].why;
		struct sm_text names = { 0 };

		for (earlier = 0; why && earlier < cell; earlier++)
			if (empty_for(mode, earlier % SM_NR_OPS, earlier / SM_NR_OPS, why))
				why = NULL;
		if (!why)
			continue;
		name_empty_cells(mode, why, &names);
		paragraph(format, stdout, "Not measured (%s): %s.", why, sm_text_str(&names));
		sm_text_free(&names);
	}
}

static void print_mode(const struct line_costs *costs, const struct line_table *table,
		       const struct line_mode *mode, enum format format)
{
	struct sm_error title;
	struct table out = { 0 };

	sm_fail(&title, "Nanoseconds for one access by CPU %d", table->from);
	if (table->to >= 0)
		sm_fail_more(&title, ", with CPU %d as the other", table->to);
	if (table->to >= 0 || *table->atomics)
		sm_fail_more(&title, " (%s)", line_table_label(costs, table).s);
	if (!isnan(mode->transfer_ns))
		sm_fail_more(&title, ", while the two were %s apart",
			     show_distance(mode->transfer_ns).s);
	print_gap(format, stdout);
	paragraph(format, stdout, "%s:", title.text);
	mode_table(mode, &out);
	table_print(&out, format, 1, stdout);
	print_reasons(mode, format);
}

/* The first op that was timed, which is CAS if that was, in its first two states. */
static void answer_at(const struct line_mode *mode, struct sm_text *text)
{
	int op, state, said = 0;

	for (op = 0; op < SM_NR_OPS && !said; op++) {
		for (state = 0; state < SM_NR_STATES && said < 2; state++) {
			if (!mode->cells[op][state].rounds)
				continue;
			if (!said++)
				sm_text_printf(text, "%s on a cache line takes", op_words[op]);
			sm_text_printf(text, "%s %s if %s", said > 1 ? ", and" : "",
				       show_ns(mode->cells[op][state].ns.value).s,
				       state_words[state]);
		}
	}
	sm_text_puts(text, said ? "." : "no access could be timed.");
}

char *line_answer(const struct line_costs *costs)
{
	const struct line_table *table = line_farthest(costs);
	const struct line_mode *mode;
	struct sm_text text = { 0 };

	for (mode = table->modes; mode < table->modes + table->nr_modes; mode++) {
		if (table->to < 0)
			sm_text_printf(&text, "On CPU %d, ", table->from);
		else if (isnan(mode->transfer_ns))
			sm_text_printf(&text, "%sWith two CPUs (%s), ", text.len ? " " : "",
				       line_table_label(costs, table).s);
		else if (mode == table->modes)
			sm_text_printf(&text, "With two CPUs %s apart (%s), ",
				       show_distance(mode->transfer_ns).s,
				       line_table_label(costs, table).s);
		else
			sm_text_printf(&text, " While they are %s apart, ",
				       show_distance(mode->transfer_ns).s);
		answer_at(mode, &text);
	}
	return finish_text(&text);
}

static void print_meaning(const struct line_costs *costs, enum format format)
{
	const struct line_table *table = line_farthest(costs);
	struct sm_facts sentences = { 0 };
	char *answer;
	u32 i;

	if (record_emulated(&costs->runs.first)) {
		paragraph(format, stdout, "The CPU is emulated, so these times mean nothing.");
		return;
	}
	answer = line_answer(costs);
	paragraph(format, stdout, "%s", answer);
	free(answer);
	line_advice(table->modes, &sentences);
	for (i = 0; i < sentences.count; i++) {
		print_gap(format, stdout);
		if (!i && table->nr_modes > 1)
			paragraph(format, stdout, "For a lock, while the CPUs are %s apart:",
				  show_distance(table->modes->transfer_ns).s);
		paragraph(format, stdout, "%s", sm_text_str(&sentences.items[i].value));
	}
	sm_facts_free(&sentences);
}

static void print_legend(const struct line_costs *costs, enum format format)
{
	struct sm_error states = { "" };
	int state;

	for (state = 0; state < SM_NR_STATES; state++)
		sm_fail_more(&states, "%s \"%s\" if %s", state ? ";" : "", line_state_name(state),
			     state_words[state]);
	print_gap(format, stdout);
	paragraph(format, stdout, "A cache line is%s.", states.text);
	paragraph(
		format, stdout,
		"\"store\" includes a full barrier, \"cas-fail\" is a CAS that fails, and \"load-cas\" tests before its CAS. +- gives the 95%% interval, where there were enough rounds for one.%s",
		costs->tables->to < 0 ?
			"" :
			" CPUs are as far apart as a cache line takes to move between them.");
}

void line_print(const struct line_costs *costs, enum format format)
{
	const struct record *first = &costs->runs.first;
	const char *label = sm_fact(&first->res, SM_CONFIG, "label");
	const struct line_table *table;
	size_t i;

	print_meaning(costs, format);
	for (table = costs->tables; table < costs->tables + costs->count; table++)
		for (i = 0; i < table->nr_modes; i++)
			print_mode(costs, table, &table->modes[i], format);
	print_legend(costs, format);
	print_warnings(&costs->warnings, format, stdout);
	print_gap(format, stdout);
	if (*label)
		paragraph(format, stdout, "Label: %s", label);
	print_origin(first, format, stdout);
	print_replay(first, format, stdout);
}

bool line_plot(const struct line_costs *costs, struct plot *plot)
{
	struct chart chart = { .origin = &costs->runs.first,
			       .title = "One access to a cache line",
			       .x_label = "where the line is",
			       .y_label = "ns",
			       .categories = true,
			       .times = true };
	size_t count = costs->count * SM_NR_STATES, row, x;
	char **names = xcalloc(count + 1, sizeof(*names));
	bool drawn;

	for (x = 0; x < count; x++)
		names[x] = xasprintf(
			"%s%s%s", line_state_name(x % SM_NR_STATES), costs->count > 1 ? ", " : "",
			costs->count > 1 ?
				line_table_label(costs, &costs->tables[x / SM_NR_STATES]).s :
				"");
	for (row = 0; row < SM_NR_OPS; row++) {
		chart_line(&chart, line_op_name(line_ops[row]), row);
		for (x = 0; x < count; x++) {
			const struct line_mode *mode = costs->tables[x / SM_NR_STATES].modes;
			struct interval ns = mode->cells[line_ops[row]][x % SM_NR_STATES].ns;

			chart_mark(&chart, (struct chart_mark){ (double)x, names[x], ns });
		}
	}
	drawn = chart_draw(&chart, plot);
	if (drawn && costs->count > 1) {
		plot->width += 200 * (int)(costs->count - 1);
		plot->height += 120;
	}
	while (count--)
		free(names[count]);
	free(names);
	return drawn;
}
