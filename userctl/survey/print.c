// SPDX-License-Identifier: GPL-2.0-only
/* A survey's summary, from its records alone: for a mail, and for programs. */
#include "userctl/c2c/output.h"
#include "userctl/experiment/catalog.h"
#include "userctl/experiment/print.h"
#include "userctl/experiment/summary.h"
#include "userctl/line/output.h"
#include "userctl/output/words.h"
#include "userctl/survey/survey.h"

#define DATE_BYTES 10
/* A heading, one doubt, and the count of the others. */
#define LEAST_DOUBT_LINES 4
#define SHOWN_MODES 2UL

struct digest {
	const struct record *first;
	double spent_s;
	double budget_s;
	struct c2c_matrix matrix;
	struct line_costs costs;
	struct summary summary;
	json_t *experiments; /* only if it is wanted; likewise @csv */
	struct table csv;
};

static bool is_complete(const struct digest *digest)
{
	return digest->spent_s >= (1 - SURVEY_SLACK) * digest->budget_s;
}

static void add_experiment(struct digest *digest, const struct experiment *experiment,
			   const struct record *const *records, size_t count, enum format format)
{
	const struct record **own =
		plan_select(records, count, PLAN_EXPERIMENT, experiment->name, &count);
	const char *why = journal_skipped(digest->first, experiment);
	struct outcome outcome;

	if (*why)
		sm_facts_add(&digest->summary.skipped, experiment->name, "%s", why);
	if (count) {
		outcome_analyse(experiment, own, count, &outcome);
		summary_add(&digest->summary, &outcome);
		if (format == FORMAT_CSV)
			outcome_csv(&outcome, &digest->csv);
		else if (format == FORMAT_JSON)
			json_push(digest->experiments, outcome_json(&outcome));
		outcome_free(&outcome);
	}
	free(own);
}

static void doubt_lines(struct digest *digest)
{
	const struct c2c_layer *layer = digest->matrix.layers;
	struct sm_facts *doubts = &digest->summary.doubts;

	if (record_emulated(digest->first))
		sm_facts_add(doubts, "emulated",
			     "The CPU is emulated: every timing is meaningless.");
	if (!is_complete(digest))
		sm_facts_add(doubts, "incomplete", "The survey was cut short; --resume goes on.");
	if (digest->matrix.nr_layers && layer->nr_moved)
		sm_facts_add(
			doubts, "moved",
			"The host moved the CPUs: %zu of %zu pairs changed their distance, and each shows a usual one.",
			layer->nr_moved, layer->nr_pairs);
}

static void digest_build(struct digest *digest, const struct record *const *records, size_t count,
			 enum format format)
{
	const struct experiment *experiment;
	const struct record **own;
	size_t found;

	*digest = (struct digest){ records[0], .experiments = json_array() };
	journal_times(records, count, &digest->spent_s, &digest->budget_s);
	own = plan_select(records, count, PLAN_COMMAND, "c2c", &found);
	c2c_matrix_build(&digest->matrix, own, found);
	free(own);
	own = plan_select(records, count, PLAN_COMMAND, "line", &found);
	line_costs_build(&digest->costs, own, found);
	free(own);
	summary_describe(&digest->summary, digest->first);
	doubt_lines(digest);
	add_experiment(digest, &scaling_experiment, records, count, format);
	for_each_experiment(experiment)
		add_experiment(digest, experiment, records, count, format);
}

static void digest_free(struct digest *digest)
{
	c2c_matrix_free(&digest->matrix);
	line_costs_free(&digest->costs);
	summary_free(&digest->summary);
	json_decref(digest->experiments);
}

static void print_machine(const struct digest *digest, enum format format, FILE *out)
{
	static const char *const units[] = { "cores", "packages", "nodes" };
	const struct sm_result *res = &digest->first->res;
	const char *label = sm_fact(res, SM_CONFIG, "label");
	struct sm_text text = { 0 };
	size_t i;

	sm_text_printf(&text, "Survey of %.*s, %s", DATE_BYTES, sm_fact(res, SM_RUN, "date"),
		       is_complete(digest) ? "in " : "cut short at ");
	sm_text_puts(&text,
		     show_seconds(is_complete(digest) ? digest->budget_s : digest->spent_s).s);
	if (*label)
		sm_text_printf(&text, ": %.30s", label);
	print_title(sm_text_str(&text), 1, format, out);
	sm_text_truncate(&text, 0);
	for (i = 0; i < ARRAY_SIZE(units); i++) {
		u64 count = record_number(digest->first, SM_MACHINE, units[i]);

		if (count != SM_UNKNOWN)
			sm_text_printf(&text, "%s %llu %.*s", text.len ? "," : ";", count,
				       (int)strlen(units[i]) - (count == 1), units[i]);
	}
	paragraph(format, out, "Machine: %.200s%s", digest->summary.machine, sm_text_str(&text));
	sm_text_free(&text);
}

static const enum sm_op shown_ops[] = { SM_OP_LOAD, SM_OP_ADD, SM_OP_CAS, SM_OP_LOAD_CAS };

static void access_row(struct table *table, const char *name, double transfer_ns,
		       const struct line_mode *mode, enum sm_state state)
{
	size_t i;

	table_end_row(table);
	table_cell(table, "%s", name);
	table_cell(table, "%s", show_count(transfer_ns).s);
	for (i = 0; i < ARRAY_SIZE(shown_ops); i++)
		table_cell(table, "%s",
			   show_count(mode ? mode->cells[shown_ops[i]][state].ns.value : NAN).s);
}

/* A row's figures are of one distance, even if the host moved the CPUs between its columns. */
static double transfer_beside(const struct line_mode *mode, double median_ns)
{
	if (isnan(median_ns) || transfers_differ(mode->transfer_ns, median_ns))
		return mode->transfer_ns;
	return median_ns;
}

static void relation_rows(struct table *table, const struct digest *digest, u32 relation)
{
	const struct c2c_stats *stats = &digest->matrix.layers->relations[relation];
	struct sm_word label = relation_label(relation, digest->matrix.hybrid);
	double median_ns = stats->pairs ? stats->ns : NAN;
	const struct line_table *costs = NULL;
	size_t i;

	/* The first has the best atomics. */
	for (i = digest->costs.count; i--;)
		if (digest->costs.tables[i].to >= 0 && digest->costs.tables[i].relation == relation)
			costs = &digest->costs.tables[i];
	if (!costs && stats->pairs)
		access_row(table, label.s, median_ns, NULL, SM_STATE_MODIFIED);
	for (i = 0; costs && i < sm_min(costs->nr_modes, SHOWN_MODES); i++)
		access_row(table, i ? "  at other times" : label.s,
			   transfer_beside(&costs->modes[i], median_ns), &costs->modes[i],
			   SM_STATE_MODIFIED);
}

static void print_lines(const struct digest *digest, enum format format, FILE *out)
{
	const struct line_table *farthest = line_farthest(&digest->costs);
	struct table table = { 0 };
	size_t i;

	if (!farthest && !digest->matrix.nr_layers)
		return;
	heading_cells(&table, (const char *const[]){ "line's last writer", "ping-pong", NULL });
	for (i = 0; i < ARRAY_SIZE(shown_ops); i++)
		table_cell(&table, "%s", line_op_name(shown_ops[i]));
	if (farthest)
		access_row(&table, "this CPU", NAN, farthest->modes, SM_STATE_OWN);
	for (i = 0; i < NR_RELATIONS; i++)
		relation_rows(&table, digest, i);
	if (farthest)
		access_row(&table, "(in memory)", NAN, farthest->modes, SM_STATE_MEMORY);
	print_gap(format, out);
	paragraph(format, out, "A cache line, in ns: one way of a ping-pong, and one instruction.");
	table_print(&table, format, 1, out);
}

static void print_head(const struct digest *digest, enum format format, FILE *out)
{
	const struct experiment *experiment;

	print_machine(digest, format, out);
	print_lines(digest, format, out);
	print_gap(format, out);
	paragraph(format, out, SUMMARY_LEGEND);
	summary_print_answer(&digest->summary, &scaling_experiment, format, out);
	for_each_experiment(experiment)
		summary_print_answer(&digest->summary, experiment, format, out);
	print_gap(format, out);
}

static void print_tail(const struct digest *digest, enum format format, FILE *out)
{
	print_gap(format, out);
	print_replay(digest->first, format, out);
}

static size_t lines_of(const struct digest *digest,
		       void (*print)(const struct digest *digest, enum format format, FILE *out))
{
	size_t size, lines = 0;
	char *text = NULL;
	FILE *memory = open_memstream(&text, &size);

	if (!memory)
		out_of_memory();
	print(digest, FORMAT_TABLE, memory);
	if (fclose(memory))
		out_of_memory();
	while (size)
		lines += text[--size] == '\n';
	free(text);
	return lines;
}

/* The doubts get the lines that are left.  Only a command with a huge list of CPUs does not fit. */
static void print_page(const struct digest *digest, enum format format)
{
	size_t left = SUMMARY_LINES - sm_min(lines_of(digest, print_head), SUMMARY_LINES);
	size_t tail = lines_of(digest, print_tail);
	bool fits = format != FORMAT_TABLE || tail + LEAST_DOUBT_LINES <= left;

	print_head(digest, format, stdout);
	summary_print_doubts(&digest->summary, fits ? left - tail : left, format, stdout);
	if (fits)
		print_tail(digest, format, stdout);
}

static void put_answer(json_t *answers, const struct digest *digest,
		       const struct experiment *experiment)
{
	struct answer answer = summary_answer(&digest->summary, experiment);
	json_t *object = json_object();

	json_put(object, "experiment", json_text(experiment->name));
	json_put(object, "question", json_text(experiment->short_question));
	json_put(object, "answer", json_text(answer.line));
	json_put_count(object, "threads", answer.threads ?: SM_UNKNOWN);
	json_push(answers, object);
}

static void print_json(const struct digest *digest)
{
	struct sm_facts doubts = summary_doubts(&digest->summary);
	json_t *object = json_plan("survey", digest->first, &doubts), *answers = json_array();
	const struct experiment *experiment;

	put_answer(answers, digest, &scaling_experiment);
	for_each_experiment(experiment)
		put_answer(answers, digest, experiment);
	json_put(object, "complete", json_boolean(is_complete(digest)));
	json_put(object, "budget_s", json_measure(digest->budget_s));
	json_put(object, "wall_s", json_measure(digest->spent_s));
	json_put(object, "answers", answers);
	json_put(object, "c2c",
		 digest->matrix.nr_layers ? c2c_json_summary(&digest->matrix) : json_null());
	json_put(object, "access", digest->costs.count ? line_json(&digest->costs) : json_null());
	json_put(object, "experiments", json_incref(digest->experiments));
	json_print(object);
	sm_facts_free(&doubts);
}

void survey_print(const struct record *const *records, size_t count, enum format format)
{
	struct digest digest;

	digest_build(&digest, records, count, format);
	if (format == FORMAT_JSON)
		print_json(&digest);
	else if (format != FORMAT_CSV)
		print_page(&digest, format);
	else if (digest.csv.count)
		table_print(&digest.csv, FORMAT_CSV, 0, stdout);
	digest_free(&digest);
}
