// SPDX-License-Identifier: GPL-2.0-only
/* A survey's summary, from its records alone: for a mail, and for programs. */
#include "userctl/c2c/output.h"
#include "userctl/experiment/print.h"
#include "userctl/line/output.h"
#include "userctl/survey/survey.h"

#define DATE_BYTES 10
#define SHOWN_MODES 2UL

struct survey_result {
	const struct record *first;
	struct survey_times times;
	struct c2c_matrix matrix;
	struct line_costs costs;
	struct summary summary;
	json_t *experiments; /* only if it is wanted; likewise @csv */
	struct table csv;
};

static void add_experiment(struct survey_result *result, const struct experiment *experiment,
			   const struct record *const *records, size_t count, enum format format)
{
	const struct record **own =
		plan_select(records, count, PLAN_EXPERIMENT, experiment->name, &count);
	struct outcome outcome;

	if (count) {
		outcome_analyse(experiment, own, count, &outcome);
		summary_add(&result->summary, &outcome);
		if (format == FORMAT_CSV)
			outcome_csv(&outcome, &result->csv);
		else if (format == FORMAT_JSON)
			json_push(result->experiments, outcome_json(&outcome));
		outcome_free(&outcome);
	} else {
		summary_skip(&result->summary, experiment,
			     plan_member(result->first, PLAN_NO, experiment->name));
	}
	free(own);
}

static void analyse(struct survey_result *result, const struct record *const *records, size_t count,
		    enum format format)
{
	struct sm_facts *doubts = &result->summary.doubts;
	const struct experiment *experiment;
	const struct record **own;
	size_t found;

	*result = (struct survey_result){ records[0], survey_times(records, count),
					  .experiments = json_array() };
	own = plan_select(records, count, PLAN_COMMAND, "c2c", &found);
	c2c_matrix_build(&result->matrix, own, found);
	free(own);
	own = plan_select(records, count, PLAN_COMMAND, "line", &found);
	line_costs_build(&result->costs, own, found);
	free(own);
	summary_describe(&result->summary, result->first);
	if (record_emulated(result->first))
		sm_facts_add(doubts, "emulated",
			     "The CPU is emulated: every timing is meaningless.");
	if (!survey_is_complete(result->times))
		sm_facts_add(doubts, "incomplete", "The survey was cut short; --resume goes on.");
	if (result->matrix.nr_layers && result->matrix.layers->nr_moved)
		sm_facts_add(doubts, "moved", MOVED_WARNING);
	for_each_surveyed(experiment)
		add_experiment(result, experiment, records, count, format);
	summary_finish(&result->summary);
}

static void print_machine(const struct survey_result *result, enum format format)
{
	static const char *const units[] = { "cores", "packages", "nodes" };
	const struct sm_result *res = &result->first->res;
	const char *label = sm_fact(res, SM_CONFIG, "label");
	bool complete = survey_is_complete(result->times);
	struct sm_text text = { 0 };
	size_t i;

	sm_text_printf(&text, "Survey of %.*s, %s %s", DATE_BYTES, sm_fact(res, SM_RUN, "date"),
		       complete ? "in" : "cut short at",
		       show_seconds(complete ? result->times.budget_s : result->times.spent_s).s);
	if (*label)
		sm_text_printf(&text, ": %.30s", label);
	print_title(sm_text_str(&text), 1, format);
	sm_text_truncate(&text, 0);
	for (i = 0; i < ARRAY_SIZE(units); i++) {
		u64 count = record_number(result->first, SM_MACHINE, units[i]);

		if (count != SM_UNKNOWN)
			sm_text_printf(&text, "%s %llu %.*s", text.len ? "," : ";", count,
				       (int)strlen(units[i]) - (count == 1), units[i]);
	}
	paragraph(format, stdout, "Machine: %.200s%s", result->summary.machine, sm_text_str(&text));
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

static void relation_rows(struct table *table, const struct survey_result *result, u32 relation)
{
	const struct c2c_stats *stats = &result->matrix.layers->relations[relation];
	struct sm_word label = relation_label(relation, result->matrix.hybrid);
	double median_ns = stats->pairs ? stats->ns : NAN;
	const struct line_table *costs = NULL;
	size_t i;

	/* The first has the best atomics. */
	for (i = result->costs.count; i--;)
		if (result->costs.tables[i].to >= 0 && result->costs.tables[i].relation == relation)
			costs = &result->costs.tables[i];
	if (!costs && stats->pairs)
		access_row(table, label.s, median_ns, NULL, SM_STATE_MODIFIED);
	for (i = 0; costs && i < sm_min(costs->nr_modes, SHOWN_MODES); i++)
		access_row(table, i ? "  at other times" : label.s,
			   transfer_beside(&costs->modes[i], median_ns), &costs->modes[i],
			   SM_STATE_MODIFIED);
}

static void print_lines(const struct survey_result *result, enum format format)
{
	const struct line_table *farthest = line_farthest(&result->costs);
	struct table table = { 0 };
	size_t i;

	if (!farthest && !result->matrix.nr_layers)
		return;
	heading_cells(&table, (const char *const[]){ "last written by", "transfer", NULL });
	for (i = 0; i < ARRAY_SIZE(shown_ops); i++)
		table_cell(&table, "%s", line_op_name(shown_ops[i]));
	if (farthest)
		access_row(&table, "this CPU", NAN, farthest->modes, SM_STATE_OWN);
	for (i = 0; i < NR_RELATIONS; i++)
		relation_rows(&table, result, i);
	if (farthest)
		access_row(&table, "nobody (in memory)", NAN, farthest->modes, SM_STATE_MEMORY);
	print_gap(format, stdout);
	paragraph(
		format, stdout,
		"What a cache line costs, in ns: to pass it to another CPU (transfer), and to run one instruction on it after that CPU wrote it.");
	table_print(&table, format, 1, stdout);
}

static json_t *json_answer(const struct summary_entry *entry)
{
	json_t *object = json_object();

	json_put(object, "experiment", json_text(entry->experiment->name));
	json_put(object, "question", json_text(entry->experiment->question));
	json_put(object, "answer", json_text(entry->answer));
	json_put_count(object, "threads", entry->threads ?: SM_UNKNOWN);
	return object;
}

static void print_json(const struct survey_result *result)
{
	json_t *object = json_plan("survey", result->first, &result->summary.doubts);
	json_t *answers = json_array();
	size_t i;

	for (i = 0; i < result->summary.count; i++)
		json_push(answers, json_answer(&result->summary.entries[i]));
	json_put(object, "complete", json_boolean(survey_is_complete(result->times)));
	json_put(object, "budget_s", json_measure(result->times.budget_s));
	json_put(object, "wall_s", json_measure(result->times.spent_s));
	json_put(object, "answers", answers);
	json_put(object, "c2c",
		 result->matrix.nr_layers ? c2c_json_summary(&result->matrix) : json_null());
	json_put(object, "access", result->costs.count ? line_json(&result->costs) : json_null());
	json_put(object, "experiments", json_incref(result->experiments));
	json_print(object);
}

void survey_print(const struct record *const *records, size_t count, enum format format)
{
	struct survey_result result;

	analyse(&result, records, count, format);
	if (format == FORMAT_JSON) {
		print_json(&result);
	} else if (format == FORMAT_CSV) {
		table_print(&result.csv, FORMAT_CSV, 0, stdout);
	} else {
		print_machine(&result, format);
		print_lines(&result, format);
		summary_print(&result.summary, format);
		print_gap(format, stdout);
		print_replay(result.first, format, stdout);
	}
	c2c_matrix_free(&result.matrix);
	line_costs_free(&result.costs);
	summary_free(&result.summary);
	json_decref(result.experiments);
}
