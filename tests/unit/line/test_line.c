// SPDX-License-Identifier: GPL-2.0-only
/* spinctl line's plans, and the tables and sentences that it makes of made-up timings. */
#include "tests/unit/made_up.h"
#include "tests/unit/machines.h"
#include "userctl/line/output.h"
#include "userctl/line/plan.h"

static struct topology topo;
static struct options opts;
static struct session session;
static struct line_plan plan;
static struct c2c_run run;
static struct line_costs costs;
static struct sm_facts advice;

/* @cpus may be NULL. */
static void make_plan(const char *cpus, double seconds)
{
	struct sm_error err;

	opts.command = command_find("line");
	sm_config_init(&opts.cfg);
	assert_int_equal(cpus ? sm_config_set(&opts.cfg, "cpus", cpus, &err) : 0, 0);
	assert_int_equal(sm_config_set(&opts.cfg, "atomics", "best", &err), 0);
	session = (struct session){ .opts = &opts, .topo = &topo, .backend = SM_BACKEND_NATIVE };
	assert_int_equal(topology_order(&topo, PLACE_DEFAULT, &session.usable, &err), 0);
	line_plan_init(&plan, &opts.cfg);
	plan.runs.seconds = seconds;
	assert_int_equal(line_plan_settle(&plan, &session), EXIT_OK);
}

/* A machine on which a load copies a line, and a write or any CAS takes it. */
static u64 true_ps(enum sm_op op, enum sm_state state, u64 transfer_ps)
{
	u64 ps = op == SM_OP_LOAD ? 1000 : op == SM_OP_LOAD_CAS ? 6000 : 5000;

	if (state == SM_STATE_MEMORY)
		return ps + 200000;
	if (state == SM_STATE_OWN || (state == SM_STATE_SHARED && op == SM_OP_LOAD))
		return ps;
	return ps + (op == SM_OP_LOAD_CAS && state != SM_STATE_SHARED ? 2 : 1) * transfer_ps;
}

static void put_apart(struct record *record, u64 transfer_ps)
{
	record->res.transfer.before_ps = record->res.transfer.after_ps = transfer_ps;
	/* Within 1%, and the same for all cells of a round. */
	record->res.access.cost_ps = true_ps(run.cfg.op, run.cfg.state, transfer_ps) *
				     (990 + 10 * (run.round % 3)) / 1000;
}

/* Carry the plan out with those times, which @change may alter. */
static const struct line_mode *measure(void (*change)(struct record *record))
{
	struct records records = { 0 };
	const struct record **all;
	size_t count;

	while (c2c_plan_next(&plan.runs, &run)) {
		struct record *record = add_record(&records, "line", 1000);

		record_set(record, SM_CONFIG, "op", "%s", line_op_name(run.cfg.op));
		record_set(record, SM_CONFIG, "state", "%s", line_state_name(run.cfg.state));
		record->res.access.from = run.cfg.cpus.cpu[0];
		if (run.cfg.cpus.count > 1)
			record->res.access.to = run.cfg.cpus.cpu[1];
		put_apart(record, 30000);
		plan.runs.label(&plan.runs, &run, record);
		if (change)
			change(record);
	}
	all = plan_pointers(&records, 0, &count);
	line_costs_build(&costs, all, count);
	free(all);
	records_free(&records);
	line_advice(costs.tables->modes, &advice);
	return costs.tables->modes;
}

static const struct line_mode *measure_pair(void (*change)(struct record *record))
{
	synthetic(&topo, "core:2 pu:1");
	make_plan(NULL, 0);
	return measure(change);
}

static int clean_up(void **state)
{
	sm_facts_free(&advice);
	line_costs_free(&costs);
	c2c_plan_free(&plan.runs);
	topology_free(&topo);
	memset(&advice, 0, sizeof(advice));
	memset(&costs, 0, sizeof(costs));
	return 0;
}

static void assert_says(const char *key, const char *words)
{
	const char *sentence = sm_facts_get(&advice, key) ?: "";

	if (!strstr(sentence, words))
		fail_msg("'%s' lacks '%s'", sentence, words);
}

static void each_relation_has_a_table_of_two_seconds(void **state)
{
	static const enum distance distances[] = { DISTANCE_SMT, DISTANCE_L3, DISTANCE_PACKAGE,
						   DISTANCE_REMOTE };
	size_t i;

	synthetic(&topo, TWO_PACKAGES);
	make_plan(NULL, 0);
	assert_in_range(1000 * c2c_plan_seconds(&plan.runs), 4 * 1700, 4 * 2000);
	measure(NULL);
	assert_int_equal(costs.count, 4);
	for (i = 0; i < 4; i++) {
		assert_int_equal(relation_distance(costs.tables[i].relation), distances[i]);
		assert_int_equal(costs.tables[i].modes->cells[SM_OP_ADD][SM_STATE_SHARED].rounds,
				 plan.runs.rounds);
	}
	assert_ptr_equal(line_farthest(&costs), &costs.tables[3]);
}

static void a_budget_is_for_all_tables(void **state)
{
	static const double budgets[] = { 1, 20, 600 };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(budgets); i++) {
		synthetic(&topo, TWO_PACKAGES);
		make_plan(NULL, budgets[i]);
		assert_in_range(100 * c2c_plan_seconds(&plan.runs) / budgets[i], 80, 100);
		clean_up(state);
	}
}

static void the_first_of_two_cpus_makes_the_access(void **state)
{
	synthetic(&topo, TWO_PACKAGES);
	make_plan("9,2", 0);
	measure(NULL);
	assert_int_equal(costs.count, 1);
	assert_int_equal(costs.tables->from, 9);
	assert_int_equal(costs.tables->to, 2);
}

static void cells_and_sentences_hold_the_truth(void **state)
{
	const struct line_mode *mode = measure_pair(NULL);
	int op, where;

	for (op = 0; op < SM_NR_OPS; op++) {
		for (where = 0; where < SM_NR_STATES; where++) {
			struct interval ns = mode->cells[op][where].ns;

			assert_near(1000 * ns.value, (double)true_ps(op, where, 30000));
			assert_true(ns.low < ns.value && ns.value < ns.high);
		}
	}
	assert_int_equal(costs.warnings.count, 0);
	assert_says("test_free", "adds 1.0 ns if this CPU released it, and 31 ns if the other");
	assert_says("test_taken", "saves 34 ns");
	assert_says("failed_cas", "takes the line from the lock's owner, which adds 30 ns");
}

/* As with LL/SC, where a CAS that fails has only loaded, and a test before one is hidden. */
static void fail_by_loading(struct record *record)
{
	if (run.cfg.op == SM_OP_CAS_FAIL)
		run.cfg.op = SM_OP_LOAD;
	if (run.cfg.op == SM_OP_LOAD_CAS)
		run.cfg.op = SM_OP_CAS;
	put_apart(record, 30000);
}

static void other_cells_give_other_sentences(void **state)
{
	measure_pair(fail_by_loading);
	assert_says("test_free",
		    "no measurable time if this CPU released it, and no measurable time");
	assert_says("test_taken", "saves no measurable time");
	assert_says("failed_cas", "only shares the line");
}

/* Far for the last third of the rounds, and a few runs at every distance between. */
static void move_away(struct record *record)
{
	if (run.number % 100 == 7)
		put_apart(record, 35000 + 100 * run.number);
	else if (3 * run.round >= 2 * plan.runs.rounds)
		put_apart(record, 120000);
	if (run.number == 1)
		record->res.transfer.after_ps = 120000;
}

static void modes_are_kept_apart(void **state)
{
	const struct line_mode *modes = measure_pair(move_away);

	assert_int_equal(costs.tables->nr_modes, 2);
	assert_float_equal(modes[0].cells[SM_OP_CAS][SM_STATE_MODIFIED].ns.value, 35, 0.4);
	assert_float_equal(modes[1].cells[SM_OP_CAS][SM_STATE_MODIFIED].ns.value, 125, 1.3);
	assert_float_equal(modes[1].transfer_ns, 120, 0.01);
	assert_non_null(sm_facts_get(&costs.warnings, "modes"));
}

/* Now and then the check passes by luck. */
static void fail_to_share(struct record *record)
{
	if (run.cfg.state != SM_STATE_SHARED || run.round % 4 == 0)
		return;
	record->res.access.cost_ps = SM_UNKNOWN;
	record_set(record, SM_WARNING, "state", "not made");
}

static void a_state_that_is_seldom_made_is_left_empty(void **state)
{
	const struct line_cell *cell =
		&measure_pair(fail_to_share)->cells[SM_OP_ADD][SM_STATE_SHARED];

	assert_true(isnan(cell->ns.value));
	assert_string_equal(cell->why, "not made");
	assert_null(sm_facts_get(&advice, "test_taken"));
	assert_says("failed_cas", "may take");
}

static void load_in_no_time(struct record *record)
{
	if (run.cfg.op != SM_OP_LOAD || run.cfg.state != SM_STATE_OWN)
		return;
	record->res.access.cost_ps = SM_UNKNOWN;
	record_set(record, SM_WARNING, "quick", "too quick");
}

static void an_access_too_quick_to_time_is_empty_and_no_failure(void **state)
{
	const struct line_cell *row = measure_pair(load_in_no_time)->cells[SM_OP_LOAD];

	assert_true(isnan(row[SM_STATE_OWN].ns.value));
	assert_string_equal(row[SM_STATE_OWN].why, "too quick");
	assert_null(row[SM_STATE_MODIFIED].why);
	assert_int_equal(costs.runs.failed, 0);
}

static void add_without_waiting(struct record *record)
{
	if (run.cfg.op == SM_OP_ADD && run.cfg.state == SM_STATE_SHARED)
		record->res.access.cost_ps = 7000;
}

static void a_write_cannot_be_free_on_a_shared_line(void **state)
{
	const struct line_cell *row = measure_pair(add_without_waiting)->cells[SM_OP_ADD];

	assert_true(isnan(row[SM_STATE_SHARED].ns.value));
	assert_non_null(strstr(row[SM_STATE_SHARED].why, "overlapped"));
	assert_null(row[SM_STATE_MODIFIED].why);
}

/* Across sockets, a transfer can take several times as long as local memory. */
static void far_apart_with_near_memory(struct record *record)
{
	put_apart(record, 350000);
	if (run.cfg.state == SM_STATE_MEMORY)
		record->res.access.cost_ps -= 100000;
	if (run.cfg.op == SM_OP_ADD && run.cfg.state == SM_STATE_MEMORY)
		record->res.access.cost_ps = 20000;
}

static void a_write_is_held_against_the_load_in_its_own_state(void **state)
{
	const struct line_mode *mode = measure_pair(far_apart_with_near_memory);

	assert_float_equal(mode->cells[SM_OP_CAS][SM_STATE_MEMORY].ns.value, 105, 3);
	assert_float_equal(mode->cells[SM_OP_STORE][SM_STATE_MEMORY].ns.value, 105, 3);
	assert_non_null(strstr(mode->cells[SM_OP_ADD][SM_STATE_MEMORY].why, "overlapped"));
}

#define WITH_PLAN(test) cmocka_unit_test_teardown(test, clean_up)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_PLAN(each_relation_has_a_table_of_two_seconds),
		cmocka_unit_test(a_budget_is_for_all_tables),
		WITH_PLAN(the_first_of_two_cpus_makes_the_access),
		WITH_PLAN(cells_and_sentences_hold_the_truth),
		WITH_PLAN(other_cells_give_other_sentences),
		WITH_PLAN(modes_are_kept_apart),
		WITH_PLAN(a_state_that_is_seldom_made_is_left_empty),
		WITH_PLAN(an_access_too_quick_to_time_is_empty_and_no_failure),
		WITH_PLAN(a_write_cannot_be_free_on_a_shared_line),
		WITH_PLAN(a_write_is_held_against_the_load_in_its_own_state),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
